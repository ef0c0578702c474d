-- The calls that a kernel is checked and timed on.
local data = require("harness.data")
local evaluate = require("host.signature").evaluate
local problems = require("host.problem")
local tables = require("host.table_tools")
local words = require("host.words")

---@class Trial
---@field name string
---@field stage "timed"|"ragged"|"hard"
---@field may_differ boolean two runs need not give the same bits
---@field buffers { name: string, role: string, bytes: integer, offset: integer }[]
---@field values { name: string, value: number }[]

local trials = {}

-- m, n and d. Between them: several tiles and less than one; rows that are 16-byte aligned and not.
local RAGGED = { { 261, 523, 77 }, { 67, 1096, 136 } }
local EDGES = { { 1, 1, 1 }, { 3, 7, 3 }, { 256, 128, 64 } }
local HARD = { 130, 301, 301 }

---Sizes with names of their own take a shape's in turn. From three on they are cut down, since their
---product may be a buffer's length.
---@param op Op
---@param shape integer[]
---@param index integer
---@return integer
local function own_size(op, shape, index)
  if #op.shape < 3 or shape == op.long_shape then return shape[index] end
  return (shape[(index - 1) % 3 + 1] - 1) * index % (#op.shape == 3 and 101 or 19) + 1
end

---@param problem Problem
---@param shape integer[] m, n, d
---@return Problem # the same problem at that shape, less the sizes that are fixed
local function reshaped(problem, shape)
  local op, changed = problem.op, tables.merge(problem)
  local sizes = problems.has_own_sizes(op) and {} or { m = shape[1], n = shape[2], d = shape[3] }
  if #op.shape == 1 then sizes[op.shape[1]] = shape[1] * (shape[2] or 1) end
  for index, name in ipairs(op.shape) do
    local size, step = sizes[name] or own_size(op, shape, index), (op.multiples or {})[name] or 1
    if not tables.find(op.fixed or {}, name) then changed[name] = (size + step - 1) // step * step end
  end
  return changed
end

---@param problem Problem
---@param stage "timed"|"ragged"|"hard"
---@param kind string one of data.FILLS
---@param seed integer
---@param label string? what messages call the kind, if not that
---@return Trial
local function trial(problem, stage, kind, seed, label)
  local op = problem.op
  local values = tables.map(problems.sizes(op), function(name) return { name = name, value = problem[name] } end)
  for _, scalar in ipairs(op.scalars and op.scalars(problem, stage) or {}) do
    values[#values + 1] = scalar
  end
  local known = {}
  for _, value in ipairs(values) do
    known[value.name] = value.value
  end
  words.choose("data", kind, data.FILLS)
  values[#values + 1] = { name = "kind", value = tables.find(data.FILLS, kind) - 1 }
  values[#values + 1] = { name = "seed", value = seed }
  if problem.is_prepared then values[#values + 1] = { name = "prepared", value = 0 } end -- see gpu/loaded_kernel.h
  local buffers = tables.map(op.buffers(problem), function(buffer)
    local row_bytes = evaluate(buffer.columns, known) * buffer.dtype.size
    local bytes = row_bytes * evaluate(buffer.rows, known)
    if bytes > 2 ^ 56 then words.refuse("%s would need %.3g bytes: choose a smaller --shape", buffer.name, bytes) end
    local offset = stage == "timed" and 0 or row_bytes % 256 -- a slice that starts at the second row
    return { name = buffer.name, role = buffer.kind, bytes = math.floor(bytes), offset = math.floor(offset) }
  end)
  local shape = table.concat(tables.map(op.shape, function(name) return problem[name] end), "x")
  return { name = shape .. " " .. (label or kind), stage = stage, buffers = buffers, values = values,
    may_differ = op.deterministic == false }
end

---@param problem Problem
---@param kind TimedKind
---@return Trial
function trials.timed(problem, kind)
  return trial(problem, "timed", kind.fill, 1, kind.name)
end

---@param problem Problem
---@param asked TimedKind
---@return Trial[] # the timed one first
function trials.list(problem, asked)
  local list = { trials.timed(problem, asked) }
  local function add(shape, stage, kind) list[#list + 1] = trial(reshaped(problem, shape), stage, kind, #list + 1) end
  for _, shape in ipairs(RAGGED) do
    add(shape, "ragged", "normal")
  end
  local long = problem.op.long_shape
  if long then add(long, "ragged", "normal") end
  for _, shape in ipairs(EDGES) do
    add(shape, "hard", "normal")
  end
  for _, kind in ipairs(problem.op.hard or {}) do
    add(HARD, "hard", kind)
    if long then add(long, "hard", kind) end
  end
  return list
end

return trials

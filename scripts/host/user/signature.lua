-- Checks what a user's op says of a call (its buffers, scalars and arithmetic) each time that it is asked.
local checks = require("host.user.checks")
local dtypes = require("host.dtypes")
local fields = require("host.fields")
local problems = require("host.problem")
local tables = require("host.table_tools")
local target_of = require("host.targets")

local MOST_BUFFERS, MOST_SCALARS = 16, 16 -- within tuner/core/trial.h's
local MOST_ARGUMENTS = 29 -- a plan's most, less the three that the harness adds

local BUFFER_FIELDS = {
  name = "string", kind = "string", dtype = "table", rows = "string or number", columns = "string or number",
  range = "table?", checked = "boolean?",
}

local signature = {}

---An extent is read by Lua, by a plan and by CUDA, so it may use only what they agree on.
---@param place Place
---@param field string
---@param extent Expression
---@param sizes string[]
local function check_extent(place, field, extent, sizes)
  local text = tostring(extent)
  for name in text:gmatch("[%a_][%w_]*") do
    place:of(field):choose("size", name, sizes)
  end
  if text:find("[^%w_ ()*+-]") or text:find("%-%-") or text:find("[%w_)] *%(") or not load("return 1 * " .. text) then
    place:raise(field, "'%s' takes sums and products of sizes and whole numbers, unlike '%s'", field, text)
  end
end

---@param place Place
---@param scalars any
---@return Scalar[]
local function checked_scalars(place, scalars)
  if type(scalars) ~= "table" then place:raise(nil, "'scalars' must return a list") end
  checks.list(place, "scalars", scalars, 0, MOST_SCALARS)
  for _, scalar in ipairs(scalars) do
    place:check("a scalar", scalar, { name = "string", kind = "string", value = "number" })
    checks.argument_name(place, scalar.name)
    place:of(scalar.name):choose("kind of scalar", scalar.kind, { "size", "float", "double" })
    if scalar.kind == "size" and not math.tointeger(scalar.value) then
      place:raise(scalar.name, "the size '%s' must be a whole number, not %s", scalar.name, scalar.value)
    end
  end
  return scalars
end

---@param place Place
---@param buffer Buffer
---@param sizes string[]
local function check_buffer(place, buffer, sizes)
  place = place:of(type(buffer) == "table" and buffer.name)
  place:check("a buffer", buffer, BUFFER_FIELDS)
  checks.argument_name(place, buffer.name)
  place:choose("kind of buffer", buffer.kind, { "input", "output", "inout" })
  if dtypes[buffer.dtype.name] ~= buffer.dtype then
    place:raise("dtype", "a buffer's 'dtype' is problem.input, problem.output or one of autotune.dtypes")
  end
  check_extent(place, "rows", buffer.rows, sizes)
  check_extent(place, "columns", buffer.columns, sizes)
  checks.list(place, "range", buffer.range, 2, 2)
  for _, bound in ipairs(buffer.range or {}) do
    check_extent(place, "range", bound, sizes)
  end
end

---@param op Op
---@param problem Problem
---@return Buffer[]
local function checked_buffers(op, problem)
  local place, buffers = fields.here(op.buffers), op.buffers(problem)
  if type(buffers) ~= "table" then place:raise(nil, "'buffers' must return a list") end
  checks.list(place, "buffers", buffers, 1, MOST_BUFFERS)
  local scalars = problem.op.scalars and problem.op.scalars(problem, "timed") or {}
  local sizes = tables.map(scalars, function(scalar) return scalar.kind == "size" and scalar.name or nil end)
  local results = tables.map(buffers, function(buffer)
    check_buffer(place, buffer, tables.join(problems.sizes(op), sizes))
    if op.reference and buffer.checked == false then
      place:raise("checked", "a reference checks every output: leave 'checked' out")
    end
    return buffer.kind ~= "input" and buffer or nil
  end)
  local names = tables.join(tables.names(buffers), problems.sizes(op), tables.names(scalars))
  checks.distinct(place, "argument", names)
  if #names > MOST_ARGUMENTS then
    place:raise(nil, "a call has at most %d arguments, not %d", MOST_ARGUMENTS, #names)
  end
  if #results == 0 and not op.checker then
    place:raise(nil, "a reference checks the buffers that a call writes, so one must be an output or inout")
  end
  return buffers
end

---@param op Op
---@return table # those of its functions that describe a call, with checks of their results
function signature.checked(op)
  local checked = {}
  function checked.buffers(problem) return checked_buffers(op, problem) end
  for _, field in ipairs({ "operations", "bytes" }) do
    checked[field] = op[field] and function(problem)
      local count = op[field](problem)
      if type(count) == "number" and count >= 0 then return count end
      fields.here(op[field]):raise(nil, "'%s' must return a number from 0 up, not %s", field, count)
    end
  end
  checked.scalars = op.scalars and function(problem, stage)
    return checked_scalars(fields.here(op.scalars), op.scalars(problem, stage))
  end
  checked.unit = op.unit and function(problem)
    local unit, factor = op.unit(problem)
    fields.here(op.unit):choose("unit", unit, tables.keys(target_of().rates))
    return unit, tonumber(factor)
  end
  return checked
end

return signature

-- From settings to a checked problem, and between a problem and its canonical text.
local catalogue = require("host.catalogue")
local dtypes = require("host.dtypes")
local options = require("host.options")
local tables = require("host.table_tools")
local words = require("host.words")

---@class Problem
---@field op Op
---@field name string the op's
---@field precision string the input type's name
---@field input Dtype
---@field output Dtype
---@field real Dtype what sums are kept in
---@field math string
---@field m integer and likewise n, d and k, each only where the op has it
---@field n integer
---@field d integer
---@field k integer
---@field options table<string, string|boolean>
---@field is_prepared boolean the corpus is prepared before the clock starts
---@field expression UserExpression? that of --epilogue
---@field is_filtered boolean a call says which rows of the corpus are allowed
---@field collector Collector? set where a radius search borrows kNN's kernels
---@field text string
---@field problem_class string `text` less its sizes

local PRECISIONS = tables.map(require("host.tables.dtypes"), function(row) return row.help and row.name end)
local FLOATING = tables.filter(PRECISIONS, function(name) return not dtypes[name].is_integer end)
local OUTPUTS = tables.join(PRECISIONS, { "int32" })
local MATHS = { "auto", "ieee", "tf32" }
local LIMITS = { m = (1 << 31) - 1, n = (1 << 31) - 1, d = 1 << 20, k = 1 << 16, alone = (1 << 40) - 1 }

local problems = { PRECISIONS = PRECISIONS, FLOATING = FLOATING, MATHS = MATHS }

---@param name string
---@param digits string
---@param limit integer
---@return integer
local function size(name, digits, limit)
  local value = digits:match("^%d+$") and tonumber(digits)
  if not value or value < 1 then words.refuse("%s must be a whole number from 1 up, not '%s'", name, digits) end
  if value > limit then words.refuse("%s is %s, and the limit is %d", name, digits, limit) end
  return value --[[@as integer]]
end

---@param shape string
---@param op Op? if it is known
---@return integer[] highs
---@return integer[] lows the same, except for a size that is LOW..HIGH
---@return string # its canonical spelling
function problems.read_range(shape, op)
  local parts, highs, lows, names = {}, {}, {}, op and op.shape
  for part in (shape:gsub("×", "x"):lower() .. "x"):gmatch("([^x]*)x") do
    parts[#parts + 1] = part:match("%S.*%S") or part:match("%S") or ""
  end
  if names and #parts ~= #names then
    words.refuse("--shape is %s for this op, not '%s'", table.concat(tables.map(names, string.upper), "x"), shape)
  end
  for index, part in ipairs(parts) do
    local name = names and names[index]
    local label, limit = (name or "a size") .. " in --shape", op and name and problems.limit(op, name) or LIMITS.alone
    local low, high = part:match("^(.-)%s*%.%.%s*(.*)$")
    if low and op and op.takes_no_range then
      words.refuse("%s takes no range, since %s: give one size, not '%s'", op.name, op.takes_no_range, part)
    elseif low and op and (name ~= "m" and name ~= "n" or tables.find(op.fixed or {}, name)) then
      words.refuse("%s cannot be a range, since a kernel is specialised to it: give one size, not '%s'", label, part)
    elseif low == "" or high == "" then
      words.refuse("%s is '%s', which lacks an end: give LOW..HIGH, as in 1..4096", label, part)
    end
    lows[index], highs[index] = size(label, low or part, limit), size(label, high or part, limit)
    if lows[index] > highs[index] then
      words.refuse("%s is '%s', which runs backwards: give %s..%s", label, part, high, low)
    end
    parts[index] = (lows[index] < highs[index] and lows[index] .. ".." or "") .. highs[index]
  end
  return highs, lows, table.concat(parts, "x")
end

---@param shape string
---@param op Op
---@return integer[]
local function read_shape(shape, op)
  local sizes, _, spelling = problems.read_range(shape, op)
  if spelling:find("..", 1, true) then
    words.refuse("--shape %s is a range, and this takes one shape: give one size in place of LOW..HIGH", spelling)
  end
  return sizes
end

---@param op Op
---@param flag string
---@param value string
---@param allowed string[]
local function check_offered(op, flag, value, allowed)
  if not tables.find(allowed, value) then
    words.refuse("%s does not take %s%s: use %s", op.name, flag, value, table.concat(allowed, " or "))
  end
end

---@param op Op
---@param input Dtype
---@return string
local function usual_output(op, input)
  return op.widens and input.is_integer and input.accumulator or input.name
end

---@param problem Problem
---@param settings table<string, string>
local function read_types(problem, settings)
  local op = problem.op
  local offered = op.dtypes or FLOATING
  local precision = settings.dtype or (tables.find(offered, "fp32") and "fp32" or offered[1])
  check_offered(op, "--", words.choose("precision", precision, PRECISIONS), offered)
  local usual = usual_output(op, dtypes[precision])
  local output = words.choose("--out-dtype", settings["out-dtype"] or usual, OUTPUTS)
  if output ~= usual and not (op.widens and output == dtypes[precision].accumulator) then
    words.refuse("%s in %s cannot give %s: drop --out-dtype", op.name, precision, output)
  end
  problem.math = words.choose("--math", settings.math or "auto", MATHS)
  check_offered(op, "--math ", problem.math, op.maths or { "auto" })
  if problem.math ~= "auto" and precision ~= "fp32" then
    words.refuse("--math %s is for fp32 alone: drop it, or use --fp32", problem.math)
  end
  problem.precision, problem.input, problem.output = precision, dtypes[precision], dtypes[output]
  problem.real = dtypes[problem.input.accumulator]
end

---@param problem Problem
---@param settings table<string, string>
---@return string[] # the flags that differ from their defaults
local function read_options(problem, settings)
  local flags = {}
  local output = problem.output.name
  if output ~= usual_output(problem.op, problem.input) then flags[#flags + 1] = "--out-dtype " .. output end
  if problem.math ~= "auto" then flags[#flags + 1] = "--math " .. problem.math end
  return tables.join(flags, options.read(problem.op, settings, problem.options))
end

---@param problem Problem
---@param text string?
---@return string? flag
local function read_epilogue(problem, text)
  if not text then return nil end
  if not problem.op.fuse then
    words.refuse("%s does not take --epilogue, which is for matrix products and distances: drop it", problem.name)
  end
  problem.op.fuse(problem, text)
  return problem.expression.flag
end

---@param op Op
---@param settings table<string, string>
---@return Problem
function problems.of(op, settings)
  local problem = {} ---@type table<string, any>
  problem.op, problem.name, problem.options = op, op.name, {}
  read_types(problem, settings)
  local shape = settings.shape and read_shape(settings.shape, op) or op.default_shape
  for index, name in ipairs(op.shape) do
    local step = (op.multiples or {})[name] or 1
    if shape[index] % step ~= 0 then
      words.refuse("%s in --shape is %d, and %s takes only multiples of %d", name, shape[index], op.name, step)
    end
    problem[name] = shape[index]
  end
  local sizes = " --shape " .. table.concat(shape, "x")
  if op.default_k then
    problem.k = settings.k and size("--k", settings.k, LIMITS.k) or op.default_k
    sizes = sizes .. " --k " .. problem.k
  elseif settings.k then
    words.refuse("--k is the number selected, and %s selects nothing: give sizes with --shape", op.name)
  end
  local head = ("--op %s --%s"):format(catalogue.title(op), problem.precision)
  local flags = tables.join(read_options(problem, settings), { read_epilogue(problem, settings.epilogue) })
  local tail = table.concat(tables.map(flags, function(flag) return " " .. flag end))
  problem.text, problem.problem_class = head .. sizes .. tail, head .. tail
  problem.is_prepared = problem.options["fixed-b"] == true
  problem.is_filtered = problem.options["with-allow"] == true
  if op.check then op.check(problem) end
  return problem
end

---@param settings table<string, string>
---@return Problem
function problems.from_settings(settings)
  return problems.of(catalogue.find(settings.op), settings)
end

---@param text string
---@return table<string, string>
function problems.settings_of(text)
  local settings = {}
  for name, value in (" " .. text):gsub(" %-%-", "\n"):gmatch("\n(%S+) ?(%S*)") do
    if dtypes[name] then settings.dtype = name else settings[name] = value ~= "" and value or "1" end
  end
  return settings
end

---@param text string
---@return Problem
function problems.from_text(text)
  return problems.from_settings(problems.settings_of(text))
end

---The given settings alone, as generate_filter describes.
---@param settings table<string, string>
---@param stored_ops string[]
---@return string
function problems.filter(settings, stored_ops)
  local flags = {}
  local function add(format, ...) flags[#flags + 1] = format:format(...) .. "\n" end
  local op, name = catalogue.lookup(settings.op), settings.op and settings.op:gsub("_", "-")
  if op then
    add("--op %s", catalogue.title(op))
  elseif name then
    add("--op %s", tables.find(stored_ops, name:match("^[^@]*")) and name or catalogue.find(name).name)
  end
  if settings.dtype then add("--%s", words.choose("precision", settings.dtype, PRECISIONS)) end
  if settings.shape then add("--shape %s", select(3, problems.read_range(settings.shape, op))) end
  if settings.k then add("--k %d", size("--k", settings.k, LIMITS.k)) end
  local output = settings["out-dtype"] and words.choose("--out-dtype", settings["out-dtype"], OUTPUTS)
  if output then add((output == settings.dtype or output == "int32") and "!--out-dtype" or "--out-dtype %s", output) end
  local method = settings.math and words.choose("--math", settings.math, MATHS)
  if method then add(method == "auto" and "!--math" or "--math %s", method) end
  for _, flag in ipairs(options.filter(op, settings)) do
    add("%s", flag)
  end
  if settings.epilogue then
    add("%s", require("epilogue.spelling").flag((require("epilogue.parser").parse(settings.epilogue))))
  end
  return table.concat(flags)
end

---The names of a problem's sizes, in the order that a call takes them.
---@param op Op
---@return string[]
function problems.sizes(op)
  local names = table.move(op.shape, 1, #op.shape, 1, {})
  names[#names + 1] = op.default_k and "k" or nil
  return names
end

---@param op Op
---@param name string
---@return integer # the largest value that the size may have
function problems.limit(op, name)
  return #op.shape == 1 and name ~= "k" and LIMITS.alone or LIMITS[name] or LIMITS.n
end

---@param op Op
---@return boolean # whether a size has another name than m, n or d
function problems.has_own_sizes(op)
  return #tables.filter(op.shape, function(name) return not tables.find({ "m", "n", "d" }, name) end) > 0
end

---@generic T: { last: integer? }
---@param list T[]
---@return T[] # the same, with an epilogue's arguments after the op's own, in order of first use
function problems.in_order(list)
  local last = tables.filter(list, function(it) return it.last end)
  table.sort(last, function(x, y) return x.last < y.last end)
  return tables.join(tables.filter(list, function(it) return not it.last end), last)
end

---What a kernel for the problem is called with: buffers, sizes, scalars, then an epilogue's arguments.
---@param problem Problem
---@return Argument[]
function problems.arguments(problem)
  local op = problem.op
  local sizes = tables.map(problems.sizes(op), function(name) return { name = name, kind = "size" } end)
  return problems.in_order(tables.join(op.buffers(problem), sizes, op.scalars and op.scalars(problem, "timed") or {}))
end

return problems

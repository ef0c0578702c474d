-- An op's signature for one problem, as tuner/core/signature.h holds it. It follows from what the op
-- declares and nothing else, and its parameters are in the order of `problems.arguments`.
local problems = require("host.problem")
local tables = require("host.table_tools")

---@class Signature
---@field op string
---@field problem string
---@field parameters table[]
---@field row_size string
---@field column_size string
---@field depth_size string
---@field kept_size string
---@field merge "side by side"|Merge
---@field cpu string
---@field epilogue string
---@field device_only string

local signature = {}

---@param extent Expression
---@param sizes table<string, number>
---@return number # a float, so that an absurd size cannot wrap round
function signature.evaluate(extent, sizes)
  return assert(load("return 1.0 * " .. extent, "=" .. extent, "t", sizes))()
end

---@param problem Problem
---@return table<string, number> # its sizes, and the scalars of a timed call
local function values_of(problem)
  local op, values = problem.op, {}
  for _, name in ipairs(problems.sizes(op)) do
    values[name] = problem[name]
  end
  for _, scalar in ipairs(op.scalars and op.scalars(problem, "timed") or {}) do
    values[scalar.name] = scalar.value
  end
  return values
end

---A scalar is declared by a function, so the way to see whether it depends on the shape is to ask at another.
---@param problem Problem
---@return table<string, number>
local function values_at_another_shape(problem)
  local other = tables.merge(problem)
  for _, name in ipairs(problems.sizes(problem.op)) do
    if not tables.find(problem.op.fixed or {}, name) then other[name] = 2 * problem[name] + 1 end
  end
  return values_of(other)
end

---@param extent Expression
---@param values table<string, number>
---@return { text: string, count: number }
local function extent_of(extent, values)
  return { text = tostring(extent):match("^ *(.-) *$"), count = signature.evaluate(extent, values) }
end

---@param buffer Buffer
---@param values table<string, number>
---@return table
local function buffer_parameter(buffer, values)
  return {
    name = buffer.given_as or buffer.name, plan_name = buffer.name, last = buffer.last, kind = buffer.kind,
    is_extra = buffer.is_extra, dtype = buffer.dtype.name, default = buffer.optional and "value" or "none",
    rows = extent_of(buffer.rows, values), columns = extent_of(buffer.used_columns or buffer.columns, values),
    is_read = buffer.kind ~= "output" and values[buffer.read_if] ~= 0,
  }
end

---@param problem Problem
---@param buffers Buffer[]
---@return table[]
local function parameters_of(problem, buffers)
  local op, values, elsewhere, leads = problem.op, values_of(problem), values_at_another_shape(problem), {}
  for _, buffer in ipairs(buffers) do
    leads[buffer.columns] = buffer.used_columns
  end
  local sizes = tables.map(problems.sizes(op), function(name)
    return { name = name, kind = "size", default = "none", value = values[name], is_shape = true,
      can_tile = tables.find(op.tiled or {}, name) ~= nil }
  end)
  local scalars = tables.map(op.scalars and op.scalars(problem, "timed") or {}, function(it)
    if it.last then
      return { name = it.given_as, plan_name = it.name, last = it.last, kind = it.kind, default = "none", empties = "" }
    end
    if it.is_required then
      return { name = it.name, kind = it.kind, default = "none", empties = "", refuses_nan = it.refuses_nan }
    end
    if leads[it.name] then return { name = it.name, kind = it.kind, default = "size", follows = leads[it.name] } end
    local is_constant = it.value == elsewhere[it.name] or it.value ~= it.value
    return { name = it.name, kind = it.kind, default = is_constant and "value" or "at shape", value = it.value,
      empties = it.empties or "" }
  end)
  local all = tables.join(tables.map(buffers, function(it) return buffer_parameter(it, values) end), sizes, scalars)
  return tables.map(problems.in_order(all), function(it)
    return tables.merge(it, { plan_name = it.plan_name or it.name, is_extra = it.is_extra or it.last ~= nil })
  end)
end

---The grid of scores has the shape of the output, or with two sizes, of the first input. Where their
---extents are not plain sizes, it is taken to be m x n, summed over d.
---@param op Op
---@param buffers Buffer[]
---@return string[] # the sizes that are its rows, its columns, and perhaps its depth
local function axes_of(op, buffers)
  local axes = tables.filter({ "m", "n", "d" }, function(name) return tables.find(op.shape, name) end)
  if problems.has_own_sizes(op) then axes = { table.unpack(op.shape, 1, math.min(#op.shape, 3)) } end
  if #axes == 1 then return { axes[1], axes[1] } end
  local model = tables.filter(buffers, function(it) return (it.kind == "input") == (#axes == 2) end)[1] or {}
  local plain = { model.rows, model.used_columns or model.columns }
  local others = tables.filter(axes, function(name) return name ~= plain[1] and name ~= plain[2] end)
  return #others == #axes - 2 and tables.join(plain, others) or axes
end

---@param problem Problem
---@return string
local function why_device_only(problem)
  for _, option in ipairs(problem.op.options or {}) do
    if option.device_only and problem.options[option.name] then
      return ("%s; drop --%s"):format(option.device_only, option.name)
    end
  end
  return ""
end

---@param problem Problem
---@return Signature
function signature.of(problem)
  local op = problem.op
  local buffers = op.buffers(problem)
  local axes = axes_of(op, buffers)
  return {
    op = op.name,
    problem = problem.text,
    parameters = parameters_of(problem, buffers),
    row_size = axes[1],
    column_size = axes[2],
    depth_size = axes[3] or "",
    kept_size = op.default_k and "k" or "",
    merge = op.merge and op.merge(problem) or "side by side",
    cpu = op.cpu or "",
    epilogue = problem.expression and problem.expression.postfix or "",
    device_only = why_device_only(problem),
  }
end

return signature

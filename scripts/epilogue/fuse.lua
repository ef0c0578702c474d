-- Gives a matrix product the expression of --epilogue. The op gains its arguments and a reference for it.
-- The families stay as they are: their epilogues look for `problem.expression`.
local parser = require("epilogue.parser")
local problems = require("host.problem")
local spelling = require("epilogue.spelling")
local tables = require("host.table_tools")
local words = require("host.words")

---@class FusedArgument: EpilogueArgument
---@field code_name string
---@field is_array boolean
---@field down boolean it has an element for each line of the result, as that lies in memory
---@field across boolean and for each place in a line

---@class UserExpression
---@field tree Node
---@field flag string canonical
---@field cuda string in terms of x and the arguments' code names
---@field postfix string
---@field arguments FusedArgument[] in order of first use
---@field arrays FusedArgument[]
---@field has_matrix boolean one of them has an element for each result
---@field keeps_nan boolean it is NaN wherever x is
---@field result Buffer the op's
---@field plain_reference string the op's

local NAN_MAY_VANISH = { "<", "<=", ">", ">=", "==", "!=", "choose", "pow" }

---@param node Node
---@return boolean
local function keeps_nan(node)
  return node.op == "x" or not tables.find(NAN_MAY_VANISH, node.op) and #tables.filter(node, keeps_nan) > 0
end

---@param node Node
---@param real Dtype
local function check_numbers(node, real)
  if node.number and node.number > real.largest then
    parser.refuse(assert(node.column), "this number is too large for %s, in which an epilogue works", real.name)
  end
  for _, operand in ipairs(node) do
    check_numbers(operand, real)
  end
end

---@param problem Problem
---@param text string
---@return UserExpression
local function read(problem, text)
  local tree, listed = parser.parse(text)
  check_numbers(tree, problem.real)
  local taken, result = tables.names(problems.arguments(problem)), problem.op.buffers(problem)[3]
  local line_index, place_index = table.unpack(result.rows == "m" and { "i", "j" } or { "j", "i" })
  local arguments = tables.map(listed, function(it)
    if tables.find(taken, it.name) then
      parser.refuse(it.column, "%s has an argument '%s' already: choose another name", problem.name, it.name)
    end
    return tables.merge(it, { code_name = spelling.code_name(it), is_array = it.indices ~= "",
      down = it.indices:find(line_index) ~= nil, across = it.indices:find(place_index) ~= nil })
  end)
  return {
    flag = spelling.flag(tree), cuda = spelling.cuda(tree), postfix = spelling.postfix(tree), arguments = arguments,
    arrays = tables.filter(arguments, function(it) return it.is_array end), keeps_nan = keeps_nan(tree),
    has_matrix = #tables.filter(arguments, function(it) return it.down and it.across end) > 0,
    tree = tree, result = result, plain_reference = problem.op.reference,
  }
end

---The values differ, so that a check sees two arguments swapped. 1 / d keeps exp(-gamma * x) from vanishing.
---@param problem Problem
---@param stage string
---@param place integer
---@return number
local function trial_value(problem, stage, place)
  return (0.75 + place / 4) / (stage == "hard" and 4 or problem.d)
end

---@param problem Problem with its types, sizes and options; it gains `expression`, and a new `op`
---@param text string
return function(problem, text)
  if problem.input.is_integer then
    words.refuse("--epilogue is for floating types: drop it, or use --fp32 in place of --%s", problem.precision)
  end
  local op, expression = problem.op, read(problem, text)
  local result = expression.result
  local function declared(it, own)
    return tables.merge({ name = it.code_name, given_as = it.name, last = tables.find(expression.arguments, it) }, own)
  end
  problem.expression, problem.op = expression, tables.merge(op, {
    reference = "reference/epilogue.cuh",
    largest_result = false,
    buffers = function(sized)
      return tables.join(op.buffers(sized), tables.map(expression.arrays, function(it)
        return declared(it, { kind = "input", dtype = sized.input, rows = it.down and result.rows or 1,
          columns = it.across and (result.used_columns or result.columns) or 1 })
      end))
    end,
    scalars = function(sized, stage)
      return tables.join(op.scalars and op.scalars(sized, stage) or {}, tables.map(expression.arguments, function(it)
        local value = trial_value(sized, stage, tables.find(expression.arguments, it) --[[@as integer]])
        return not it.is_array and declared(it, { kind = sized.real.cuda, value = value }) or nil
      end))
    end,
  })
end

-- What a kernel that applies the expression of --epilogue takes (templates/epilogue/expression.cuh).
local tables = require("host.table_tools")

---@class Fused the values that the templates see
---@field expression UserExpression|false
---@field expression_parameters string for the end of a kernel's own; empty if there is no expression
---@field expression_fields string those parameters, as the initialiser of an Expression

local expression = {}

---@param problem Problem
---@return KernelArgument[]
function expression.arguments(problem)
  return tables.map(problem.expression and problem.expression.arguments or {}, function(it)
    local name = it.code_name
    return it.is_array and { "const Input *", name, "pointer " .. name } or { "Real ", name, "real " .. name }
  end)
end

---@param problem Problem
---@param own string[] a launch's arguments
---@return string[] # those, and then the expression's
function expression.passed(problem, own)
  return tables.join(own, tables.map(expression.arguments(problem), function(it) return it[3] end))
end

---@param v Fused|Variant
function expression.declare(v)
  local arguments = expression.arguments(v.problem)
  v.expression = v.problem.expression or false
  v.expression_parameters = table.concat(tables.map(arguments, function(it) return ", " .. it[1] .. it[2] end))
  v.expression_fields = "{" .. table.concat(tables.map(arguments, function(it) return it[2] end), ", ") .. "}"
end

---Refuses arrays that are not aligned to an element.
---@param run Routine
---@param problem Problem
function expression.check(run, problem)
  for _, it in ipairs(problem.expression and problem.expression.arrays or {}) do
    run:require(("%s %% %d == 0"):format(it.code_name, problem.input.size), "misaligned")
  end
end

return expression

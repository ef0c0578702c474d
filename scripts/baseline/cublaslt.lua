-- Recognises the epilogues that cuBLASLt applies itself: a bias, an activation, or the one and then the other.
local tables = require("host.table_tools")

---@class LibraryEpilogue
---@field fields Expression[] the ACTIVATION and BIAS of a plan's `gemm`
---@field method string
---@field is_inexact boolean

---@param node Node
---@return string activation
---@return Node operand
local function split_activation(node)
  if node.op == "relu" or node.op == "gelu" then return node.op, node[1] end
  if node.op == "max" and node[2].number == 0 then return "relu", node[1] end
  if node.op == "max" and node[1].number == 0 then return "relu", node[2] end
  return "none", node
end

---cuBLASLt's bias has the result's type, and an element for each place in a line of the result.
---@param problem Problem
---@param node Node
---@return string? # the plan's name for the bias, if the node adds one to x
local function bias_in(problem, node)
  if node.op ~= "+" or problem.input.name ~= problem.output.name then return nil end
  local other = node[1].op == "x" and node[2] or node[2].op == "x" and node[1]
  local array = other and other.argument and problem.expression.arrays[1] -- an epilogue of this form has no other
  return array and array.across and not array.down and array.code_name or nil
end

---@param problem Problem whose x is the bare product
---@return LibraryEpilogue? # nil if the problem has no epilogue, or cuBLASLt lacks it
return function(problem)
  if not problem.expression then return nil end
  local activation, operand = split_activation(problem.expression.tree)
  local bias = bias_in(problem, operand)
  if not bias and (operand.op ~= "x" or activation == "none") then return nil end
  local steps = tables.join({ bias and "bias" }, { ({ relu = "ReLU", gelu = "GELU" })[activation] })
  local is_inexact = activation == "gelu" -- ours is the erf form
  return { fields = { activation, bias or 0 }, is_inexact = is_inexact,
    method = ("cuBLASLt with %s%s"):format(table.concat(steps, " and "), is_inexact and " (inexact: tanh form)" or "") }
end

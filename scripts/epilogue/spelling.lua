-- Prints an epilogue's tree: as canonical text, as CUDA, and in postfix order for the CPU.
local parser = require("epilogue.parser")
local tables = require("host.table_tools")

local spelling = {}

local CHOICE, PREFIX, ATOM = 0, 4, 5 -- round the parser's levels

-- What templates/epilogue/functions.cuh, reference/bounded.cuh and tuner/cpu/epilogue.c call the operators.
local FUNCTIONS = {
  ["+"] = "add", ["-"] = "subtract", ["*"] = "multiply", ["/"] = "divide", ["<"] = "less", ["<="] = "at_most",
  [">"] = "greater", [">="] = "at_least", ["=="] = "equal", ["!="] = "unequal",
}

---@class Style
---@field leaf fun(node: Node): string
---@field space string round an operator, and after a comma
---@field is_infix fun(op: string): boolean otherwise it is printed as a call

---@param node Node
---@param style Style
---@param least integer? it is bracketed if it binds less tightly than this
---@return string
local function spell(node, style, least)
  local op, space = node.op, style.space
  local level = parser.LEVELS[op]
  local text
  if #node == 0 then
    text, level = style.leaf(node), ATOM
  elseif not style.is_infix(op) then
    local operands = tables.map(node, function(operand) return spell(operand, style) end)
    text, level = ("%s(%s)"):format(FUNCTIONS[op] or op, table.concat(operands, "," .. space)), ATOM
  elseif op == "negate" then
    text, level = "-" .. (node[1].op == "negate" and space or "") .. spell(node[1], style, PREFIX), PREFIX
  elseif op == "choose" then
    text = ("%s?%s:%s"):format(spell(node[1], style, CHOICE + 1), spell(node[2], style), spell(node[3], style))
    level = CHOICE
  else
    local left = spell(node[1], style, level == parser.COMPARISON and level + 1 or level)
    text = left .. space .. op .. space .. spell(node[2], style, level + 1)
  end
  return level < (least or CHOICE) and "(" .. text .. ")" or text
end

---What plans and generated code call an argument. No name of ours, nor of C++'s, ends as this does.
---@param argument EpilogueArgument
---@return string
function spelling.code_name(argument)
  return argument.name .. "_"
end

---@type Style
local CANONICAL = {
  space = "",
  is_infix = function(op) return parser.LEVELS[op] ~= nil or op == "negate" or op == "choose" end,
  leaf = function(node)
    local argument = node.argument
    if argument then return argument.name .. (argument.indices == "" and "" or "[" .. argument.indices .. "]") end
    return node.number and parser.spell_number(node.number) or "x"
  end,
}

---@type Style
local CUDA = {
  space = " ",
  is_infix = function(op) return op == "+" or op == "-" or op == "*" or op == "negate" end,
  leaf = function(node)
    if not node.number then return node.argument and spelling.code_name(node.argument) or "x" end
    local digits = parser.spell_number(node.number)
    return ("Real(%s%s)"):format(digits, digits:find("^%d+$") and ".0" or "")
  end,
}

---With no spaces and no needless brackets, so that it is one word, and the same however it was typed.
---@param tree Node
---@return string
function spelling.flag(tree)
  return ("--epilogue '%s'"):format(spell(tree, CANONICAL))
end

---@param tree Node
---@return string
function spelling.cuda(tree)
  return spell(tree, CUDA)
end

---@param node Node
---@return string # words between spaces: x, a number, $ and an argument's name, or a function's
function spelling.postfix(node)
  local own = node.argument and "$" .. node.argument.name or node.number and parser.spell_number(node.number)
  return table.concat(tables.join(tables.map(node, spelling.postfix), { own or FUNCTIONS[node.op] or node.op }), " ")
end

return spelling

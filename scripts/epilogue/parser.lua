-- Parses the text of --epilogue (docs/epilogues.md) by recursive descent. All that is generated from an
-- epilogue comes from the tree, and so holds none of the user's text but checked names and reprinted numbers.
local host = require("host.services")
local tables = require("host.table_tools")
local words = require("host.words")

---@class Node an operation, whose operands are its items
---@field op string "x", "number", "argument", "negate", "choose", an operator or a function's name
---@field number number?
---@field argument EpilogueArgument?
---@field column integer? of a number

---@class EpilogueArgument
---@field name string
---@field indices ""|"i"|"j"|"i,j" empty for a scalar
---@field column integer of its first use

---@class Token
---@field kind "number"|"name"|"mark"|"end"
---@field text string
---@field column integer

-- The canonical text must fit in a problem's, and the arguments in a kernel's.
local MOST_CHARACTERS, MOST_DEPTH, MOST_ARGUMENTS, LONGEST_NAME = 300, 32, 8, 32

local OPERAND_COUNTS = {
  abs = 1, min = 2, max = 2, sqrt = 1, rsqrt = 1, pow = 2, exp = 1, log = 1, log1p = 1, tanh = 1, erf = 1, sin = 1,
  cos = 1, sigmoid = 1, relu = 1, gelu = 1, silu = 1,
}
local POWER = "write a power as pow(x, 2)"
local HINTS = { ["^"] = POWER, ["**"] = POWER, ["="] = "compare with ==" }

local parser = {
  COMPARISON = 1,
  ---How tightly each binary operator binds.
  LEVELS = { ["<"] = 1, ["<="] = 1, [">"] = 1, [">="] = 1, ["=="] = 1, ["!="] = 1, ["+"] = 2, ["-"] = 2, ["*"] = 3,
    ["/"] = 3 },
}

---@param column integer
---@param format string
---@param ... any
function parser.refuse(column, format, ...)
  words.refuse("--epilogue, column %d: " .. format, column, ...)
end

---@param number number
---@return string # a short spelling that reads back the same
function parser.spell_number(number)
  local spelling = ("%.15g"):format(number)
  for digits = 16, 17 do
    if tonumber(spelling) + 0.0 ~= number then spelling = ("%." .. digits .. "g"):format(number) end
  end
  return spelling
end

---@param text string
---@param column integer
---@return Token
local function read_token(text, column)
  local name = text:match("^[A-Za-z_][A-Za-z0-9_]*", column)
  if name then return { kind = "name", text = name, column = column } end
  local digits = text:match("^%.?%d[%w_.]*", column)
  if digits then
    digits = digits .. (digits:find("[eE]$") and text:match("^[+-][%w_.]*", column + #digits) or "")
    if digits:find("[^%d.eE+-]") or not tonumber(digits) then
      parser.refuse(column, "'%.40s' is not a number: write one such as 2, 0.5 or 1e-3", digits)
    end
    return { kind = "number", text = digits, column = column }
  end
  local mark = text:match("^[<>=!]=", column) or text:match("^%*%*", column) or text:sub(column, column)
  if not (parser.LEVELS[mark] or mark:find("^[()%[%],?:]$")) then
    parser.refuse(column, "%s has no meaning here: %s",
      mark:find("^[!-~]") and "'" .. mark .. "'" or ("the byte 0x%02x"):format(mark:byte()),
      HINTS[mark] or "use numbers, names, + - * /, comparisons, ? : and functions")
  end
  return { kind = "mark", text = mark, column = column }
end

---@param text string
---@return Token[] # ended by one of the kind "end"
local function tokens_of(text)
  local tokens, length, column = {}, 0, text:find("%S")
  while column do
    local token = read_token(text, column)
    length = length + #(token.kind == "number" and parser.spell_number(tonumber(token.text) + 0.0) or token.text)
    if length > MOST_CHARACTERS then
      parser.refuse(column, "it is over %d characters long, less spaces: shorten it", MOST_CHARACTERS)
    end
    tokens[#tokens + 1], column = token, text:find("%S", column + #token.text)
  end
  return tables.join(tokens, { { kind = "end", text = "", column = #text + 1 } })
end

---@class Reader
---@field tokens Token[]
---@field place integer of the next token
---@field depth integer
---@field arguments EpilogueArgument[]
local Reader = {}
Reader.__index = Reader

---@return Token
function Reader:peek()
  return self.tokens[self.place]
end

---@param text string
---@return boolean # whether the next token was that, and so has been passed
function Reader:accept(text)
  local found = self:peek().text == text
  self.place = self.place + (found and 1 or 0)
  return found
end

---@param wanted string
function Reader:refuse_next(wanted)
  local token = self:peek()
  parser.refuse(token.column, "expected %s, and found %s", wanted,
    token.kind == "end" and "the end" or ("'%.40s'"):format(token.text))
end

---@param text string
function Reader:expect(text)
  if not self:accept(text) then self:refuse_next("'" .. text .. "'") end
end

---@param read fun(self: Reader): Node
---@return Node
function Reader:nested(read)
  self.depth = self.depth + 1
  if self.depth > MOST_DEPTH then
    parser.refuse(self:peek().column, "it is nested over %d deep: simplify it", MOST_DEPTH)
  end
  local node = read(self)
  self.depth = self.depth - 1
  return node
end

---@param name Token
---@return Node
function Reader:call(name)
  local count, node = OPERAND_COUNTS[name.text], { op = name.text }
  if not count then
    local known = tables.keys(OPERAND_COUNTS)
    parser.refuse(name.column, "unknown function '%.40s': did you mean '%s'? (choices: %s)", name.text,
      host.nearest(name.text, known), table.concat(known, ", "))
  end
  repeat
    node[#node + 1] = self:nested(self.choice)
  until not self:accept(",")
  self:expect(")")
  if #node ~= count then
    parser.refuse(name.column, "%s takes %s, not %d", name.text, count == 1 and "one value" or "two values", #node)
  end
  return node
end

---@return ""|"i"|"j"|"i,j"
function Reader:indices()
  if not self:accept("[") then return "" end
  local indices = self:accept("j") and "j" or self:accept("i") and "i" or self:refuse_next("i or j")
  if indices == "i" and self:accept(",") then
    self:expect("j")
    indices = "i,j"
  end
  if not self:accept("]") then self:refuse_next("']', as in [i], [j] or [i, j]") end
  return indices --[[@as "i"|"j"|"i,j"]]
end

---@param name Token
---@return Node
function Reader:argument(name)
  local text, column = name.text, name.column
  if OPERAND_COUNTS[text] then
    parser.refuse(column, "%s is a function: write %s(...)", text, text)
  elseif text == "i" or text == "j" then
    parser.refuse(column, "%s is an index, and has no value: use it as in bias[%s]", text, text)
  elseif #text > LONGEST_NAME or text:find("^_") then
    parser.refuse(column, "a name starts with a letter, and has at most %d characters", LONGEST_NAME)
  end
  local indices = self:indices()
  local argument = self.arguments[tables.find(tables.names(self.arguments), text)]
  if argument and argument.indices ~= indices then
    parser.refuse(column, "'%s' has another shape at column %d: give this one a name of its own", text, argument.column)
  elseif not argument then
    if #self.arguments == MOST_ARGUMENTS then
      parser.refuse(column, "it has over %d arguments: write some as numbers", MOST_ARGUMENTS)
    end
    argument = { name = text, indices = indices, column = column }
    table.insert(self.arguments, argument)
  end
  return { op = "argument", argument = argument }
end

---@return Node
function Reader:operand()
  if self:accept("-") then return { op = "negate", self:nested(self.operand) } end
  if self:accept("+") then return self:nested(self.operand) end
  if self:accept("(") then
    local inner = self:nested(self.choice)
    self:expect(")")
    return inner
  end
  local token = self:peek()
  if token.kind ~= "number" and token.kind ~= "name" then self:refuse_next("a number, a name or '('") end
  self.place = self.place + 1
  if token.kind == "number" then
    return { op = "number", number = tonumber(token.text) + 0.0, column = token.column }
  end
  if self:accept("(") then return self:call(token) end
  return token.text == "x" and { op = "x" } or self:argument(token)
end

---@param least integer the level of the loosest operator that it may take
---@return Node
function Reader:binary(least)
  local node, has_compared = self:operand(), false
  while (parser.LEVELS[self:peek().text] or 0) >= least do
    local operator = self:peek()
    local level = parser.LEVELS[operator.text]
    if has_compared then -- C and Python would read 0 < x < 1 differently
      parser.refuse(operator.column, "comparisons do not chain: multiply them, as in (0 < x) * (x < 1)")
    end
    self.place, has_compared = self.place + 1, level == parser.COMPARISON
    node = { op = operator.text, node, self:binary(level + 1) }
  end
  return node
end

---@return Node
function Reader:choice()
  local condition = self:binary(parser.COMPARISON)
  if not self:accept("?") then return condition end
  local yes = self:nested(self.choice)
  self:expect(":")
  return { op = "choose", condition, yes, self:nested(self.choice) }
end

---@param text string perhaps still in the quotes that a problem's text has round it
---@return Node
---@return EpilogueArgument[] # in order of first use
function parser.parse(text)
  local tokens = tokens_of((text:gsub("^'(.*)'$", " %1")))
  local reader = setmetatable({ tokens = tokens, place = 1, depth = 0, arguments = {} }, Reader)
  local tree = reader:choice()
  if reader:peek().kind ~= "end" then reader:refuse_next("an operator") end
  return tree, reader.arguments
end

return parser

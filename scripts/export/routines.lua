-- Prints a routine as two C++ functions: one sizes its workspace, and the other queues its steps
-- through the helpers in templates/export/host.cuh. As in a plan, an address is an int64_t.
local expression = require("export.expression")
local layout = require("export.layout")
local names = require("export.names")
local reader = require("export.reader")
local words = require("words")

---@class Symbol one of a plan's names
---@field name string
---@field spelling string its name in C++, which no other in the function has
---@field kind string? an argument's
---@field dtype string? a buffer's
---@field used boolean?

---@class PrintedRoutine
---@field name string
---@field spelling string
---@field arguments Symbol[]
---@field sizes Symbol[] the arguments that its workspace's function takes
---@field text string

local routines = {}

local ERRORS = { invalid = "cudaErrorInvalidValue", misaligned = "cudaErrorMisalignedAddress" }
local REALS = { float = "float", double = "double" }
local INDENT = "    "

---@class Printer writes one function
---@field namespace string the kernels'
---@field uses table<string, boolean>
---@field scope table<string, Symbol>
---@field taken table<string, boolean> spellings
---@field indent string
local Printer = {}
Printer.__index = Printer

---@param routine ReadRoutine
---@param namespace string
---@param uses table<string, boolean>
---@return Printer, Symbol[] arguments
function Printer.new(routine, namespace, uses)
  local self = setmetatable({ namespace = namespace, uses = uses, scope = {}, taken = {}, indent = "" }, Printer)
  self:declare("sm_count").spelling = "queue.sm_count"
  self:declare("workspace")
  return self, words.map(routine.arguments, function(argument)
    local symbol = self:declare(argument.name)
    symbol.kind, symbol.dtype = argument.kind, argument.dtype
    return symbol
  end)
end

---@param name string
---@return Symbol
function Printer:declare(name)
  local spelling = names.spelling(reader.name(name))
  while self.taken[spelling] do
    spelling = spelling .. "_"
  end
  self.taken[spelling], self.scope[name] = true, { name = name, spelling = spelling }
  return self.scope[name]
end

---@param name string
---@return string
function Printer:spell(name)
  local symbol = self.scope[name] or reader.refuse(("'%s' has no value"):format(name))
  symbol.used = true
  return symbol.spelling
end

---@param source string
---@return Term
function Printer:term(source)
  return expression.print(source, function(name) return self:spell(name) end, self.uses)
end

---@param condition string
---@param statement string
---@return string
function Printer:guarded(condition, statement)
  return ("%sif (%s)\n%s%s"):format(self.indent, condition, self.indent .. INDENT, statement)
end

---Each prints one step. `symbol` is the name that the step declares, if it declares one.
---@type table<string, fun(self: Printer, fields: string[], step: Step, symbol: Symbol): string?>
local VERBS = {}

function VERBS.let(self, fields, _, symbol)
  if not symbol.used then return nil end
  return ("%sconst int64_t %s = %s;"):format(self.indent, symbol.spelling, self:term(fields[2]).text)
end

function VERBS.workspace(self, fields)
  if fields[1] == "0" then return nil end
  local condition = self:term(("workspace == 0 && (%s) > 0"):format(fields[1]))
  return self:guarded(condition.text, "return cudaErrorInvalidValue;")
end

function VERBS.size(self, fields)
  self.uses.max = self.uses.max or fields[1] ~= "0"
  return ("%sreturn %s;"):format(self.indent, fields[1] == "0" and 0 or "max(" .. self:term(fields[1]).text .. ", 0)")
end

function VERBS.require(self, fields)
  local status = ERRORS[fields[2]] or reader.refuse(("'%s' is not an error"):format(fields[2]))
  return self:guarded(expression.negated(self:term(fields[1])), "return " .. status .. ";")
end

function VERBS.done(self, fields)
  return self:guarded(self:term(fields[1]).text, "return queue.status;")
end

VERBS["if"] = function(self, fields, step)
  return ("%sif (%s) {\n%s%s}"):format(self.indent, self:term(fields[1]).text, self:block(step.steps), self.indent)
end

VERBS["repeat"] = function(self, fields, step)
  local count = expression.summand(self:term(fields[2]))
  self.scope = setmetatable({}, { __index = self.scope })
  local counter = self:declare(fields[1]).spelling
  local head = ("for (int64_t %s = 0; %s < %s; %s++)"):format(counter, counter, count, counter)
  return ("%s%s {\n%s%s}"):format(self.indent, head, self:block(step.steps), self.indent)
end

function VERBS.clear(self, fields)
  self.uses.clear = true
  return layout.call(self.indent .. "clear", { "queue", self:term(fields[1]).text, self:term(fields[2]).text }, ";")
end

function VERBS.map(self, fields, _, symbol)
  if not symbol.used then return nil end
  self.uses.tensor_map = true
  local arguments = { "queue" }
  for index = 3, 10 do
    arguments[#arguments + 1] = self:term(fields[index]).text
  end
  local declaration = self.indent .. "CUtensorMap " .. symbol.spelling
  if fields[2] == "1" then return layout.call(declaration .. " = tensor_map", arguments, ";") end
  local filling = layout.call(("%s%s = tensor_map"):format(self.indent .. INDENT, symbol.spelling), arguments, ";")
  return ("%s{};\n%s"):format(declaration, self:guarded(self:term(fields[2]).text, filling:match("%S.*")))
end

---@param field string as in "int m"
---@return string
---@return boolean? divides
function Printer:operand(field)
  local kind, value = field:match("^(%l+)%s+(.*)$")
  if kind == "map" or kind == "real" then return self:spell(value) end
  if not words.find({ "pointer", "long", "int" }, kind) then
    reader.refuse(("a kernel cannot take '%s'"):format(field))
  end
  local term = self:term(value)
  if kind ~= "int" then return expression.wide(term), term.divides end
  if term.bound then return term.text:find("^%d+$") and term.text or "int(" .. term.text .. ")", term.divides end
  self.uses.narrow = true
  return "narrow(queue, " .. term.text .. ")", term.divides
end

function VERBS.launch(self, fields)
  local shape, divides = {}, false
  for index = 2, 7 do
    local term = self:term(fields[index])
    shape[index - 1], divides = term.text, divides or index > 3 and term.divides
  end
  for index, it in ipairs({ { "shared", "0" }, { "cluster", "1" }, { "overlap", "0" } }) do
    self.uses[it[1]] = self.uses[it[1]] or shape[3 + index] ~= it[2]
  end
  for _, default in ipairs({ "0", "1", "0" }) do
    if shape[#shape] ~= default then break end
    table.remove(shape)
  end
  self.uses.launch = true
  local arguments = { "queue", self.namespace .. "::" .. reader.name(fields[1]), "{" .. table.concat(shape, ", ") .. "}" }
  for index = 8, #fields do
    local text, also = self:operand(fields[index])
    arguments[#arguments + 1], divides = text, divides or also
  end
  if not divides then return layout.call(self.indent .. "launch", arguments, ";") end
  -- What follows an empty grid is never worked out, and so may divide by zero.
  local wanted = self:term(("(%s) * (%s) != 0"):format(fields[2], fields[3]))
  return self:guarded(wanted.text, layout.call(self.indent .. INDENT .. "launch", arguments, ";"):match("%S.*"))
end

---Names are declared forwards and steps printed backwards, so that a name that nothing uses is
---known for such, and left out, before it can keep others in.
---@param steps Step[]
---@return string
function Printer:block(steps)
  local outer_scope, outer_indent, scopes, symbols, texts = self.scope, self.indent, {}, {}, {}
  for index, step in ipairs(steps) do
    scopes[index] = self.scope
    self.scope = setmetatable({}, { __index = self.scope })
    symbols[index] = (step.verb == "let" or step.verb == "map") and self:declare(step.fields[1])
  end
  self.indent = outer_indent .. INDENT
  for index = #steps, 1, -1 do
    self.scope = scopes[index]
    local text = VERBS[steps[index].verb](self, steps[index].fields, steps[index], symbols[index])
    texts[index] = text and text .. "\n" or ""
  end
  self.scope, self.indent = outer_scope, outer_indent
  return table.concat(texts)
end

---@param symbol Symbol
---@return string
local function parameter(symbol)
  return (symbol.used and "%s %s" or "%s /* %s */"):format(REALS[symbol.kind] or "int64_t", symbol.spelling)
end

---@param routine ReadRoutine
---@return Step[] # those that work out the size of its workspace
local function sizing_steps(routine)
  for index, step in ipairs(routine.steps) do
    if step.verb == "workspace" then
      return table.move(routine.steps, 1, index - 1, 1, { [index] = { verb = "size", fields = step.fields } })
    end
  end
  return reader.refuse(("'%s' has no workspace line"):format(routine.name))
end

---@param routine ReadRoutine
---@param namespace string its kernels'
---@param sizes string[] the problem's: a workspace is sized by these, and by no other that it can do without
---@param uses table<string, boolean> gains the helpers and launch features that it needs
---@return PrintedRoutine
function routines.print(routine, namespace, sizes, uses)
  local spelling = names.spelling(routine.name)
  local sizer, candidates = Printer.new(routine, namespace, uses)
  sizer.scope.sm_count.spelling = "Queue(nullptr).sm_count"
  local sizing = sizer:block(sizing_steps(routine))
  local taken = words.map(candidates, function(it) return (it.used or words.find(sizes, it.name)) and it or nil end)

  local printer, arguments = Printer.new(routine, namespace, uses)
  local body = printer:block(routine.steps)
  local parameters = words.map(arguments, parameter)
  table.move({ parameter(printer.scope.workspace), "cudaStream_t stream" }, 1, 2, #parameters + 1, parameters)
  local text = table.concat({
    layout.call("int64_t " .. spelling .. "_workspace", words.map(taken, parameter), ""),
    "{\n" .. sizing .. "}\n",
    layout.call("cudaError_t " .. spelling, parameters, ""),
    "{\n    Queue queue(stream);\n    if (queue.status != cudaSuccess)\n        return queue.status;",
    body .. "    return queue.status;\n}",
  }, "\n")
  return { name = routine.name, spelling = spelling, arguments = arguments, sizes = taken, text = text }
end

return routines

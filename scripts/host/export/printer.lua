-- Prints a routine's steps as C++ statements, which call the helpers in templates/export/host.cuh.
local expression = require("host.export.expression")
local layout = require("host.export.layout")
local names = require("host.export.names")
local parameters = require("host.export.parameters")
local reader = require("host.export.reader")
local tables = require("host.table_tools")

---@class Symbol one of a plan's names
---@field name string
---@field spelling string its name in C++, which no other in the function has
---@field kind string? an argument's
---@field dtype string? a buffer's
---@field used boolean?

local ERRORS = { invalid = "cudaErrorInvalidValue", misaligned = "cudaErrorMisalignedAddress" }
local INDENT = "    "

-- The parameters of the helpers in templates/export/, in the order of a plan's fields.
local SHAPE = { "grid_x", "grid_y", "threads", "shared_bytes", "cluster", "overlap", "grid_z", "threads_y",
  "threads_z" }
local TENSOR_MAP = { "queue", "base", "element", "columns", "rows", "pitch", "box_columns", "box_rows", "swizzle" }

---@class Kernels those that a routine may launch
---@field namespace string
---@field parameters table<string, (string|false)[]> by kernel

---@class Printer writes one function
---@field kernels Kernels
---@field uses table<string, boolean>
---@field scope table<string, Symbol>
---@field taken table<string, boolean> spellings
---@field indent string
local Printer = {}
Printer.__index = Printer

---@param routine ReadRoutine
---@param kernels Kernels
---@param uses table<string, boolean>
---@return Printer, Symbol[] arguments
function Printer.new(routine, kernels, uses)
  local self = setmetatable({ kernels = kernels, uses = uses, scope = {}, taken = {}, indent = "" }, Printer)
  self:declare("sm_count").spelling = "queue.sm_count"
  self:declare("workspace")
  return self, tables.map(routine.arguments, function(argument)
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

---@param field string as in "int m"
---@return string
---@return boolean? divides
function Printer:operand(field)
  local kind, value = field:match("^(%l+)%s+(.*)$")
  if kind == "map" or kind == "real" then return self:spell(value) end
  if not tables.find({ "pointer", "long", "int" }, kind) then
    reader.refuse(("a kernel cannot take '%s'"):format(field))
  end
  local term = self:term(value)
  if kind ~= "int" then return expression.wide(term), term.divides end
  if term.bound then return term.text:find("^%d+$") and term.text or "int(" .. term.text .. ")", term.divides end
  self.uses.narrow = true
  return "narrow(queue, " .. term.text .. ")", term.divides
end

---Each prints one step. `symbol` is the name that the step declares, if it declares one.
---@type table<string, fun(printer: Printer, fields: string[], step: Step, symbol: Symbol): string?>
local VERBS = {}

function VERBS.let(printer, fields, _, symbol)
  if not symbol.used then return nil end
  return ("%sconst int64_t %s = %s;"):format(printer.indent, symbol.spelling, printer:term(fields[2]).text)
end

function VERBS.workspace(printer, fields)
  if fields[1] == "0" then return nil end
  local condition = printer:term(("workspace == 0 && (%s) > 0"):format(fields[1]))
  return printer:guarded(condition.text, "return cudaErrorInvalidValue;")
end

---Stands in for `workspace` in the function that gives its size.
function VERBS.size(printer, fields)
  local bytes = fields[1] == "0" and "0" or ("max(%s, 0)"):format(fields[1])
  return ("%sreturn %s;"):format(printer.indent, printer:term(bytes).text)
end

---No plan has this step, which comes from a scalar's `empties`.
function VERBS.empty(printer, fields)
  return printer:guarded(printer:spell(fields[1]) .. " == 0", printer:spell(fields[2]) .. " = 0;")
end

---Nor this, which comes from a scalar's `refuses_nan`.
function VERBS.refuse_nan(printer, fields)
  local name = printer:spell(fields[1])
  return printer:guarded(name .. " != " .. name, "return " .. ERRORS.invalid .. ";")
end

function VERBS.require(printer, fields)
  local status = ERRORS[fields[2]] or reader.refuse(("'%s' is not an error"):format(fields[2]))
  return printer:guarded(expression.negated(printer:term(fields[1])), "return " .. status .. ";")
end

function VERBS.done(printer, fields)
  return printer:guarded(printer:term(fields[1]).text, "return queue.status;")
end

VERBS["if"] = function(printer, fields, step)
  local condition = printer:term(fields[1])
  return ("%sif (%s) {\n%s%s}"):format(printer.indent, condition.text, printer:block(step.steps), printer.indent)
end

VERBS["repeat"] = function(printer, fields, step)
  local count = expression.summand(printer:term(fields[2]))
  printer.scope = setmetatable({}, { __index = printer.scope })
  local counter = printer:declare(fields[1]).spelling
  local head = ("for (int64_t %s = 0; %s < %s; %s++)"):format(counter, counter, count, counter)
  return ("%s%s {\n%s%s}"):format(printer.indent, head, printer:block(step.steps), printer.indent)
end

function VERBS.clear(printer, fields)
  printer.uses.clear = true
  local address, bytes = printer:term(fields[1]), printer:term(fields[2])
  return layout.call(printer.indent .. "clear", { "queue", address.text, "/*bytes=*/" .. bytes.text }, ";")
end

function VERBS.map(printer, fields, _, symbol)
  if not symbol.used then return nil end
  printer.uses.tensor_map = true
  local arguments = { "queue" }
  for index = 3, 10 do
    arguments[#arguments + 1] = printer:term(fields[index]).text
  end
  arguments = parameters.labelled(arguments, TENSOR_MAP)
  local declaration = printer.indent .. "CUtensorMap " .. symbol.spelling
  if fields[2] == "1" then return layout.call(declaration .. " = tensor_map", arguments, ";") end
  local filling = layout.call(("%s%s = tensor_map"):format(printer.indent .. INDENT, symbol.spelling), arguments, ";")
  return ("%s{};\n%s"):format(declaration, printer:guarded(printer:term(fields[2]).text, filling:match("%S.*")))
end

function VERBS.launch(printer, fields, step)
  local shape, is_3d = {}, step.verb == "launch3d"
  local before_operands = is_3d and 10 or 7
  local divides ---@type boolean?
  for index = 2, before_operands do
    local term = printer:term(fields[index])
    shape[index - 1], divides = term.text, divides or index > 3 and term.divides
  end
  for index, it in ipairs({ { "shared", "0" }, { "cluster", "1" }, { "overlap", "0" } }) do
    printer.uses[it[1]] = printer.uses[it[1]] or shape[3 + index] ~= it[2]
  end
  for _, default in ipairs({ "0", "1", "0" }) do
    if is_3d or shape[#shape] ~= default then break end
    table.remove(shape)
  end
  printer.uses.launch, printer.uses.launch3d = true, printer.uses.launch3d or is_3d
  local operands = {}
  for index = before_operands + 1, #fields do
    local text, also = printer:operand(fields[index])
    operands[#operands + 1], divides = text, divides or also
  end
  local kernel = reader.name(fields[1])
  local declared = printer.kernels.parameters[kernel] or {}
  shape = parameters.labelled(shape, SHAPE)
  shape[1], shape[#shape] = "{" .. shape[1], shape[#shape] .. "}"
  local arguments = tables.join({ "queue", printer.kernels.namespace .. "::" .. kernel }, shape,
    parameters.labelled(operands, #declared == #operands and declared or {}))
  if not divides then return layout.call(printer.indent .. "launch", arguments, ";") end
  -- What follows an empty grid is never worked out, and so may divide by zero.
  local wanted = printer:term(("(%s) * (%s) != 0"):format(fields[2], fields[3])
    .. (is_3d and (" && (%s) != 0"):format(fields[8]) or ""))
  return printer:guarded(wanted.text, layout.call(printer.indent .. INDENT .. "launch", arguments, ";"):match("%S.*"))
end

VERBS.launch3d = VERBS.launch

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

return Printer

-- Prints a routine as two C++ functions: one sizes its workspace, and the other queues its steps.
-- As in a plan, an address is an int64_t.
local Printer = require("host.export.printer")
local layout = require("host.export.layout")
local names = require("host.export.names")
local reader = require("host.export.reader")
local tables = require("host.table_tools")

---@class PrintedRoutine
---@field name string
---@field spelling string
---@field arguments Symbol[]
---@field sizes Symbol[] the arguments that its workspace's function takes
---@field text string

local routines = {}

local REALS = { float = "float", double = "double" }

---@param symbol Symbol
---@return string
local function parameter(symbol)
  return (symbol.used and "%s %s" or "%s /* %s */"):format(REALS[symbol.kind] or "int64_t", symbol.spelling)
end

---@param routine ReadRoutine
---@return Step[] # those that work out the size of its workspace
local function sizing_steps(routine)
  local last = tables.find(tables.map(routine.steps, function(step) return step.verb end), "workspace")
  if not last then reader.refuse(("'%s' has no workspace line"):format(routine.name)) end
  local steps = tables.filter(table.move(routine.steps, 1, last - 1, 1, {}), function(it)
    return it.verb ~= "empty" and it.verb ~= "refuse_nan"
  end)
  return tables.join(steps, { { verb = "size", fields = routine.steps[last].fields } })
end

---@param routine ReadRoutine
---@param kernels Kernels
---@param sizes string[] the problem's: a workspace is sized by these, and by no other that it can do without
---@param uses table<string, boolean> gains the helpers and launch features that it needs
---@return PrintedRoutine
function routines.print(routine, kernels, sizes, uses)
  local spelling = names.spelling(routine.name)
  local sizer, candidates = Printer.new(routine, kernels, uses)
  sizer.scope.sm_count.spelling = "Queue(nullptr).sm_count"
  local sizing = sizer:block(sizing_steps(routine))
  local taken = tables.map(candidates, function(it) return (it.used or tables.find(sizes, it.name)) and it or nil end)

  local printer, arguments = Printer.new(routine, kernels, uses)
  local body = printer:block(routine.steps)
  local parameters = tables.map(arguments, parameter)
  table.move({ parameter(printer.scope.workspace), "cudaStream_t stream" }, 1, 2, #parameters + 1, parameters)
  local text = table.concat({
    layout.call("int64_t " .. spelling .. "_workspace", tables.map(taken, parameter), ""),
    "{\n" .. sizing .. "}\n",
    layout.call("cudaError_t " .. spelling, parameters, ""),
    "{\n    Queue queue(stream);\n    if (queue.status != cudaSuccess)\n        return queue.status;",
    body .. "    return queue.status;\n}",
  }, "\n")
  return { name = routine.name, spelling = spelling, arguments = arguments, sizes = taken, text = text }
end

return routines

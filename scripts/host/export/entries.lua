-- An export's C functions: two for each routine, which pass their arguments on to its printed form.
local layout = require("host.export.layout")
local reader = require("host.export.reader")
local tables = require("host.table_tools")

---@class Entry
---@field routine PrintedRoutine
---@field name string
---@field sizer string the name of the function that sizes its workspace
---@field types string[] those of the routine's arguments
---@field declarations string for the header
---@field prototypes string the same with C linkage, for the top of the source
---@field definitions string

local entries = {}

local ELEMENTS = {
  fp16 = "void", bf16 = "void", byte = "void", fp32 = "float", fp64 = "double", int32 = "int32_t", int64 = "int64_t",
  int8 = "int8_t", uint8 = "uint8_t", int16 = "int16_t", uint16 = "uint16_t", uint32 = "uint32_t",
  uint64 = "uint64_t",
}
local SCALARS = { size = "int64_t ", float = "float ", double = "double " }

---@param argument Symbol
---@return string # ready for a name to follow
local function type_of(argument)
  if SCALARS[argument.kind] then return SCALARS[argument.kind] end
  local element = ELEMENTS[argument.dtype] or reader.refuse(("'%s' has no known type"):format(argument.name))
  return (argument.kind == "input" and "const %s *" or "%s *"):format(element)
end

---@param result string
---@param name string
---@param parameters Symbol[]
---@param callee string
---@param stream boolean it also takes one
---@return { declaration: string, prototype: string, definition: string }
local function forwarder(result, name, parameters, callee, stream)
  local declared = tables.map(parameters, function(it) return type_of(it) .. it.spelling end)
  local passed = tables.map(parameters, function(it) return (it.dtype and "(int64_t)" or "") .. it.spelling end)
  if stream then declared[#declared + 1], passed[#passed + 1] = "cudaStream_t stream", "stream" end
  if #declared == 0 then declared[1] = "void" end
  local head = result .. " " .. name
  local linked = 'extern "C" ' .. head
  return {
    declaration = layout.call(head, declared, ";"),
    prototype = layout.call(linked, declared, ";"),
    definition = layout.call(linked, declared, "\n{\n") .. layout.call("    return " .. callee, passed, ";\n}"),
  }
end

---@param name string the export's
---@param namespace string
---@param routines PrintedRoutine[]
---@return Entry[] # `run` first
function entries.list(name, namespace, routines)
  local list = {}
  for _, routine in ipairs(routines) do
    local entry = { routine = routine, name = routine.name == "run" and name or name .. "_" .. routine.name }
    local workspace = { spelling = "workspace", kind = "inout", dtype = "byte" }
    entry.sizer, entry.types = entry.name .. "_workspace", tables.map(routine.arguments, type_of)
    if routine.name == "prepare" then -- what it leaves in its workspace is the prepared corpus
      entry.sizer, workspace.spelling = name .. "_prepared_size", "prepared"
    end
    local callee = ("%s::host::%s"):format(namespace, routine.spelling)
    local parameters = table.move(routine.arguments, 1, #routine.arguments, 1, { [#routine.arguments + 1] = workspace })
    local sizer = forwarder("size_t", entry.sizer, routine.sizes, callee .. "_workspace", false)
    local call = forwarder("cudaError_t", entry.name, parameters, callee, true)
    entry.declarations = sizer.declaration .. "\n" .. call.declaration
    entry.prototypes = sizer.prototype .. "\n" .. call.prototype
    entry.definitions = sizer.definition .. "\n\n" .. call.definition
    table.insert(list, routine.name == "run" and 1 or #list + 1, entry)
  end
  if not list[1] or list[1].name ~= name then reader.refuse("it has no routine 'run'") end
  return list
end

return entries

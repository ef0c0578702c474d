-- Finds the names of kernels' parameters in CUDA source, to label the arguments of launches.
--
-- A plan passes arguments by position, and a stored winner keeps only its plan and its source, so
-- the source is the one place where the names are. The labels are comments: a kernel whose
-- declaration is not understood here is launched without them, and never with guessed ones.
local cuda_text = require("host.cuda_text")
local tables = require("host.table_tools")
local words = require("host.words")

local parameters = {}

local IDENTIFIER = "[%a_][%w_]*"

-- These can end a parameter that has no name.
local TYPE_WORDS = words.split("bool,char,const,double,float,int,long,short,signed,unsigned,void", ",")

---@param source string
---@return table<string, string> # the macros that take no arguments and have one definition
local function macros_of(source)
  local bodies = {}
  for name, body in source:gmatch("#[ \t]*define[ \t]+(" .. IDENTIFIER .. ")([^\n]*)") do
    local is_plain = bodies[name] == nil and not body:find("^%(")
    bodies[name] = is_plain and body or name
  end
  return bodies
end

---@param source string
---@return string[] # an #undef for each macro that it defines
function parameters.undefinitions(source)
  local lines = {}
  for macro in ("\n" .. source):gmatch("\n[ \t]*#[ \t]*define[ \t]+([%w_]+)") do
    lines[#lines + 1] = "#undef " .. macro
  end
  return lines
end

---@param declaration string one parameter's, with nothing in brackets
---@return string|false # false if it has no name
local function name_in(declaration)
  local before, name = declaration:match("^(.-)(" .. IDENTIFIER .. ")%s*$")
  if not name or name:find("^__") or tables.find(TYPE_WORDS, name) or before:find("::%s*$") then return false end
  local has_type = before:gsub("__[%w_]+", ""):gsub("%f[%w_]const%f[^%w_]", ""):find("%S")
  return has_type and name or false
end

---@param source string
---@return table<string, (string|false)[]> # by kernel, a name for each parameter that has one
function parameters.of_kernels(source)
  source = cuda_text.bare(source)
  local macros, kernels = macros_of(source), {}
  for head in source:gmatch("__global__([^{;]*)") do
    local kernel, list = head:match("(" .. IDENTIFIER .. ")%s*(%b())%s*$")
    if kernel and not list:find("#") then -- under #if, a parameter may or may not be there
      list = list:sub(2, -2):gsub(IDENTIFIER, macros):gsub("%b()", ""):gsub("%b<>", ""):gsub("%b[]", "")
      local names = {}
      for index, declaration in ipairs(words.split(list, ",")) do
        names[index] = name_in(declaration)
      end
      kernels[kernel] = names
    end
  end
  return kernels
end

---Puts /*name=*/ before each argument, unless the argument is spelt as that name already.
---@param arguments string[]
---@param names (string|false)[]
---@return string[]
function parameters.labelled(arguments, names)
  local labelled = {}
  for index, argument in ipairs(arguments) do
    local name = names[index]
    labelled[index] = name and name ~= argument and ("/*%s=*/%s"):format(name, argument) or argument
  end
  return labelled
end

return parameters

-- Writes the source of a user's recipe: from its template, or from a plain .cu that is taken as it is.
local cuda_text = require("host.cuda_text")
local expand = require("host.expand")
local fields = require("host.fields")
local includes = require("host.user.includes")
local problems = require("host.problem")
local read_options = require("host.user.compiler_options")
local sources = require("host.sources")
local tables = require("host.table_tools")
local words = require("host.words")

---@class Launched a kernel that a plan launches
---@field kernel string its name in C++
---@field alias string its name in the plan
---@field arguments string[]
---@field place Place

---A field that holds a value, or a function of `v` that gives one.
---@param recipe Recipe
---@param field string
---@param kind string
---@param v table
---@return any
local function value_of(recipe, field, kind, v)
  local given = recipe[field]
  if type(given) ~= "function" then return given end
  local value = given(v)
  if type(value) ~= kind then fields.here(given):raise(nil, "'%s' must return a %s", field, kind) end
  return value
end

---@param recipe Recipe
---@param v table
---@param options CompilerOptions
---@param place Place
---@return table<string, string>
local function macros_of(recipe, v, options, place)
  local macros = {}
  for _, parameter in ipairs(recipe.source and recipe --[[@as Family]].parameters or {}) do
    macros[parameter.name] = v[parameter.name]
  end
  for _, it in ipairs(options.defines) do
    macros[it.name] = it.value
  end
  for name, value in pairs(tables.merge(macros, value_of(recipe, "defines", "table", v) or {})) do
    if type(value) == "boolean" then value = value and 1 or 0 end
    local text = math.type(value) == "float" and ("%.17g"):format(value):gsub("^%-?%d+$", "%0.0") or tostring(value)
    local is_text = type(value) == "string" or type(value) == "number"
    if not tostring(name):find("^[%a_][%w_]*$") or not is_text or text:find("[\r\n]") or text:find("\\$") then
      place:raise("defines", "the macro '%s' needs a plain name, and a number or one line of text", name)
    end
    macros[name] = text
  end
  return macros
end

---A file that also builds by itself defines its parameters, and the tuner's values must take their place.
---@param text string
---@param macros table<string, string>
---@return string
local function with_macros(text, macros)
  local lines = tables.map(tables.keys(macros), function(name)
    return ("#define %s %s\n"):format(name, macros[name])
  end)
  if #lines == 0 then return text end
  local continues = false
  for line, code in cuda_text.lines(text) do
    local name = code:match("^%s*#%s*define%s+([%w_]+)[%s\\]")
    local is_replaced = continues or macros[name] and not text:find("#%s*undef%s+" .. name .. "%f[^%w_]")
    continues = is_replaced and code:find("\\\n") ~= nil
    local open_comment = line:match("/%*.*") -- which may go on in the next line
    lines[#lines + 1] = not is_replaced and line or open_comment and not open_comment:find("*/", 1, true)
      and open_comment or "\n"
  end
  return table.concat(lines)
end

---@param launched Launched[]
---@param v table
---@return table[] # the same, each with `kinds`: how its arguments are passed
local function with_kinds(launched, v)
  local reals = {}
  for _, argument in ipairs(problems.arguments(v.problem)) do
    reals[argument.name] = argument.kind
  end
  return tables.map(launched, function(it)
    return tables.merge(it, { kinds = tables.map(it.arguments, function(argument)
      local kind, name = argument:match("^%s*(%a+)%s+(.-)%s*$")
      return kind == "real" and reals[name] or kind
    end) })
  end)
end

---@param recipe Recipe
---@param v table
---@param launched Launched[]
---@param place Place
---@return string
return function(recipe, v, launched, place)
  local options = read_options(value_of(recipe, "compiler_options", "table", v) or {}, place)
  local macros = macros_of(recipe, v, options, place)
  if not recipe.source then
    local template = assert(recipe.template)
    local text, path = expand({ template }, v), template:find("[\n{]") and "" or template
    return options.pragma .. with_macros(includes.resolve(text, path, options.folders), macros)
  end
  local name = value_of(recipe, "source", "string", v)
  local file = sources.find(name)
    or place:raise("source", "there is no source '%s': put it beside the op file, or write its text here", name)
  ---@cast file Source
  if file.text:find("\0", 1, true) then words.refuse("%s has a zero byte: save the file as UTF-8", file.file) end
  local text = includes.line_mark(file.file, file.line) .. file.text .. "\n"
  text = cuda_text.without_host_functions(includes.resolve(text, name:find("[\n{]") and "" or name, options.folders))
  -- The user's macros may have any name, so they come after the first of our templates.
  return options.pragma .. expand({ "user/parameter_kinds.cuh" }, {}) .. with_macros(text, macros)
    .. expand({ "user/launched.cuh" }, { launched = with_kinds(launched, v) })
end

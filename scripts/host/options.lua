-- The settings that only some ops take. A few have flags of their own, and the rest come in --options.
local tables = require("host.table_tools")
local words = require("host.words")

local options = {}

---@type Option[]
local FLAGS = tables.map(require("host.tables.options"), function(row)
  return { name = row.name, values = row.value and words.split(row.value, "|") }
end)
local FLAG_NAMES = tables.names(FLAGS)

local SWITCH = { ["1"] = true, yes = true, ["0"] = false, no = false }

---@param option Option
---@param given string?
---@param label string what a message calls it
---@return string|boolean value
---@return boolean # whether that differs from the default
local function value_of(option, given, label)
  if option.values then
    local value = words.choose(label, given or option.values[1], option.values)
    return value, value ~= option.values[1]
  end
  local set = SWITCH[given or "no"]
  if set == nil then words.refuse("%s is yes or no, not '%s'", label, given) end
  return set == true, set == true
end

---@param option Option
---@param settings table<string, string>
---@return string|boolean value
---@return string? flag nil for the default
local function read_flag(option, settings)
  local flag = "--" .. option.name
  local value, differs = value_of(option, settings[option.name], flag)
  return value, differs and flag .. (option.values and " " .. value or "") or nil
end

---@param op Op
---@param list string? as in "log,base=two"
---@param values table<string, string|boolean> gets each option's
---@return string? flag in the declared order, and without defaults; nil if that leaves nothing
local function read_list(op, list, values)
  local declared = tables.filter(op.options or {}, function(it) return not tables.find(FLAG_NAMES, it.name) end)
  if list and #declared == 0 then words.refuse("%s does not take --options: drop it", op.name) end
  local given = {}
  for _, clause in ipairs(words.split((list or ""):gsub("%s", ""), ",")) do
    local name, value = clause:match("^([^=]*)=(.*)$")
    given[words.choose("option", name or clause, tables.names(declared))] = value or "yes"
  end
  local clauses = tables.map(declared, function(option)
    local value, differs = value_of(option, given[option.name], option.name)
    values[option.name] = value
    return differs and option.name .. (option.values and "=" .. value or "") or nil
  end)
  return #clauses > 0 and "--options " .. table.concat(clauses, ",") or nil
end

---@param op Op
---@param settings table<string, string>
---@param values table<string, string|boolean> gets each option's
---@return string[] # the flags that differ from their defaults
function options.read(op, settings, values)
  local flags, own = {}, op.options or {}
  for _, name in ipairs(FLAG_NAMES) do
    if settings[name] and not tables.find(tables.names(own), name) then
      words.refuse("%s does not take --%s: drop it", op.name, name)
    end
  end
  for _, option in ipairs(own) do
    if tables.find(FLAG_NAMES, option.name) then
      values[option.name], flags[#flags + 1] = read_flag(option, settings)
    end
  end
  flags[#flags + 1] = read_list(op, settings.options, values)
  return flags
end

---@param op Op? if it is known
---@param settings table<string, string>
---@return string[] # the given ones, as generate_filter describes
function options.filter(op, settings)
  local flags = tables.map(FLAGS, function(option)
    return settings[option.name] and (select(2, read_flag(option, settings)) or ("!--" .. option.name))
  end)
  if op and settings.options then
    flags[#flags + 1] = read_list(op, settings.options, {}) or "!--options"
  elseif settings.options then
    flags[#flags + 1] = "--options " .. settings.options:gsub("%s", "")
  end
  return flags
end

return options

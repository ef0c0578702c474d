-- A problem's spaces: which configurations of which families are valid, and wanted.
local host = require("host.services")
local listing = require("host.listing")
local tables = require("host.table_tools")
local words = require("host.words")

---@class Space one family's, narrowed
---@field family Family
---@field parameters Parameter[] with only the wanted values
---@field given table what every configuration's values fall back on: `problem` and `target`

local spaces = {}

---@param config string?
---@return table<string, string[]> # each named parameter's wanted values
local function read_config(config)
  local wanted = {}
  for clause in (config or ""):gsub("%s", ""):gmatch("[^,]+") do
    local name, list = clause:match("^([%w_-]+)=([%w_|-]+)$")
    if not name or not list:find("[^|]") then
      words.refuse("--config takes name=value|value,...: '%s' is not of that form", clause)
    end
    name = name:gsub("-", "_")
    wanted[name] = tables.join(wanted[name] or {}, words.split(list, "|"))
  end
  return wanted
end

---Refuses a parameter or a value that none of the families has.
---@param families Family[]
---@param wanted table<string, string[]>
local function check_config(families, wanted)
  local names, offered = {}, {}
  for _, family in ipairs(families) do
    for _, parameter in ipairs(family.parameters) do
      if not offered[parameter.name] then names[#names + 1], offered[parameter.name] = parameter.name, {} end
      for _, value in ipairs(tables.map(parameter.values, tostring)) do
        if not tables.find(offered[parameter.name], value) then table.insert(offered[parameter.name], value) end
      end
    end
  end
  for name, values in pairs(wanted) do
    words.choose("parameter", name, names)
    for _, value in ipairs(values) do
      words.choose(name, value, offered[name])
    end
  end
end

---@param family Family
---@param wanted table<string, string[]>
---@return Parameter[]? # nil if the family lacks a wanted parameter, or all its wanted values
local function narrowed(family, wanted)
  local names, parameters = tables.names(family.parameters), {}
  for name in pairs(wanted) do
    if not tables.find(names, name) then return nil end
  end
  for index, parameter in ipairs(family.parameters) do
    local only = wanted[parameter.name]
    local values = tables.filter(parameter.values, function(it) return not only or tables.find(only, tostring(it)) end)
    if #values == 0 then return nil end
    parameters[index] = { name = parameter.name, values = values }
  end
  return parameters
end

---@param problem Problem
---@param target Target
---@return Family[]
function spaces.offered(problem, target)
  return tables.filter(problem.op.families, function(it) return not it.supports or it.supports(problem, target) end)
end

---@param problem Problem
---@param target Target
---@param only_family string?
---@param only_config string?
---@return Space[]
function spaces.select(problem, target, only_family, only_config)
  if only_family then words.choose("family", only_family, tables.unique(tables.names(problem.op.families))) end
  local families = tables.filter(spaces.offered(problem, target), function(family)
    return family.name == (only_family or family.name)
  end)
  if #families == 0 then
    words.refuse("%s cannot do %s on sm_%d", only_family and "the family " .. only_family or "the op's kernels",
      problem.text, target.capability)
  end
  local wanted = read_config(only_config)
  if next(wanted) then check_config(families, wanted) end
  local selected = tables.map(families, function(family)
    local parameters = not next(wanted) and family.parameters or next(wanted) and narrowed(family, wanted)
    return parameters and { family = family, parameters = parameters, given = { problem = problem, target = target } }
  end)
  if #selected == 0 then words.refuse("no one family has all of --config %s", only_config) end
  return selected
end

---How many configurations keep one rule, whatever others they break.
---@param space Space
---@param holds fun(v: table): boolean
---@return integer
local function count_keeping(space, holds)
  local function alone(v)
    local can_tell, is_kept = host.pcall(holds, v) -- it may count on the rules before it
    return is_kept or not can_tell
  end
  local family = { derive = space.family.derive, constraints = { { name = "", holds = alone } } }
  return #listing.points(tables.merge(space, { family = family })) // #space.parameters
end

---Names the rule that most configurations break. Each rule is counted by itself, or the first would
---take the blame from a later one that nothing keeps.
---@param empty Space[]
function spaces.refuse_empty(empty)
  local exclusions, total, worst = {}, 0, nil
  for _, space in ipairs(empty) do
    local size = 1
    for _, parameter in ipairs(space.parameters) do
      size = size * #parameter.values
    end
    total = total + size
    for _, rule in ipairs(space.family.constraints) do
      exclusions[rule.name] = (exclusions[rule.name] or 0) + size - count_keeping(space, rule.holds)
      if not worst or exclusions[rule.name] > exclusions[worst] then worst = rule.name end
    end
  end
  words.refuse("no variant is valid: %d of %d break the rule that %s; widen --config, or change the problem",
    exclusions[worst], total, worst)
end

---The values of one fully given configuration, if it is in the space.
---@param space Space
---@param config string
---@return table? v
---@return string? reason why it is not
function spaces.resolve(space, config)
  local v, given = tables.merge(space.given), read_config(config)
  for _, parameter in ipairs(space.parameters) do
    local index = tables.find(tables.map(parameter.values, tostring), (given[parameter.name] or {})[1])
    if not index then return nil, parameter.name .. " has one of its values" end
    v[parameter.name], given[parameter.name] = parameter.values[index], nil
  end
  if next(given) then return nil, "it has only the family's parameters" end
  local broken = listing.broken_constraint(space.family, v)
  return not broken and v or nil, broken
end

---@param space Space
---@param value_of fun(parameter: Parameter, position: integer): integer|string
---@return string
function spaces.spell(space, value_of)
  local clauses = {}
  for position, parameter in ipairs(space.parameters) do
    clauses[position] = parameter.name .. "=" .. value_of(parameter, position)
  end
  return table.concat(clauses, ",")
end

---@param space Space
---@param points string
---@param default table
---@return integer # how many bytes come before the first of the points that are most like `default`
local function nearest_point(space, points, default)
  local wanted = tables.map(space.parameters, function(parameter)
    local index = tables.find(parameter.values, default[parameter.name])
    return index and { position = tables.find(space.parameters, parameter), byte = index - 1 }
  end)
  local nearest, most, byte = 0, 0, string.byte
  for start = 0, #points - 1, #space.parameters do
    local alike = 0
    for index = 1, #wanted do
      if byte(points, start + wanted[index].position) == wanted[index].byte then alike = alike + 1 end
    end
    if alike > most then nearest, most = start, alike end
    if alike == #wanted then break end
  end
  return nearest
end

---The first of the family's defaults that is valid, else the valid configuration most like one.
---@param space Space
---@return string?
function spaces.default(space)
  local family = space.family
  local defaults = family.defaults and family.defaults(space.given.problem, space.given.target) or { {} }
  for _, default in ipairs(defaults) do
    local config = spaces.spell(space, function(parameter)
      return parameter.values[tables.find(parameter.values, default[parameter.name]) or 1]
    end)
    if spaces.resolve(space, config) then return config end
  end
  local points = listing.points(space)
  local start = points ~= "" and nearest_point(space, points, defaults[1] or {}) or nil
  return start and spaces.spell(space, function(it, at) return it.values[points:byte(start + at) + 1] end)
end

return spaces

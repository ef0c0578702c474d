-- Lists a space's valid configurations.
--
-- Checking a configuration costs far more than writing it down, and many parameters have no say in
-- the outcome. So a parameter is left out of `v` until `derive` or a constraint is seen to read it,
-- and one check serves all the values of those that are never read. Constraints may also claim some
-- parameters as their own. Those are then checked apart from the rest, so the two costs add, and do not multiply.
local tables = require("host.table_tools")

local NONE = {}

local listing = {}

---Completes `v` with the derived values, and names the first constraint that it breaks.
---@param family Family
---@param v table
---@return string?
function listing.broken_constraint(family, v)
  if family.derive then family.derive(v) end
  for _, constraint in ipairs(family.constraints or NONE) do
    if not constraint.holds(v) then return constraint.name end
  end
  return nil
end

---Values in which an unread parameter has its first value, and is put in `noticed` if it is read.
---@param space Space
---@param read Parameter[]
---@param noticed Parameter[]
---@return table
local function watched_values(space, read, noticed)
  local unread = {}
  for _, parameter in ipairs(space.parameters) do
    if not tables.find(read, parameter) then unread[parameter.name] = parameter end
  end
  local function notice(v, name)
    local parameter = unread[name]
    if not parameter then return nil end
    noticed[#noticed + 1], v[name], unread[name] = parameter, parameter.values[1], nil
    return parameter.values[1]
  end
  local function all_pairs(v)
    for _, parameter in ipairs(space.parameters) do
      notice(v, parameter.name)
    end
    return next, v
  end
  return setmetatable(tables.merge(space.given), { __index = notice, __pairs = all_pairs })
end

---Checks each combination of the parameters in `read`, but stops if another turns out to matter.
---@param space Space
---@param read Parameter[]
---@return table<integer, true> valid by number: the last parameter's index is its lowest digit
---@return Parameter[] noticed
local function check_all(space, read)
  local valid, noticed, number = {}, {}, 0
  local v = watched_values(space, read, noticed) -- one table serves all: `derive` sets each value anew
  local function visit(depth)
    local parameter = read[depth]
    if parameter then
      local name, values = parameter.name, parameter.values
      for index = 1, #values do
        v[name] = values[index]
        visit(depth + 1)
        if noticed[1] then return end
      end
      return
    end
    if not listing.broken_constraint(space.family, v) then valid[number] = true end
    number = number + 1
  end
  visit(1)
  return valid, noticed
end

---@class Validity of the combinations of some of a space's parameters
---@field valid table<integer, true>
---@field strides table<string, integer> what a step of each parameter that was read adds to a number

---@param space Space
---@param is_varied fun(parameter: Parameter): boolean the others keep their first values
---@param constraints Constraint[]
---@return Validity
local function validity_of(space, is_varied, constraints)
  local part = { family = { derive = space.family.derive, constraints = constraints },
    given = tables.merge(space.given), parameters = tables.filter(space.parameters, is_varied) }
  for _, parameter in ipairs(space.parameters) do
    if not is_varied(parameter) then part.given[parameter.name] = parameter.values[1] end
  end
  local read, noticed = {}, {}
  local valid
  repeat
    read = tables.join(read, noticed) -- a newcomer turns fastest, so that what it leads to shows early
    valid, noticed = check_all(part, read)
  until #noticed == 0
  local strides, checked = {}, 1
  for index = #read, 1, -1 do
    strides[read[index].name], checked = checked, checked * #read[index].values
  end
  return { valid = valid, strides = strides }
end

---@param parameters Parameter[]
---@param first Validity
---@param second Validity of other parameters
---@return string
local function write_points(parameters, first, second)
  local points, settled = {}, 0 -- from that depth on, the first is known
  for depth, parameter in ipairs(parameters) do
    if first.strides[parameter.name] then settled = depth end
  end
  local function visit(depth, number, other, prefix)
    if depth > settled and not first.valid[number] then return end
    local parameter = parameters[depth]
    if not parameter then
      points[#points + 1] = second.valid[other] and prefix or nil
      return
    end
    local stride, other_stride = first.strides[parameter.name] or 0, second.strides[parameter.name] or 0
    for index = 0, #parameter.values - 1 do
      visit(depth + 1, number + index * stride, other + index * other_stride, prefix .. string.char(index))
    end
  end
  visit(1, 0, 0, "")
  return table.concat(points)
end

---The valid configurations in order, end to end. Each has a byte a parameter: its value's index.
---@param space Space
---@return string
function listing.points(space)
  local shared, claiming, claimed = {}, {}, {}
  for _, constraint in ipairs(space.family.constraints or NONE) do
    table.insert(constraint.own and claiming or shared, constraint)
    for _, parameter in ipairs(constraint.own or NONE) do
      claimed[parameter.name] = true
    end
  end
  return write_points(space.parameters, validity_of(space, function(it) return not claimed[it.name] end, shared),
    validity_of(space, function(it) return claimed[it.name] == true end, claiming))
end

return listing

-- Ranks a problem's likely kernels by estimated time, with nothing measured (docs/search.md).
--
-- This runs for every new shape that a program meets, so it never lists a space. A cost is worked out from
-- the parameters alone, and only the configurations that are handed out are checked against the constraints.
local corrections = require("host.tables.corrections")
local listing = require("host.listing")
local spaces = require("host.space")
local tables = require("host.table_tools")
local words = require("host.words")

-- A family's later candidates must be this much faster than its first. That keeps neighbouring sizes on
-- one kernel, and so saves compilations.
local MARGIN = 1.04
-- A measurement knows what the model does not, so a winner is favoured near its own shape: by a fifth at
-- that shape, and not at all once the sizes are four times off. Further away it is distrusted.
local WINNER_FAVOUR, EVEN_DISTANCE, MOST_DISTRUST = 0.8, 4, 1.3

---@class Ranked
---@field family string
---@field config string
---@field group string the row of host/tables/corrections.lua that applies
---@field model_us number the family's own estimate
---@field estimate_us number that, corrected, and with what the family risks on other data
---@field winner integer which of the given winners it is, from 1; else 0

---@class RankedCandidate
---@field space Space
---@field values table
---@field group string
---@field model_us number
---@field estimate_us number
---@field winner integer
---@field score number what it is ranked by
---@field place integer breaks ties

---Each parameter's values by their own value and by their spelling.
---@type table<Parameter[], table[]>
local offered_values = setmetatable({}, { __mode = "k", __index = function(known, parameters)
  known[parameters] = tables.map(parameters, function(parameter)
    local offered = {}
    for _, value in ipairs(parameter.values) do
      offered[value], offered[tostring(value)] = value, value
    end
    return offered
  end)
  return known[parameters]
end })

---A parameter that is left out takes the family's first value.
---@param space Space
---@param candidate table
---@return table? # nil if the space lacks one of its values
local function complete(space, candidate)
  local values, offered, own = {}, offered_values[space.parameters], space.family.parameters
  for index = 1, #own do
    local name = own[index].name
    local value = offered[index][candidate[name] or own[index].values[1]]
    if not value then return nil end
    values[name] = value
  end
  return values
end

---@param config string
---@return table<string, string>
local function read_winner(config)
  local values = {}
  for name, value in config:gmatch("([^=,]+)=([^,]+)") do
    values[name] = value
  end
  return values
end

---@param entries RankedCandidate[]
---@param space Space
---@param machine Machine
---@param winners string lines of a family, a configuration and a distance
local function add_family(entries, space, machine, winners)
  local family, problem = space.family, space.given.problem
  local kind = problem.op.corrected_as or problem.op.default_k and problem.name:match("^%a*") or "matrix"
  local group = kind .. " " .. family.name .. " " .. 8 * problem.input.size
  local correction = (corrections[machine.target.capability] or {})[group] or { factor = 1, overhead = 0 }
  local function add(candidate, weight, winner)
    local values = complete(space, candidate)
    if not values then return end
    local model_us, risk_us = family.cost(values, problem, machine)
    if not (math.type(model_us) and model_us > 0 and model_us < math.huge) then
      words.refuse("the cost of the family %s must be a positive number of microseconds", family.name)
    end
    local estimate_us = model_us * correction.factor + correction.overhead + (risk_us or 0)
    entries[#entries + 1] = { space = space, values = values, group = group, model_us = model_us,
      estimate_us = estimate_us, winner = winner, score = estimate_us * weight, place = #entries }
  end
  local candidates = family.candidates or family.defaults
  for index, candidate in ipairs(candidates and candidates(problem, machine.target, machine) or { {} }) do
    add(candidate, index == 1 and 1 or MARGIN, 0)
  end
  local number = 0
  for name, config, distance in winners:gmatch("(%S+) (%S+) (%S+)\n") do
    number = number + 1
    if name == family.name then
      local weight = WINNER_FAVOUR ^ (1 - math.log(tonumber(distance) or 1, EVEN_DISTANCE))
      add(read_winner(config), math.min(weight, MOST_DISTRUST), number)
    end
  end
end

---@param wanted Space[]
---@param machine Machine
---@param winners string
---@param most integer
---@return Ranked[] # valid and distinct, the best first; none unless every family has a cost
return function(wanted, machine, winners, most)
  local entries, ranked, seen = {}, {}, {}
  for _, space in ipairs(wanted) do
    if not space.family.cost then return {} end
    add_family(entries, space, machine, winners)
  end
  table.sort(entries, function(x, y) return x.score < y.score or x.score == y.score and x.place < y.place end)
  for _, entry in ipairs(entries) do
    local space, values = entry.space, entry.values
    if not listing.broken_constraint(space.family, tables.merge(space.given, values)) then
      entry.family = space.family.name
      entry.config = spaces.spell(space, function(parameter) return values[parameter.name] end)
      local name = entry.family .. " " .. entry.config
      if not seen[name] then ranked[#ranked + 1], seen[name] = entry, true end
      if #ranked == most then break end
    end
  end
  return ranked
end

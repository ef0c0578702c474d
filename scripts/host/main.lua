-- The functions that tuner/generate/generate.c calls. Each takes a request and returns one value.
local catalogue = require("host.catalogue")
local listing = require("host.listing")
local problems = require("host.problem")
local programs = require("host.program")
local spaces = require("host.space")
local tables = require("host.table_tools")
local target_of = require("host.targets")
local words = require("host.words")

---@class Request
---@field settings table<string, string>
---@field problem string canonical text
---@field stored_ops string?
---@field capability integer
---@field only_family string?
---@field only_config string?
---@field family string
---@field config string
---@field source string
---@field plan string
---@field method string

local main = { start = catalogue.start }

---@param request Request
---@return Problem, Target
local function subject(request)
  return problems.from_text(request.problem), target_of(request.capability)
end

---@param request Request
---@return Space[]
local function wanted_spaces(request)
  local problem, target = subject(request)
  return spaces.select(problem, target, request.only_family, request.only_config)
end

---@param request Request
---@return Target
function main.target(request)
  return target_of(request.capability ~= 0 and request.capability or nil)
end

---@param request Request
---@return Problem
function main.problem(request)
  return request.problem and problems.from_text(request.problem) or problems.from_settings(request.settings)
end

---@param request Request
---@return Signature
function main.signature(request)
  return require("host.signature").of(problems.from_text(request.problem))
end

---@param request Request
---@return string
function main.filter(request)
  return problems.filter(request.settings, words.split(request.stored_ops or "", ","))
end

---@param request Request
---@return table
function main.spaces(request)
  local families = tables.map(wanted_spaces(request), function(space)
    local points, parameters = listing.points(space), space.parameters
    if points == "" then return nil end
    return { family = space.family.name, parameters = parameters, points = points, count = #points // #parameters }
  end)
  if #families == 0 then spaces.refuse_empty(wanted_spaces(request)) end
  return { families = families }
end

---@param request Request
---@return boolean
function main.admits(request)
  for _, space in ipairs(wanted_spaces(request)) do
    if space.family.name == request.family then return spaces.resolve(space, request.config) ~= nil end
  end
  return false
end

---@param request Request
---@return boolean
function main.offers(request)
  return tables.find(tables.names(spaces.offered(subject(request))), request.only_family) ~= nil
end

---@param request Request
---@return { family: string, config: string }?
function main.default(request)
  for _, space in ipairs(wanted_spaces(request)) do
    local config = spaces.default(space)
    if config then return { family = space.family.name, config = config } end
  end
  return spaces.refuse_empty(wanted_spaces(request))
end

---@param request Request its settings hold the device's figures, `winners` and `most`
---@return { ranked: Ranked[] }
function main.ranking(request)
  local wanted, given = wanted_spaces(request), request.settings
  local machine = require("host.machine").of(wanted[1].given.target, given)
  return { ranked = require("host.ranking")(wanted, machine, given.winners, tonumber(given.most, 10)) }
end

---@param request Request
---@return Program
function main.program(request)
  local problem, target = subject(request)
  local space = spaces.select(problem, target, request.family)[1]
  local v, broken = spaces.resolve(space, request.config)
  if not v then words.refuse("%s %s breaks the rule that %s", request.family, request.config, broken) end
  return programs.make(space.family, v --[[@as table]])
end

---@param request Request
---@return Program
function main.kmeans(request)
  return require("kmeans.program")(subject(request))
end

---@param request Request
function main.check_data(request)
  require("harness.data").asked(problems.from_text(request.problem), request.settings.data)
end

---@param request Request
---@return { problem: Problem, data: string }?
function main.drawn(request)
  return require("harness.sweep")(request.settings)
end

---@param request Request
---@return Harness
function main.harness(request)
  local problem, target = subject(request)
  return require("harness.harness").make(problem, target, request.settings.data)
end

---@param request Request
---@return string[] # name, source, header
function main.export(request)
  local problem, target = subject(request)
  return require("host.export")(problem, target, request, request.settings)
end

---@param request Request
---@return Range
function main.range(request)
  local settings = request.problem and problems.settings_of(request.problem) or request.settings
  return require("host.range").from_settings(settings)
end

---@param request Request
---@return { digest: string, is_copy: boolean }
function main.layout(request)
  local digest, is_copy = require("host.range.layout").of(request)
  return { digest = digest, is_copy = is_copy }
end

---@param request Request
---@return Program
---@return { range: Range, parts: Part[] }
function main.joined(request)
  local range, joining = main.range(request), require("host.range.program")
  local parts = joining.parts(range, request.settings)
  return joining.join(parts, request.capability), { range = range, parts = parts }
end

---@param request Request
---@return string[] # name, source, header
function main.range_export(request)
  local code, covered = main.joined(request)
  local sizes = covered.range.sizes
  return require("host.export")(sizes[#sizes], target_of(request.capability), code, request.settings, covered)
end

return main

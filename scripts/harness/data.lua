-- The kinds of data that templates/harness/fill.cuh can make: those that kernels are timed on, which --data
-- names, and those that an op's `hard` names. The two lists share the words `copies` and `offset`, but not
-- their meanings, so each kind also has a name of its own in the template.
local tables = require("host.table_tools")
local words = require("host.words")

---@class RowBounds what no row of the data exceeds, short of six standard deviations
---@field length number
---@field distance number between two rows

---@class TimedKind
---@field name string as --data gives it
---@field fill string its name in the template
---@field bounds (fun(d: integer): RowBounds)? set for the lifelike kinds

local data = {}

data.HARD = {
  "normal", "uniform", "integers", "copies", "offset", "sorted", "constant",
  "scaled_columns", "opposed_columns", "scaled_rows", "extreme_rows", "special",
}

---@param mean number of an element, whose variance is 1
---@return fun(d: integer): RowBounds
local function normal_about(mean)
  return function(d)
    return { length = math.sqrt(d * (mean ^ 2 + 1)) + 6, distance = math.sqrt(2) * (math.sqrt(d) + 6) }
  end
end

---@type TimedKind[]
local LIFELIKE = {
  { name = "embeddings", fill = "lifelike_embeddings", bounds = function() return { length = 1, distance = 2 } end },
  { name = "clusters", fill = "lifelike_clusters", bounds = normal_about(0) },
  { name = "copies", fill = "lifelike_copies", bounds = normal_about(0) },
  { name = "offset", fill = "lifelike_offset", bounds = normal_about(30) },
}

---@type TimedKind[]
data.TIMED = tables.join({ { name = "normal", fill = "normal" }, { name = "uniform", fill = "uniform" } }, LIFELIKE)

---The template's kinds, in the order of their numbers.
data.FILLS = tables.join(data.HARD, tables.map(LIFELIKE, function(it) return it.fill end))

---@param name string?
---@return TimedKind?
function data.find(name)
  return data.TIMED[tables.find(tables.names(data.TIMED), name)]
end

---@param problem Problem
---@param kind TimedKind
---@return number # 0 where that is not known
local function largest_result(problem, kind)
  local largest = problem.op.largest_result
  if not (largest and kind.bounds) then return 0 end
  local size = largest(kind.bounds(problem.d or problem.n or assert(problem.m)))
  if type(size) ~= "number" then words.refuse("'largest_result' must return a number, not %s", size) end
  return size
end

---@param problem Problem
---@param kind TimedKind
---@return boolean
function data.overflows(problem, kind)
  -- A shape that could overflow an integer is refused, whatever the data.
  return largest_result(problem, kind) > (problem.output.largest or math.huge)
end

---The kind that --data asks for. It is refused if results would overflow, since infinities check nothing.
---@param problem Problem
---@param name string?
---@return TimedKind
function data.asked(problem, name)
  local kind = assert(data.find(words.choose("--data", name or "normal", tables.names(data.TIMED))))
  if data.overflows(problem, kind) then
    words.refuse("on --data %s, results of %s would overflow: they may reach %.0f, and %s ends at %.0f; use %s",
      name, problem.text, largest_result(problem, kind), problem.output.name, problem.output.largest,
      problem.op.widens and "--out-dtype fp32, or other data" or "other data")
  end
  return kind
end

---The kinds that finalists are timed on, besides the asked one.
---@param problem Problem
---@param asked TimedKind
---@return TimedKind[]
function data.others(problem, asked)
  return tables.filter(problem.op.data_dependent and LIFELIKE or {}, function(kind)
    return kind ~= asked and not data.overflows(problem, kind)
  end)
end

return data

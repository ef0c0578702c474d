-- The three routines of a search: `run`, and its two halves, `prepare` and `search`.
local dtypes = require("host.dtypes")
local problems = require("host.problem")
local tables = require("host.table_tools")

---@class Region a part of a prepared corpus
---@field name string
---@field bytes Expression

---@class Searcher
---@field regions fun(routine: Routine, v: Scoring, whole: boolean): Region[] `whole` if all of it is kept at once
---@field prepare fun(routine: Routine, v: Scoring) fills the regions
---@field search fun(routine: Routine, v: Scoring, prepared: boolean) if not `prepared`, it fills them as well

---@class Collector what takes a search's scores in place of the k best, if its problem names one (scripts/radius/)
---@field open fun(routine: Routine, v: Scoring) comes before anything is queued
---@field refine fun(routine: Routine, v: Screening) follows each screen
---@field template string has the kernels of that
---@field close fun(routine: Routine, v: Scoring)

local calls = {}

---@param routine Routine
---@param v Scoring
local function require_aligned_corpus(routine, v)
  routine:require(("b %% %d == 0"):format(v.width * v.asked.input.size), "misaligned")
end

---@param routine Routine
---@param v Scoring
local function check_search(routine, v)
  local asked = v.asked
  if not asked.collector then
    routine:require("k <= " .. asked.k, "invalid")
    routine:done("m == 0 || k == 0")
  end
  require_aligned_corpus(routine, v)
  routine:require(("a %% %d == 0 && scores %% %d == 0 && indices %% 8 == 0")
    :format(v.width * asked.input.size, asked.real.size), "misaligned")
  if asked.collector then asked.collector.open(routine, v) end
end

---@param routine Routine
---@param regions Region[]
function calls.reserve(routine, regions)
  for _, region in ipairs(regions) do
    routine:reserve(region.name, region.bytes)
  end
end

---Names the addresses at which `prepare` reserved the regions.
---@param search Routine
---@param regions Region[]
local function find(search, regions)
  search:require("prepared % 16 == 0", "misaligned")
  local address = "prepared"
  for _, region in ipairs(regions) do
    search:let(region.name, address)
    address = ("%s + round_up(%s, 256)"):format(region.name, region.bytes)
  end
end

---@param searcher Searcher
---@return fun(run: Routine, v: Scoring, add_routine: function) # a recipe's plan
function calls.plan(searcher)
  return function(run, v, add_routine)
    check_search(run, v)
    calls.reserve(run, searcher.regions(run, v, false))
    searcher.search(run, v, false)

    local arguments = problems.arguments(v.asked)
    local prepare = add_routine("prepare", tables.map(arguments, function(argument)
      return tables.find({ "b", "n", "d" }, argument.name) and argument or nil
    end))
    require_aligned_corpus(prepare, v)
    calls.reserve(prepare, searcher.regions(prepare, v, true))
    searcher.prepare(prepare, v)

    table.insert(arguments, 3, { name = "prepared", kind = "input", dtype = dtypes.byte })
    local search = add_routine("search", arguments)
    check_search(search, v)
    find(search, searcher.regions(search, v, true))
    searcher.search(search, v, true)
    for _, routine in ipairs(v.asked.collector and { run, search } or {}) do
      v.asked.collector.close(routine, v)
    end
  end
end

---Runs `body` for as few equal chunks of the queries as will do. It names their `count`, and their
---`chunk_a`, `chunk_scores` and `chunk_indices`.
---@param routine Routine
---@param v Scoring
---@param most Expression queries in a chunk
---@param body fun()
function calls.each_chunk(routine, v, most, body)
  routine:let("chunk_rows", ("ceil_div(m, ceil_div(m, %s))"):format(most))
  routine:times("chunk", "ceil_div(m, chunk_rows)", function()
    routine:let("first_query", "chunk * chunk_rows")
    routine:let("count", "min(m - first_query, chunk_rows)")
    routine:let("chunk_a", "a + first_query * " .. v.asked.d * v.asked.input.size)
    if v.asked.collector then return body() end
    routine:let("chunk_scores", "scores + first_query * k * " .. v.asked.real.size)
    routine:let("chunk_indices", "indices + first_query * k * 8")
    body()
  end)
end

return calls

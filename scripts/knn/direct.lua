-- A nearest-neighbour search with no screen: it scores every pair, a chunk of queries at a time, and
-- selects from the scores. It serves any k and any d.
local autotune = require("host.autotune")
local calls = require("knn.calls")
local cost = require("knn.cost")
local scoring = require("knn.scoring")
local unfused = require("knn.unfused")

local MOST_FILTERED = 1024

---@param routine Routine
---@param v Unfused|{ threads: integer }
local function search(routine, v)
  unfused.search(routine, v, function()
    routine:launch({ kernel = "score_pairs", threads = v.threads,
      grid = "ceil_div(ceil_div(count, $tile_m) * ceil_div(n, 4 * $team_rows), $threads / 32)",
      arguments = { "pointer chunk_a", "int count", "pointer b", "int n", "long scores_pitch", "pointer all_scores" } })
  end)
end

---Teams that take fewer rows spread a small corpus of long ones over more threads.
---@param problem Problem
---@return table[]
local function defaults(problem)
  local queries = problem.m == 1 and 1 or problem.m == 2 and 2 or problem.m <= 4 and 4 or 8
  local wide = { tile_m = math.min(queries, problem.real.size == 8 and 2 or 4), threads = 256, unroll = 1 }
  if problem.d * problem.input.size < 512 then return { wide } end
  local function narrow(tile_m, rows)
    return { tile_m = tile_m, threads = 128, unroll = 8 // rows, team_rows = rows }
  end
  return { narrow(queries, 4), narrow(queries, 2), narrow(queries, 1), narrow(math.min(queries, 2), 2), wide }
end

---@param metric Metric
---@return Family
return function(metric)
  return autotune.family({
    name = "direct",
    parameters = {
      { name = "tile_m", values = { 1, 2, 4, 8 } },
      { name = "threads", values = { 128, 256 } },
      { name = "unroll", values = { 1, 2, 4, 8 } },
      { name = "team_rows", values = { 8, 4, 2, 1 } },
    },
    derive = function(v)
      scoring.derive(v, metric, 1)
      unfused.derive(v, require(v.asked.k <= MOST_FILTERED and "select.filter" or "select.radix"))
    end,
    constraints = {
      { name = "a thread's sums fit in its registers",
        holds = function(v) return v.tile_m * v.team_rows <= 16 * v.tile_queries end },
      { name = "a thread has at most 16 loads of rows in flight",
        holds = function(v) return v.unroll * v.team_rows <= 16 end },
    },
    defaults = defaults,
    cost = cost.direct,
    template = "knn/direct.cuh",
    plan = calls.plan({ regions = function() return {} end, prepare = function() end, search = search }),
    method = function(v)
      return (v.is_integer and "integer sums" or v.asked.real.name .. " FMA") .. " + select"
    end,
  })
end

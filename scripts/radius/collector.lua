-- The steps of a radius search that differ from kNN's (docs/radius.md): what follows a screen or a matrix of
-- scores, and what turns the pool of pairs into the results.
local screening = require("knn.screening")
local tables = require("host.table_tools")

local THREADS = 256
local MOST_PARTS = 4096 -- that compaction cuts a few lines of scores into
local MOST_PAIRS = 1 << 40 -- more than any device holds, and few enough that their bytes cannot overflow
local MOST_LINES = 1 << 26 -- in a chunk of scores
local MANY_QUERIES = 1024 -- enough to fill the GPU with refining blocks

---@class Collecting: Screening, Unfused
---@field pair_bytes integer
---@field most_parts integer
---@field is_baseline boolean its scores come from cuBLAS, and not from templates/knn/

---@class RadiusCollector: Collector
local collector = { template = "radius/fallback.cuh" }

---@param v Collecting
---@return string[] # what a kernel makes its Collector from, once a chunk and a slice are named
local function arguments(v)
  return tables.join({ "real radius", "pointer offsets", "pointer pool", "long pool_size", "pointer claimed",
    "int first_query", "int first_row", "long exclude_self ? self_row + first_query - first_row : -count" },
    screening.allow_argument(v))
end

---@param routine Routine
---@param lines Expression the most that are compacted at once
local function reserve_tallies(routine, lines)
  routine:reserve("tallies", ("($most_parts + 2 * %s) * 4"):format(lines))
end

---Takes the place of a method of selection, after scores have been written for every pair.
local COMPACTION = {
  template = "radius/matrix.cuh",
  reserve = function(routine) reserve_tallies(routine, ("min(m, %d)"):format(MOST_LINES)) end,
  plan = function(routine, v, matrix)
    routine:let("first_row", 0)
    for _, kernel in ipairs({ "count_pairs", "collect_pairs" }) do
      routine:launch({ kernel = kernel, threads = THREADS,
        grid = ("min(ceil_div(count * ceil_div(n, 1024), %d), 4 * sm_count)"):format(THREADS // 32),
        arguments = tables.join({ "pointer " .. matrix.address, "long " .. matrix.pitch, "int count", "int n",
          "pointer tallies" }, arguments(v)) })
    end
  end,
}

---Completes the values that kNN's own recipe has derived.
---@param v Collecting
function collector.derive(v)
  v.pair_bytes, v.most_parts = 8 + 2 * v.asked.real.size, MOST_PARTS
  v.is_baseline = not v.chains
  if v.selector then v.selector = COMPACTION end
  if v.refine_threads then v.listed = math.max(512, math.min(8 * v.refine_threads, 2048)) end
end

---@param routine Routine
function collector.open(routine)
  routine:require(("capacity >= 0 && self_row >= -%d && self_row <= %d"):format(MOST_PAIRS, MOST_PAIRS), "invalid")
  routine:require("offsets % 8 == 0", "misaligned")
  routine:size("pool_size", ("max(0, min(min(capacity, m * n), %d))"):format(MOST_PAIRS))
  routine:reserve("claimed", 8)
  routine:reserve("pool", "pool_size * $pair_bytes")
  routine:clear("offsets", "(m + 1) * 8")
  routine:done("m == 0 || n == 0")
  routine:clear("claimed", 8)
end

---@param routine Routine
---@param v Collecting
function collector.refine(routine, v)
  local overlap = v.target.has.dependent_launch
  local search = { "pointer chunk_a", "pointer slice_b", "int rows", "pointer frame", "pointer overflow" }
  reserve_tallies(routine, "most_queries")
  -- The fallback's pass over a slice costs about what scoring a thirty-second of it does. With few queries it pays
  -- sooner, since it uses the whole GPU.
  routine:let("budget", ("rows / (count < %d ? 256 : 32) + 128 * $bundle + 4 * slots"):format(MANY_QUERIES))
  routine:launch({ kernel = "refine", grid = "count", threads = v.refine_threads, overlap = overlap,
    arguments = tables.join(search, { "pointer facts", "pointer records", "int groups", "int slots", "int budget" },
      arguments(v)) })
  routine:launch({ kernel = "fallback", grid = "2 * sm_count", threads = THREADS, overlap = overlap,
    arguments = tables.join(search, { "pointer estimates", "long estimates_pitch", "pointer queries", "pointer scratch",
      "long scratch_bytes", "pointer tallies" }, arguments(v)) })
end

---@param routine Routine
function collector.close(routine)
  routine:launch({ kernel = "sum_counts", grid = 1, threads = "min(round_up(ceil_div(m, 8), 32), 1024)",
    arguments = { "pointer offsets", "int m" } })
  routine:launch({ kernel = "place_pairs", grid = ("min(ceil_div(pool_size, %d), 8 * sm_count)"):format(THREADS),
    threads = THREADS, arguments = { "pointer pool", "long pool_size", "pointer offsets", "int m", "pointer scores",
      "pointer indices" } })
end

return collector

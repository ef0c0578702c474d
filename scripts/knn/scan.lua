-- A nearest-neighbour search for few queries, which reads the corpus once and makes no copy of it.
local autotune = require("host.autotune")
local cost = require("knn.cost")
local scoring = require("knn.scoring")
local screening = require("knn.screening")
local stages = require("knn.stages")
local tables = require("host.table_tools")

local MOST_QUERIES = 64 -- with more, packing the corpus pays
local MOST_SMS = 256 -- that a workspace allows for
local FEWEST_SLOTS, MOST_SLOTS = 4, 1024
local KEPT_BYTES = 128 << 20 -- of estimates

---@class Scan: Screening
---@field threads integer
---@field warps integer
---@field least_blocks integer
---@field most_kept integer the most queries whose estimates are all kept

---Enough blocks to fill `sms` SMs, while each warp has a slot, and enough groups for k.
---@param rows Expression
---@param sms Expression
---@return Expression
local function groups_of(rows, sms)
  return ("16 * max(min(%s / (16 * $warps), $waves * $blocks * %s), max(ceil_div(%s, %d), $least_blocks))")
    :format(rows, sms, rows, 16 * MOST_SLOTS)
end

---@type Screen
local screen = {
  most_groups = function() return groups_of("min(n, $slice_rows)", MOST_SMS) end,
  reserve = function(routine)
    routine:reserve("kept", ("min(min(m, $most_kept) * min(n, $slice_rows) * 4, %d)"):format(KEPT_BYTES))
  end,
  divide = function(routine)
    routine:let("groups", groups_of("rows", ("min(sm_count, %d)"):format(MOST_SMS)))
    routine:let("slots", "max(1, ceil_div(rows, groups))")
  end,
  ---@param v Scan
  launch = function(routine, v)
    routine:let("estimates", ("count <= $most_kept && count * rows * 4 <= %d ? kept : 0"):format(KEPT_BYTES))
    routine:let("estimates_pitch", "rows")
    routine:launch({ kernel = "scan", grid = "groups / 16", grid_y = "ceil_div(count, $tile_m)", threads = v.threads,
      overlap = v.target.has.dependent_launch,
      arguments = tables.join({ "pointer queries", "int count", "pointer slice_b", "int rows", "int groups",
        "int slots", "pointer frame", "pointer records", "pointer estimates" }, screening.allow_argument(v)) })
  end,
}

---@type Constraint[]
local constraints = {
  { name = "a thread's loads and sums fit in its registers",
    holds = function(v)
      return v.tile_d * v.asked.input.size // 8 + v.tile_m + 32 <= math.min(224, 65536 // (v.threads * v.blocks))
    end },
  { name = "an SM has from 256 to 1024 threads",
    holds = function(v) return v.threads * v.blocks >= 256 and v.threads * v.blocks <= 1024 end },
  { name = "whole rows are prefetched only from sm_90 on, if they are aligned and fit in L2",
    holds = function(v)
      local bytes = v.asked.d * v.asked.input.size
      return v.prefetch == 0
        or v.target.has.bulk_prefetch and bytes % 16 == 0 and bytes * v.threads * v.blocks <= 600 << 10
    end },
  screening.pool_fits,
  screening.bins_fit,
  screening.batch_fits,
}

---@param metric Metric
---@param for_integers boolean
---@return Family
return function(metric, for_integers)
  return autotune.family({
    name = "scan",
    supports = function(problem, target)
      return problem.m <= MOST_QUERIES and problem.math ~= "ieee" and screening.suits(problem, FEWEST_SLOTS)
        and (target.has.mma_k16 or not for_integers)
    end,
    parameters = tables.join({
      { name = "tile_m", values = { 8, 16, 32 } },
      { name = "tile_d", values = for_integers and { 64, 128, 256, 512 } or { 32, 64, 128, 256 } },
      { name = "threads", values = { 128, 256 } },
      { name = "blocks", values = { 2, 3, 4, 6 } },
      { name = "waves", values = { 1, 2 } },
      { name = "prefetch", values = { 0, 1 } },
    }, screening.parameters),
    ---@param v Scan
    derive = function(v)
      scoring.derive(v, metric, 32, true)
      v.dense, v.nearest, v.queries_in_place = false, false, false
      screening.derive(v, true)
      v.most_kept = screening.most_kept(v.asked)
      v.warps, v.least_blocks = v.threads // 32, autotune.ceil_div(v.asked.k, 2)
      v.packs_corpus, v.query_pitch, v.slice_rows = false, v.problem.d, 1 << 24
      v.bundle, v.line, v.adds_vectors = 1, 1, false
    end,
    constraints = constraints,
    defaults = function(problem)
      local tile_m = problem.m <= 8 and 8 or problem.m <= 16 and 16 or 32
      local own = { tile_m = tile_m, tile_d = 512 // problem.input.size, threads = 256, blocks = 2, waves = 1,
        prefetch = 0 }
      local first = tables.merge(own, screening.defaults(problem))
      return { first, tables.merge(first, { threads = 128, blocks = 4 }) } -- the second spreads a small corpus wider
    end,
    cost = cost.scan,
    template = "knn/scan.cuh",
    plan = stages.plan(screen),
    method = "one-read tensor-core screen + exact refine",
  })
end

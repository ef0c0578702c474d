-- The values and launches of templates/knn/sddmm.cuh, which scores a dense screen's shortlists ahead of refining.
local scoring = require("knn.scoring")

local THREADS = 512
local MOST_STAGED, MOST_LOADS = 64, 8
local HEAD_BYTES = 8 -- of a query's shortlist
local LEAST_BATCH = 64 -- queries that a block should take, to pay for staging its rows
local WAVES = 3 -- of blocks, that few queries are spread over

---@class Sddmm: Screening
---@field staged_rows integer
---@field sddmm_threads integer
---@field sddmm_unroll integer

local sddmm = { THREADS = THREADS, LEAST_BATCH = LEAST_BATCH, WAVES = WAVES }

---@param problem Problem
---@param target Target
---@return integer # the rows that a block holds in shared memory
function sddmm.staged_rows(problem, target)
  return math.min(MOST_STAGED, target.shared_limit // (problem.d * problem.input.size))
end

---@param v Sddmm
function sddmm.derive(v)
  v.staged_rows, v.sddmm_threads = sddmm.staged_rows(v.asked, v.target), THREADS
  v.sddmm_unroll = scoring.loads_in_flight(v, MOST_LOADS)
end

---@param v Screening
---@param bytes integer
---@return Expression # the queries whose shortlists fit in so many bytes
function sddmm.most_queries(v, bytes)
  return ("%d / (rows * %d + %d)"):format(bytes, v.asked.real.size, HEAD_BYTES)
end

---@param routine Routine
---@param v Sddmm
function sddmm.launch(routine, v)
  local overlap = v.target.has.dependent_launch
  routine:launch({ kernel = "shortlist", grid = "count", threads = v.refine_threads, shared = v.search_shared,
    overlap = overlap,
    arguments = { "pointer records", "int rows", "int groups", "int k", "int budget", "pointer scratch" } })
  routine:let("stagings", "ceil_div(rows, $staged_rows)")
  routine:let("batches", ("max(ceil_div(count, %d), min(count / %d, %d * sm_count / max(stagings, 1)))")
    :format(THREADS, LEAST_BATCH, WAVES))
  routine:launch({ kernel = "score_shortlists", grid = "stagings", grid_y = "batches", threads = THREADS,
    shared = v.staged_rows * v.asked.d * v.asked.input.size, overlap = overlap,
    arguments = { "pointer chunk_a", "int count", "int ceil_div(count, batches)", "pointer slice_b", "int rows",
      "pointer records", "int groups", "pointer scratch" } })
end

return sddmm

-- The true scores of a sample of the rows, for a checker of searches. Where they cost much to work out, they are kept.
local tables = require("host.table_tools")

local OPERATIONS_CHECKED = 8e9 -- keeps the fp64 reference to a fraction of a second
local MOST_KEPT, MOST_READ = 1 << 22, 1 << 28
local EXPECTED_BYTES = 24

local sampled = {}

---Runs a kernel over the sample, on the whole GPU.
---@param routine Routine
---@param kernel string
---@param v table
---@param ... string its arguments after `stride` and `expected`
function sampled.launch(routine, kernel, v, ...)
  routine:launch({ kernel = kernel, grid = "8 * sm_count", threads = 256,
    arguments = v.passed("long stride", "pointer expected", ...) })
end

---Names the sample's `stride`, the count of pairs that are `scored`, and where they are `expected`.
---@param reference Routine works them out, if `v.keeps_scores`
---@param readers Routine[]
---@param v table
function sampled.plan(reference, readers, v)
  local problem = v.problem
  local each = problem.op.operations(problem) / (1.0 * problem.m * problem.n)
  v.most_scores = v.keeps_scores and math.floor(math.min(MOST_KEPT, OPERATIONS_CHECKED / each)) or MOST_READ
  for _, routine in ipairs(tables.join({ reference }, readers)) do
    routine:size("stride", "ceil_div(m, max(1, $most_scores / n))")
    routine:size("scored", "ceil_div(m, stride) * n")
    routine:reserve("expected", v.keeps_scores and "scored * " .. EXPECTED_BYTES or 0)
  end
  if v.keeps_scores then sampled.launch(reference, "compute_scores", v) end
end

return sampled

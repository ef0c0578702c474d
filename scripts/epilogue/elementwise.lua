-- What the epilogues that store a result for each accumulator have in common: the arguments of
-- templates/epilogue/elementwise.cuh, and the flags and the launch of the fix-up pass.
local expression = require("epilogue.expression")
local tables = require("host.table_tools")

local PATCH, FIXUP_THREADS = 32, 256

local elementwise = {}

---The declarations of an epilogue that only stores. Others change what they must.
---@param v Product
function elementwise.declare(v)
  v.result = v.splits > 1 and v.problem.real or v.problem.output
  v.has_vectors, v.addends, v.needs_promotion, v.longest_chain = false, false, false, false
  v.span, v.band_registers, v.precedes_gather = 1, 0, false
  expression.declare(v)
  v.prefetches = v.expression and v.expression.has_matrix and v.splits == 1
end

---@param v Product
---@param flagged boolean whether a fix-up pass follows
---@param own KernelArgument[] the fields of the epilogue's struct
---@return KernelArgument[]
function elementwise.arguments(v, flagged, own)
  return tables.join(
    v.splits == 1 and expression.arguments(v.problem) or {},
    v.has_vectors and {
      { "const Real *", "row_vector", v.resident == "none" and "pointer x_norms" or "pointer 0" },
      { "const Real *", "column_vector", "pointer y_norms" },
    } or {},
    v.emulated and {
      { "const float *", "x_scales", "pointer x_scales" }, { "const float *", "y_scales", "pointer y_scales" },
    } or {},
    flagged and { { "unsigned char *", "flags", "pointer flags" } } or {},
    own)
end

---@param run Routine
---@return string # the name of the flags, of which there is one for each patch of the result
function elementwise.reserve_flags(run)
  run:size("patches", ("ceil_div(m, %d) * ceil_div(n, %d)"):format(PATCH, PATCH))
  run:size("flags_bytes", "round_up(patches, 16)")
  run:reserve("flags", "flags_bytes")
  return "flags"
end

---@param run Routine
---@param v Product
---@param arguments string[]
function elementwise.fix_up(run, v, arguments)
  -- The number is odd, or with a round m one row of flagged patches would be dealt to a few of the blocks.
  run:launch({ kernel = "fix_up", grid = "min(patches, 4 * sm_count - 1)", threads = FIXUP_THREADS,
    overlap = v.target.has.dependent_launch, arguments = expression.passed(v.problem, arguments) })
end

return elementwise

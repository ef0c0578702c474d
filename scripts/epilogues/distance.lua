-- The epilogue that turns sums into distances, and mends those that cancelled.
local operands = require("operands")

local PATCH = 32

-- The relative error that a squared distance may have before it is rounded to the result's type.
local TOLERANCE = { fp16 = 2.8e-3, bf16 = 2.2e-2, fp32 = 9.5e-5, fp64 = 1.9e-11 }

---The share of a row's squared norm from which a squared distance s can be trusted. Its error is at
---most c (|x|^2 + |y|^2), and |y|^2 <= 1.25 |x|^2 + 5 s, so at most c (2.25 |x|^2 + 5 s).
---@param problem Problem
---@param summing_error number
---@return number
local function trusted_share(problem, summing_error)
  local c = summing_error + 4 * 2.0 ^ -problem.real.fraction_bits -- the norms, and the last two additions
  return 2.5 * c / (TOLERANCE[problem.output.name] - 5 * c)
end

---@param squared boolean
---@return Epilogue
return function(squared)
  return {
    template = "epilogue/distance.cuh",
    needs_norms = true,
    squared = squared,
    derive = function(v, summing_error) v.trust = trusted_share(v.problem, summing_error) end,
    plan = function(run, v, tile, product)
      local overlap = v.target.capability >= 90
      run:size("patches", ("ceil_div(m, %d) * ceil_div(n, %d)"):format(PATCH, PATCH))
      run:size("doubts_bytes", "round_up(patches, 16)")
      run:reserve("doubts", "doubts_bytes")
      operands.prepare(run, v, tile, "doubts")
      product(overlap, v.resident == "none" and "pointer x_norms" or "pointer 0", "pointer y_norms", "pointer doubts")
      run:launch({ kernel = "mend", grid = "min(patches, 4 * sm_count)", threads = 256, overlap = overlap,
        arguments = { "pointer a", "pointer b", "pointer out", "int m", "int n", "pointer y_norms", "pointer doubts" } })
    end,
  }
end

-- The epilogue that turns products into distances. Those that cancelled are recomputed by a fix-up pass.
local elementwise = require("epilogue.elementwise")
local expression = require("epilogue.expression")
local layout = require("gemm.rows_layout")
local operands = require("gemm.operands")

-- The relative error that a squared distance may have before it is rounded to the result's type.
local TOLERANCE = { fp16 = 2.8e-3, bf16 = 2.2e-2, fp32 = 9.5e-5, fp64 = 1.9e-11 }

---@class Distance: Product
---@field metric "euclid"|"cosine"
---@field takes_root boolean the result is the root of the squared distance
---@field trust number the share of a row's squared norm from which a squared distance is within its tolerance
---@field centred_trust number the same, in a call that subtracts a centre
---@field most_lost number the share of a centred row's length that its rounding errors may come to
---@field pair_sweep RowSweep how the fix-up pass reads the two rows of a pair

---The error of a squared distance s is at most c (|x|^2 + |y|^2), and |y|^2 <= 1.25 |x|^2 + 5 s, so it is
---at most c (2.25 |x|^2 + 5 s). Centred rows that are off by e of their lengths add e (0.81 |x|^2 + 7.01 s);
---docs/operations.md derives that.
---@param v Distance
---@param summing_error number
local function derive_trust(v, summing_error)
  local ulp = 2.0 ^ -v.problem.real.fraction_bits
  local c = summing_error + 4 * ulp -- the norms, and the last two additions
  local room = TOLERANCE[v.problem.output.name] - 5 * c
  v.trust = 2.5 * c / room
  v.most_lost = v.problem.input.size == 2 and room / 11 or 0
  local e = v.most_lost + ulp / 2 -- the subtraction itself is in the accumulator's type
  v.centred_trust = (2.5 * c + 0.9 * e) / (room - 7.1 * e)
end

---@param run Routine
---@param v Distance
---@param tile integer[]
---@param product fun(overlap: boolean)
local function plan(run, v, tile, product)
  expression.check(run, v.problem)
  product(layout.prepare(run, v, tile, elementwise.reserve_flags(run)))
  elementwise.fix_up(run, v, { "pointer a", "pointer b", "pointer out", "int m", "int n", "pointer y_norms",
    "pointer flags", v.pack.centres and "pointer centre" or nil })
end

---@param metric "euclid"|"cosine"
---@param squared boolean?
---@return Epilogue
return function(metric, squared)
  local additive = metric == "euclid" -- a squared distance is the two norms, less twice the product
  return {
    template = "epilogue/distance.cuh",
    layout = layout,
    values = {},
    consumers = additive and 3 or 2,
    ---@param v Distance
    declare = function(v)
      elementwise.declare(v)
      v.metric, v.takes_root = metric, additive and not squared
      v.wants_centre, v.precedes_gather = additive, additive
      local width = operands.vector_width(v.problem.d, v.problem.input)
      v.pair_sweep = operands.row_sweep(v.problem.d // width, 2, width * v.problem.input.size == 16 and 4 or 6)
      v.has_vectors, v.needs_promotion = true, v.problem.output.name == "fp32"
      -- The tensor cores must then give twice the product, and only resident rows can be doubled for nothing.
      v.addends = additive and v.resident ~= "none" and "addends"
    end,
    derive = derive_trust,
    arguments = function(v)
      return elementwise.arguments(v, true, additive and { { "const Centre *", "centre", "pointer centre" } } or {})
    end,
    plan = plan,
  }
end

-- The epilogue that stores the products: as they are, or as alpha times them plus beta times the old
-- result, as in BLAS. It is linear, so it allows split-K, and then runs in the kernel that adds the splits.
local elementwise = require("epilogue.elementwise")
local expression = require("epilogue.expression")
local mainloops = require("gemm.mainloops")
local tables = require("host.table_tools")

local MOST_PARTIAL_SUMS = 1 << 24 -- a result so large fills the GPU without being split

---@class Scale: Product
---@field blends boolean the call has alpha and beta
---@field defers boolean the fix-up pass adds to what was stored, so those results wait for it to apply --epilogue

---@param run Routine
---@param v Scale
---@param splits Expression
---@param overlap boolean
local function reduce_splits(run, v, splits, overlap)
  local arguments = tables.join({ v.splits > 1 and "pointer partial_sums" or "pointer 0", "int " .. splits,
    "pointer $out", "long $out_pitch", "int $out_rows", "int $out_columns" },
    v.blends and { "real alpha", "real beta" } or {}, v.defers and { "pointer x_scales", "pointer y_scales" } or {})
  run:launch({ kernel = "reduce_splits", grid = "ceil_div(m * n, 256)", threads = 256, overlap = overlap,
    arguments = expression.passed(v.problem, arguments) })
end

---@param run Routine
---@param v Scale
---@param tile integer[]
---@param product fun(overlap: boolean)
local function plan(run, v, tile, product)
  local split = v.splits > 1
  expression.check(run, v.problem)
  if split then
    run:size("most_sums", ("max(m * n, min(m * n * $splits, %d))"):format(MOST_PARTIAL_SUMS))
    run:reserve("partial_sums", "most_sums * " .. v.problem.real.size)
  end
  local overlap = v.epilogue.layout.prepare(run, v, tile, v.emulated and elementwise.reserve_flags(run) or nil)
  if v.dynamic_d then
    run:when("d == 0", function() reduce_splits(run, v, 0, false) end)
    run:done("d == 0")
  end
  if split then run:let("k_splits", "min(most_sums / (m * n), ceil_div(d, $tile_d))") end
  product(overlap)
  if split then reduce_splits(run, v, "k_splits", v.target.has.dependent_launch) end
  if v.emulated then
    elementwise.fix_up(run, v, { "pointer $x", "pointer $y", "long $x_step", "long $y_step", "int d",
      "pointer x_scales", "pointer y_scales", "pointer $out", "long $out_pitch", "int $rows", "int $columns",
      "pointer flags", v.blends and "real alpha" or nil })
  end
end

---@type KernelArgument[]
local BLEND = {
  { "const Output *", "source", "pointer c" }, { "long long ", "source_pitch", "long ldc" },
  { "Real ", "alpha", "real alpha" }, { "Real ", "beta", "real beta" },
}

---@param blas boolean
---@return Epilogue
return function(blas)
  return {
    template = "epilogue/scale.cuh",
    layout = blas and require("gemm.blas_layout") or require("gemm.rows_layout"),
    -- Only rows of a constant length can stay in registers.
    values = { splits = mainloops.SPLITS, resident = blas and { "none" } or nil, waves = blas and { 1 } or nil },
    consumers = 2,
    ---@param v Scale
    declare = function(v)
      elementwise.declare(v)
      v.blends, v.longest_chain = blas, 8192
      v.defers = blas and v.emulated == true and v.expression ~= false
    end,
    arguments = function(v) return elementwise.arguments(v, v.emulated, blas and v.splits == 1 and BLEND or {}) end,
    plan = plan,
  }
end

-- Tensor cores a warp at a time, fed by asynchronous copies: sm_80 on, and the only ones for fp64.
local autotune = require("host.autotune")
local candidates = require("gemm.candidates")
local cost = require("gemm.cost")
local mainloops = require("gemm.mainloops")
local operands = require("gemm.operands")
local tables = require("host.table_tools")

---@class Mma: Product
---@field warp_m integer the rows of a warp
---@field warp_n integer
---@field step integer the terms of one instruction

---@param v Mma
---@param epilogue Epilogue
local function derive(v, epilogue)
  operands.derive(v, epilogue, { aligned = true, tensor = true })
  local double = v.element.size == 8
  v.realigns = double
  v.warp_n = v.tile_m * v.tile_n * 32 // (v.threads * v.warp_m)
  v.shared = v.stages * (v.tile_m + v.tile_n) * v.tile_d * v.element.size * v.parts
  local step_bytes = (v.warp_m + v.warp_n) * v.step * v.element.size * v.parts -- two steps are held at once
  v.registers = (v.warp_m * v.warp_n * v.problem.real.size + 2 * step_bytes) // 128 + 30
  v.blocks = math.max(1, math.min(65536 // (v.threads * v.registers), v.target.shared_limit // (v.shared + 1024), 4))
  mainloops.derive_error(v, not double and 16 or nil)
end

---@type Constraint[]
local constraints = {
  { name = "an instruction takes 16 terms, or in fp64 4, or from sm_90 on 8",
    holds = function(v)
      if v.element.size < 8 then return v.step == v.element.mma_depth end
      return v.step == 4 or v.step == 8 and v.target.has.mma_fp64_k8
    end },
  { name = "a warp has 16, 32 or 64 columns",
    holds = function(v) return v.warp_n == 16 or v.warp_n == 32 or v.warp_n == 64 end },
  { name = "a tile is made of whole warps",
    holds = function(v) return v.tile_m >= v.warp_m and v.tile_n >= v.warp_n end },
  { name = "a k-tile's rows are 64 to 256 bytes",
    holds = function(v) return v.tile_d * v.element.size >= 64 and v.tile_d * v.element.size <= 256 end },
  { name = "a warp's accumulators fit in its registers",
    holds = function(v) return v.registers <= math.min(255, 65536 // v.threads) end },
  mainloops.FITS_SHARED,
  mainloops.SPLITS_PAY,
}

---@param problem Problem
---@return table[]
local function defaults(problem)
  local large = { tile_m = 128, tile_n = 256, tile_d = 32, threads = 256, stages = 4, warp_m = 64, step = 16,
    order = 8 }
  if problem.precision == "fp64" then
    large = tables.merge(large, { tile_m = 64, tile_n = 128, tile_d = 16, threads = 128, stages = 3, step = 4 })
  elseif problem.precision == "fp32" then
    large = tables.merge(large, { tile_n = 128, stages = 3, warp_m = 32 })
  end
  local small = tables.merge(large, { tile_m = 16, tile_n = 64, tile_d = 2 * large.tile_d, threads = 128,
    warp_m = 16 })
  return { mainloops.with_splits(problem.m <= 32 and small or large, problem, 2), large }
end

---@param epilogue Epilogue
---@return Family
return function(epilogue)
  return autotune.family({
    name = "mma",
    supports = function(problem, target) return target.has.mma_k16 and problem.math ~= "ieee" end,
    parameters = mainloops.parameters(epilogue, {
      { name = "tile_m", values = { 16, 32, 64, 128, 256 } },
      { name = "tile_n", values = { 32, 64, 128, 256 } },
      { name = "tile_d", values = { 8, 16, 32, 64, 128 } },
      { name = "threads", values = { 128, 256, 512 } },
      { name = "stages", values = { 2, 3, 4 } },
      { name = "warp_m", values = { 16, 32, 64 } },
      { name = "step", values = { 4, 8, 16 } },
      { name = "order", values = { 8, 16 } },
    }),
    derive = function(v) derive(v, epilogue) end,
    constraints = constraints,
    defaults = defaults,
    candidates = function(problem, _, machine) return candidates.mma(epilogue, problem, machine) end,
    cost = cost.of_family(epilogue, cost.mma, { aligned = true, tensor = true }),
    template = "gemm/mma.cuh",
    plan = mainloops.plan_grid,
    method = mainloops.tensor_method,
  })
end

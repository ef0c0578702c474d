-- Register tiles and fused multiply-adds: any GPU, any precision.
local autotune = require("host.autotune")
local candidates = require("gemm.candidates")
local cost = require("gemm.cost")
local mainloops = require("gemm.mainloops")
local operands = require("gemm.operands")
local tables = require("host.table_tools")

---@class Fma: Product
---@field thread_m integer the rows of a thread
---@field thread_n integer
---@field ahead integer k-tiles that L2 is prefetched by
---@field unroll integer

---@param v Fma
---@param epilogue Epilogue
local function derive(v, epilogue)
  local problem = v.problem
  operands.derive(v, epilogue, { aligned = not problem.op.fixed }) -- a constant d tells how rows are aligned
  v.thread_n = v.tile_m * v.tile_n // (v.threads * v.thread_m)
  v.unroll, v.totals_in_memory = math.min(v.tile_d, 16), true
  v.shared = v.stages * v.tile_d * ((v.tile_m + v.tile_n) * problem.real.size + 32)
  local width = problem.real.size // 4
  local fetched = (v.tile_m + v.tile_n) * v.tile_d * problem.input.size // (4 * v.threads)
  v.registers = (v.thread_m * v.thread_n + v.thread_m + v.thread_n) * width + fetched + 24
  v.blocks = math.max(1, math.min(65536 // (v.threads * (v.registers + 8)), 1024 // v.threads, 4))
  mainloops.derive_error(v)
end

---@type Constraint[]
local constraints = {
  { name = "a thread has 4, 8 or 16 columns",
    holds = function(v) return v.thread_n == 4 or v.thread_n == 8 or v.thread_n == 16 end },
  { name = "a tile is made of whole warps of 4 x 8 threads",
    holds = function(v) return v.tile_m % (4 * v.thread_m) == 0 and v.tile_n % (8 * v.thread_n) == 0 end },
  { name = "a thread's accumulators and loads fit in its registers",
    holds = function(v) return v.registers <= math.min(224, 65536 // v.threads) end },
  mainloops.FITS_SHARED,
  mainloops.SPLITS_PAY,
}

---@param epilogue Epilogue
---@return Family
return function(epilogue)
  return autotune.family({
    name = "fma",
    parameters = mainloops.parameters(epilogue, {
      { name = "tile_m", values = { 16, 32, 64, 128, 256 } },
      { name = "tile_n", values = { 32, 64, 128, 256 } },
      { name = "tile_d", values = { 8, 16, 32 } },
      { name = "threads", values = { 64, 128, 256, 512 } },
      { name = "stages", values = { 1, 2 } },
      { name = "thread_m", values = { 4, 8, 16 } },
      { name = "order", values = { 1, 8 } },
      { name = "ahead", values = { 0, 2 } },
    }),
    derive = function(v) derive(v, epilogue) end,
    constraints = constraints,
    defaults = function(problem)
      local tile_n = problem.real.size == 8 and 64 or 128
      local large = { tile_m = 128, tile_n = tile_n, tile_d = 8, threads = 256, stages = 2, thread_m = 8, order = 8 }
      local small = tables.merge(large, { tile_m = 16, tile_n = 128, tile_d = 32, threads = 128, thread_m = 4 })
      local tall = tables.merge(large, { tile_m = 64, tile_d = 16, threads = 64, stages = 1, thread_m = 16 })
      local first = problem.m <= 32 and small or problem.precision == "fp32" and tall or large
      return { mainloops.with_splits(first, problem, 4), large }
    end,
    candidates = function(problem, _, machine) return candidates.fma(epilogue, problem, machine) end,
    cost = cost.of_family(epilogue, cost.fma, { aligned = epilogue.layout == require("gemm.blas_layout") }),
    template = "gemm/fma.cuh",
    plan = mainloops.plan_grid,
    method = function(v) return v.problem.real.name .. " FMA" end,
  })
end

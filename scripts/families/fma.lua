-- Register tiles and fused multiply-adds: any GPU, any precision.
local autotune = require("autotune")
local operands = require("operands")
local words = require("words")

---@param v table
---@param epilogue Epilogue
local function derive(v, epilogue)
  local problem = v.problem
  v.epilogue, v.resident = epilogue, "none"
  operands.derive(v, false)
  v.thread_n = v.tile_m * v.tile_n // (v.threads * v.thread_m)
  v.unroll = math.min(v.tile_d, 16)
  v.shared = v.stages * v.tile_d * ((v.tile_m + v.tile_n) * problem.real.size + 32)
  local width = problem.real.size // 4
  local fetched = (v.tile_m + v.tile_n) * v.tile_d * problem.input.size // (4 * v.threads)
  v.registers = (v.thread_m * v.thread_n + v.thread_m + v.thread_n) * width + fetched + 24
  v.blocks = math.max(1, math.min(65536 // (v.threads * (v.registers + 8)), 1024 // v.threads, 4))
  v.chain = problem.d > 2048 and 1024 or 2048
  -- Roundings to nearest add up like a random walk; this is some eight standard deviations.
  local summing_error = 2.0 ^ -problem.real.fraction_bits * math.sqrt(math.min(problem.d, v.chain))
  if epilogue.derive then epilogue.derive(v, summing_error) end
end

---@type Constraint[]
local constraints = {
  { name = "a thread has 4, 8 or 16 columns",
    holds = function(v) return v.thread_n == 4 or v.thread_n == 8 or v.thread_n == 16 end },
  { name = "a tile is made of whole warps of 4 x 8 threads",
    holds = function(v) return v.tile_m % (4 * v.thread_m) == 0 and v.tile_n % (8 * v.thread_n) == 0 end },
  { name = "a thread's sums and loads fit in its registers",
    holds = function(v) return v.registers <= math.min(224, 65536 // v.threads) end },
  { name = "the stages fit in shared memory", holds = function(v) return v.shared <= v.target.shared_limit end },
}

---@param run Routine
---@param v table
local function plan(run, v)
  v.epilogue.plan(run, v, { v.tile_m, v.tile_n }, function(overlap, ...)
    local operand_arguments = { "pointer $x", "pointer $y", "int $rows", "int $columns" }
    run:launch({ kernel = "product", grid = "ceil_div($rows, $tile_m) * ceil_div($columns, $tile_n)",
      threads = v.threads, shared = v.shared, overlap = overlap,
      arguments = words.join(operand_arguments, v.epilogue.reduces and {} or { "pointer out" }, { ... }) })
  end)
end

---@param epilogue Epilogue
---@return Family
return function(epilogue)
  return autotune.family({
    name = "fma",
    parameters = {
      { name = "tile_m", values = { 32, 64, 128, 256 } },
      { name = "tile_n", values = { 32, 64, 128, 256 } },
      { name = "tile_d", values = { 8, 16, 32 } },
      { name = "threads", values = { 64, 128, 256, 512 } },
      { name = "stages", values = { 1, 2 } },
      { name = "thread_m", values = { 4, 8, 16 } },
      { name = "order", values = { 1, 8 } },
    },
    derive = function(v) derive(v, epilogue) end,
    constraints = constraints,
    defaults = function(problem)
      local tile_n = problem.real.size == 8 and 64 or 128
      return { { tile_m = 128, tile_n = tile_n, tile_d = 8, threads = 256, stages = 2, thread_m = 8, order = 8 } }
    end,
    template = "mainloop/fma.cuh",
    plan = plan,
    method = function(v) return v.problem.real.name .. " FMA" end,
  })
end

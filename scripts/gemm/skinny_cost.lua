-- The skinny family's candidates, and the microseconds that each takes. Both need a few derived values,
-- which the family provides for much less than the price of a whole `derive`.
local cost = require("gemm.cost")
local machines = require("host.machine")

local ceil, max, min, ROUND_TRIP = math.ceil, math.max, math.min, machines.ROUND_TRIP

-- Bytes a cycle into one SM, from its own L1 or shared memory.
local L1_BYTES = 50
-- Microseconds: for one of a warp's instructions, and for each kind of reduction.
local INSTRUCTION, BLOCK_BARRIER, CLUSTER_BARRIER = 0.002, 0.3, 0.8
-- The warps on each SM that splitting the sums aims for.
local FILLS = { 16, 6 }
-- Short straddling rows slow the tiled families more than their costs say, so this one's is lowered to match.
local STRADDLING_SHARE = 0.7

---@alias Sizer fun(c: table, problem: Problem, target: Target): Skinny the values that follow from a configuration

local model = {}

---Reading part of a cache line at a time costs more for each byte.
---@param bytes integer
---@return number
local function waste(bytes)
  return bytes >= 128 and 1 or (128 / bytes) ^ 0.25
end

---A cache line that two such rows share is fetched twice, unless two warps read a row in about one trip. That
---counts where `a` has so few rows that only memory bounds the product.
---@param problem Problem
---@return boolean
local function has_short_straddling_rows(problem)
  local bytes = problem.d * problem.input.size
  return problem.op.fixed ~= nil and problem.m <= 16 and bytes % 128 ~= 0 and bytes > 256 and bytes < 768
end

---@param v Skinny
---@param machine Machine
---@return number # the product alone
function model.time(v, machine)
  local problem, warps, size, sms = v.problem, v.threads // 32, v.problem.input.size, machine.sms
  local turns = ceil(v.grid / sms) -- the blocks of the busiest SM
  -- A cluster must fit in one group of SMs, so large ones leave some unused.
  local waves = ceil(v.grid / (v.blocks * (v.cluster > 2 and sms * 7 / 8 or sms)))
  local instructions = v.steps * (v.warp_m + v.warp_n + v.warp_m * v.warp_n // 16) * (size == 4 and 3 or 1)
  local lifetime = ceil(v.steps * 64 / (v.tile_d * size)) * ROUND_TRIP + instructions * INSTRUCTION
    + (v.warps_d > 1 and BLOCK_BARRIER or 0) + (v.cluster > 1 and CLUSTER_BARRIER or 0)

  local by_block = waste(size * (v.x_mn_major and max(v.tile_m, 1) or v.steps > 1 and v.tile_d or 128))
  local by_load = waste(size * 8 * (v.x_mn_major and v.run or v.k_width))
  local row_bytes, columns = 64.0 * turns * v.steps, min(v.warp_n, problem.m)
  -- Memory is slower when each row comes in runs of under 256 bytes.
  local scattered = not v.x_mn_major and v.tile_d * size < 256 and v.steps * 64 > v.tile_d * size and 1.25 or 1
  local bytes = problem.n * (problem.d * size + problem.m * problem.output.size)
  local memory = scattered * by_block * bytes / machine.memory
  local from_l2 = 2 * row_bytes * v.warps_d * (by_block * v.tile_m + columns) / machine.l2
  local from_l1 = (row_bytes * warps * (by_load * v.warp_m + columns) + turns * v.shared) / (L1_BYTES * machine.clock)
  -- fp32 takes three TF32 products, each at half the rate of fp16.
  local rates = machine.target.rates
  local rate = size == 8 and 0.8 * rates.fp64 or 0.55 * rates.tensor16 / (size == 4 and 6 or 1)
  local multiply = 2 * row_bytes / size * warps * v.warp_m * v.warp_n / (rate * machine.clock)
  -- Memory idles as the last blocks end, and as others take turns on an SM that holds few.
  local idle = lifetime / 4 + (waves - 1) * ROUND_TRIP / v.blocks ^ 2
  return machines.overlap(machines.overlap(waves * lifetime, memory, multiply), from_l2, from_l1) + idle
end

---@param epilogue Epilogue
---@param sized Sizer
---@return fun(c: table, problem: Problem, machine: Machine): number
function model.cost(epilogue, sized)
  return function(c, problem, machine)
    local share = has_short_straddling_rows(problem) and STRADDLING_SHARE or 1
    local product = share * model.time(sized(c, problem, machine.target), machine)
    return product + cost.passes(epilogue, problem, machine, "b", {})
  end
end

---Splits each sum among as many warps as give every SM `fill` of them.
---@param c table that has its warp_m and warp_n
---@param fill integer
---@param problem Problem
---@param machine Machine
---@return integer steps that each warp then has
local function split(c, fill, problem, machine)
  local warps = ceil(problem.n / c.warp_m) * ceil(problem.m / c.warp_n)
  local steps = ceil(problem.d * problem.input.size / 64)
  local ways, most = 1, machine.target.has.clusters and 64 or 16
  while ways < most and 2 * ways * warps <= fill * machine.sms and steps >= 4 * ways do
    ways = 2 * ways
  end
  c.warps_d = min(ways, machine.target.has.clusters and 8 or 16)
  c.cluster = ways // c.warps_d
  c.threads = max(128, 32 * c.warps_d)
  return ceil(steps / ways)
end

---For each height of a warp and each fill, the most loads in flight that leave an SM room for that fill.
---@param sized Sizer
---@param warp_n integer
---@param problem Problem
---@param machine Machine
---@return table[]
function model.candidates(sized, warp_n, problem, machine)
  local list, straddles = {}, has_short_straddling_rows(problem)
  for _, warp_m in ipairs({ 32, 16, 64 }) do
    local last_ways
    for _, fill in ipairs(FILLS) do
      local c = { warp_n = warp_n, warp_m = warp_m, loads = 8 }
      local steps = split(c, fill, problem, machine)
      if c.warps_d * c.cluster ~= last_ways then
        local registers = min(65536 // c.threads, (fill > 8 and warp_m * warp_n < 1024) and 128 or 224)
        while c.loads > 1 and (c.loads >= 2 * steps or c.loads * (warp_m + warp_n) // 2 > registers - 40
          or sized(c, problem, machine.target).registers > registers) do
          c.loads = c.loads // 2
        end
        last_ways = c.warps_d * c.cluster
        if straddles then c.warps_d = max(c.warps_d, 2) end
        if not straddles or c.loads >= 4 or warp_m == 16 then list[#list + 1] = c end
      end
    end
  end
  return list
end

return model

-- Estimates the microseconds that a matrix product takes (docs/search.md): the mainloops, which the kNN
-- screens share, and the passes round them. A configuration here holds parameters, and no derived values.
local machines = require("host.machine")
local operands = require("gemm.operands")

local ceil, max, min, overlap = math.ceil, math.max, math.min, machines.overlap
local LAUNCH, ROUND_TRIP = machines.LAUNCH, machines.ROUND_TRIP

-- The share of their peak rate that tensor cores sustain, as the clock falls under load.
local SUSTAINED = 0.78
-- An SM's cycles for each result, in an epilogue that only stores it, and in one that makes it a distance.
local STORE_CYCLES, DISTANCE_CYCLES = 0.09, 0.125
-- By a wgmma tile's width, as measured. Narrow tiles are limited by shared memory.
local STREAMING_SLOWDOWN = { [64] = 1.45, [128] = 1.08, [192] = 1.6, [256] = 1 }
-- What it adds to a load from L2 that each of its lines touches two cache lines, as measured.
local STRADDLING = 0.8
-- The cycles that TMA adds for a row that ends in the middle of a sector, as measured. Multicast hides most of them.
local RAGGED_ROW_CYCLES = 10

---@class Work a product, as a mainloop sees it
---@field m integer
---@field n integer
---@field d integer
---@field size integer bytes of an input element
---@field result_bytes number written for each result
---@field result_cycles number of an SM, for each result
---@field parts integer that an element is split into on tensor cores
---@field a_straddles boolean? its lines do not start on cache lines, so each load of one touches two
---@field b_straddles boolean?
---@field is_ragged boolean? its rows are read in place, and end in the middle of a sector
---@field is_integer boolean? an element is a word of bytes (gemm/integers.lua)
---@field result_line integer? the elements in a line of a stored result
---@field span integer? the tiles that a job takes together

---@alias MainloopCost fun(c: table, work: Work, machine: Machine): number, number? as a Cost

local cost = {}

---The time to move a product's bytes. The smaller matrix is read again and again if L2 cannot hold it.
---@param c table
---@param work Work
---@param machine Machine
---@param result_bytes number that each result counts for
---@return number
local function memory_time(c, work, machine, result_bytes)
  local m, n, splits, row_bytes = work.m + 0.0, work.n, c.splits or 1, work.d * work.size
  local reads = 1 + min(min(m, n) * row_bytes / machine.l2_bytes, min(m, n) / 2048)
  return ((m + n) * row_bytes * reads + m * n * (splits > 1 and 2 * splits or result_bytes)) / machine.memory
end

---@type MainloopCost
function cost.wgmma(c, work, machine)
  local tile_m, tile_n, cluster, splits = c.tile_m, c.tile_n, c.cluster, c.splits or 1
  local rows, columns, resident, parts = work.m, work.n, (c.resident or "none") ~= "none", work.parts
  if c.resident == "b" then rows, columns = columns, rows end
  local step = resident and 16 or c.tile_d
  local depth = ceil(work.d / splits / step) * step
  -- A lone consumer leaves gaps between its instructions.
  local slowdown = resident and (tile_n == 64 and 1.04 or 1) or STREAMING_SLOWDOWN[tile_n]
  slowdown = slowdown * (c.threads == 256 and 1.25 or 1) * (parts > 1 and 3.3 or 1)
  local multiply = 2 * tile_m * tile_n * depth * slowdown / (SUSTAINED * machine.target.rates.tensor16 * machine.clock)
  local x_extra, y_extra = work.a_straddles and STRADDLING or 0, work.b_straddles and STRADDLING or 0
  if c.resident == "b" then y_extra = x_extra end
  local lines = (resident and 0 or tile_m * (1 + x_extra)) + tile_n * (1 / cluster ^ 0.5 + y_extra / cluster ^ 2)
  local load = lines * depth * 2 * parts / machine.l2
  local loop = max(overlap(multiply, 0.7 * load), load, depth / c.tile_d * ROUND_TRIP / c.stages)
  local finish = tile_m * tile_n * work.result_cycles / machine.clock
  -- Consumers that take turns hide much of each other's epilogues.
  local tile = c.schedule == "together" and loop + finish + 0.25
    or overlap(loop, finish * 384 / c.threads) + (resident and 0.1 or 0.4) * finish + 0.05
  if work.is_ragged then
    tile = tile + ((resident and 0 or tile_m) + tile_n / cluster ^ 2) * RAGGED_ROW_CYCLES / machine.clock
  end

  local span, clusters = work.span or 1, max(1, machine.sms // cluster)
  local tile_rows, spans = ceil(rows / (tile_m * cluster)), ceil(columns / (tile_n * span))
  local strips = resident and max(1, min(spans, (c.waves or 1) * clusters // tile_rows)) or spans
  local job = ceil(spans / strips) * span * tile + (resident and 0.5 + tile_m * depth * 2 / machine.l2 or 0)
  local busiest = ceil(1.0 * tile_rows * strips * splits / clusters) * job
  return overlap(busiest, memory_time(c, work, machine, work.result_bytes)) + 2 * ROUND_TRIP + finish / 2
    + (cluster - 1) * 0.3
end

---A mainloop with a block for each tile.
---@param c table
---@param work Work
---@param machine Machine
---@param rate number operations a cycle, on an SM that has enough warps
---@param registers number a thread's
---@param adjacent integer results that a thread stores at once, if the lines are aligned for that
---@param parts number the writes to each sector if they are not
---@return number
local function grid_time(c, work, machine, rate, registers, adjacent, parts)
  local tile_m, tile_n, splits = c.tile_m, c.tile_n, c.splits or 1
  local steps, step_bytes = ceil(work.d / splits / c.tile_d), (tile_m + tile_n) * c.tile_d * work.size
  local turns = ceil(1.0 * ceil(work.m / tile_m) * ceil(work.n / tile_n) * splits / machine.sms)
  local together = max(1, min(turns, 4, 65536 // (c.threads * registers),
    machine.target.shared_limit // (c.stages * step_bytes + 1024)))
  local busy = min(1, 0.45 + together * c.threads / 460) -- about eight warps hide each other's waits
  local multiply = 2.0 * tile_m * tile_n * c.tile_d * steps / (rate * busy * machine.clock)
  local waits = steps * ROUND_TRIP / max(1, c.stages - 1) / together
  local ends = (tile_m * tile_n * 2 * work.result_cycles / machine.clock + 2 * ROUND_TRIP) / together
  local tile = overlap(multiply, steps * step_bytes / machine.l2 * 1.3, waits * 0.7) + ends
  if (work.result_line or 0) % adjacent == 0 then parts = 1 end
  return overlap(turns * tile, memory_time(c, work, machine, parts * work.result_bytes)) + 2 * ROUND_TRIP
end

---@type MainloopCost
function cost.mma(c, work, machine)
  local target, double = machine.target, work.size == 8
  local warp_n = c.tile_m * c.tile_n * 32 / (c.threads * c.warp_m)
  local reloads = 1 / c.warp_m + 1 / warp_n -- of fragments, for each product
  -- Where there is wgmma, the older instruction reaches only part of the rate.
  local rate = double and target.rates.fp64 / (1 + 3.5 * reloads * target.rates.fp64 / 256)
    or target.rates.tensor16 * (target.has.wgmma and 0.62 or 1) / (1 + 8 * reloads) / (work.parts > 1 and 3 or 1)
  return grid_time(c, work, machine, rate, c.warp_m * warp_n / (double and 16 or 32) + 70, 2, double and 1.6 or 3)
end

---@type MainloopCost
function cost.fma(c, work, machine)
  local rates, double = machine.target.rates, work.size == 8
  local thread_n = c.tile_m * c.tile_n / (c.threads * c.thread_m)
  local peak = double and min(rates.fp64, rates.fp32 / 2) or rates.fp32
  -- Integers are multiplied at half the rate, and bits are counted at an eighth.
  if work.is_integer then peak = peak / (c.step == 4 and 2 or 8) end
  local reloads = (1 / c.thread_m + 1 / thread_n) * (double and 2 or 1) -- in words, for each product
  local rate = 1 / (1.1 / peak + 2.2 * reloads / rates.fp32)
  return grid_time(c, work, machine, rate, c.thread_m * thread_n * (double and 2 or 1) + 56, double and 2 or 4,
    double and 3 or 4)
end

---Each thread walks along its own two rows, at two loads a term. It is there to be compared with, and a kernel
---is often called at larger sizes than it was chosen for, so it is charged for that.
---@type MainloopCost
function cost.naive(_, work, machine)
  local cycles = max(0.25, work.size == 8 and 4 / machine.target.rates.fp64 or 0)
  return 1.0 * work.m * work.n * (work.d + 4) * cycles / (machine.sms * machine.clock) + work.d * 0.05 + 2, 50
end

---What an epilogue declares, for each problem that is still in use.
---@type table<Problem, table>
local declared = setmetatable({}, { __mode = "k" })

---@param epilogue Epilogue
---@param problem Problem
---@return table
local function declarations(epilogue, problem)
  if not declared[problem] then
    declared[problem] = { problem = problem, splits = 1, resident = "none" }
    epilogue.declare(declared[problem])
  end
  return declared[problem]
end

---@param problem Problem
---@return integer # the elements in a line of a, as it lies in memory
---@return integer # and of b
local function line_lengths(problem)
  if problem.op.fixed then return problem.d, problem.d end
  local a_mn_major, b_mn_major = operands.mn_major(problem)
  return a_mn_major and problem.m or problem.d, b_mn_major and problem.n or problem.d
end

---@param problem Problem
---@return boolean # whether the rows of both matrices are read in place, and end in the middle of a sector
function cost.has_ragged_rows(problem)
  return problem.op.fixed ~= nil and problem.input.size == 2 and problem.d % 16 == 8
end

---@param problem Problem
---@return integer # the elements in a line of the result, as it lies in memory
local function result_line(problem)
  return problem.options["col-major"] and problem.m or problem.n
end

---@param problem Problem
---@return boolean # whether its results are of 16 bits, in lines that TMA cannot store, so that store warps copy them
function cost.has_copied_results(problem)
  return problem.output.size == 2 and result_line(problem) * 2 % operands.MAPPED_PITCH_BYTES ~= 0
end

---The call itself, and all its kernels but the product.
---@param epilogue Epilogue
---@param problem Problem
---@param machine Machine
---@param resident "none"|"a"|"b" the matrix that no pass reads
---@param needs Needs
---@return number
function cost.passes(epilogue, problem, machine, resident, needs)
  local own, time = declarations(epilogue, problem), machines.CALL
  local m, n, d, size = problem.m + 0.0, problem.n + 0.0, problem.d, problem.input.size
  local emulated = needs.tensor and size == 4
  local a_bytes, b_bytes = resident == "a" and 0 or m * d * size, resident == "b" and 0 or n * d * size
  local bytes, a_line, b_line = a_bytes + b_bytes, line_lengths(problem)
  local copied = emulated and bytes or needs.aligned
    and (a_line * size % 16 ~= 0 and a_bytes or 0) + (b_line * size % 16 ~= 0 and b_bytes or 0) or 0
  local read = own.has_vectors and bytes or copied
  if read > 0 then time = time + LAUNCH + (read + copied) / machine.memory end
  if emulated and not problem.op.fixed then time = time + 2 * LAUNCH + bytes / machine.memory end -- it measures first
  if emulated or own.has_vectors then time = time + LAUNCH end -- the fix-up
  if not own.wants_centre then return time end
  -- On clustered data, and in few dimensions, some distances cancel and are worked out again.
  local cancelled = m * n * (0.002 + 0.05 / (d * d))
  return time + 2 * LAUNCH + cancelled * 30 / (machine.sms * machine.clock)
end

---The cost of a family that multiplies with `mainloop`.
---@param epilogue Epilogue
---@param mainloop MainloopCost
---@param needs Needs
---@return Cost
function cost.of_family(epilogue, mainloop, needs)
  return function(c, problem, machine)
    local size, splits = problem.input.size, c.splits or 1
    local cycles = declarations(epilogue, problem).has_vectors and DISTANCE_CYCLES or STORE_CYCLES
    local a_line, b_line = line_lengths(problem)
    if problem.options["col-major"] then a_line, b_line = b_line, a_line end
    local function straddles(line) return size == 2 and line % 8 == 0 and line % 64 ~= 0 end -- others are copied
    local work = { m = problem.m, n = problem.n, d = problem.d, size = size, result_bytes = problem.output.size,
      a_straddles = straddles(a_line), b_straddles = straddles(b_line), is_integer = problem.input.is_integer,
      is_ragged = cost.has_ragged_rows(problem),
      result_line = result_line(problem),
      result_cycles = cycles * max(1, problem.output.size / 3),
      parts = size == 4 and problem.math ~= "tf32" and 2 or 1 }
    local sums = splits > 1 and LAUNCH + 0.04 * splits + 1.0 * problem.m * problem.n * (splits * problem.real.size + 8)
      / machine.memory or 0
    local time, risk = mainloop(c, work, machine)
    return time + sums + cost.passes(epilogue, problem, machine, c.resident or "none", needs), risk
  end
end

return cost

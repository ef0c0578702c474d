-- Estimates the microseconds that a nearest-neighbour search takes (docs/search.md): packing, the screen and
-- refining, for each slice of the corpus and each chunk of the queries.
local integers = require("gemm.integers")
local machines = require("host.machine")
local operands = require("gemm.operands")
local scoring = require("knn.scoring")
local screening = require("knn.screening")
local sddmm = require("knn.sddmm")
local select_cost = require("select.cost")

local ceil, max, min, overlap = math.ceil, math.max, math.min, machines.overlap
local LAUNCH, ROUND_TRIP = machines.LAUNCH, machines.ROUND_TRIP

-- How often to expect clusters or copies, and the share of the queries that then overflow.
local HARD_DATA, OVERFLOWED = 0.2, 0.1
local FALLBACK = 40 -- microseconds for its phases, however little they find to do
-- In a corpus that is small beside k, crowded groups put many queries over their budget, and into the fallback.
local OVERFLOWING = 2
local PROBING = 30 -- microseconds for an 8-bit screen's own frame, and its probe
local SORTING, BLOCK_RATE = 15, 38e3 -- microseconds to sort rows by norm, and the bytes that a block reads in one
local L1_BYTES = 128 << 10
-- The terms of staged rows that an SM scores in a cycle. A dot product needs no subtraction.
local STAGED_TERMS, STAGED_DOT_TERMS = 48, 80
-- A row of several chains needs totals in fp64 beside its sums, and `direct` is then so much slower on many queries.
local CHAINED_SLOWDOWN = 1.6

local cost = {}

---@param problem Problem
---@return number # the call, and choosing its frame
local function opening(problem)
  return machines.CALL + (problem.is_prepared and 0 or 2 + problem.d / 250)
end

---The fallback's expected time. Unless the screen kept its estimates, it reads the corpus to find copies,
---and again for each 32 queries, at about two thirds of the memory's rate. And the fewer groups there are
---for each neighbour, the more of them such data fills, to be scored whole.
---@param problem Problem
---@param machine Machine
---@param time number on ordinary data
---@param keeps_estimates boolean?
---@return number time
---@return number risk
local function with_risk(problem, machine, time, keeps_estimates)
  if keeps_estimates then return time, HARD_DATA * FALLBACK end
  local overflowed = OVERFLOWED * problem.m -- copies are not looked for unless there are eight
  local reads = problem.is_prepared and overflowed < 8 and min(0.5, overflowed / 2) or 2.5 + overflowed / 32
  local bytes = reads * problem.n * problem.d * problem.input.size
  local crowding = min(1.5, 200 * max(problem.k, 16) / problem.n)
  return time, HARD_DATA * (FALLBACK + 1.5 * bytes / machine.memory + crowding * time)
end

---The rows of a query that are scored because their group holds more neighbours than a record can name.
---@param neighbours number
---@param rows number
---@param groups number
---@return number
local function crowded_rows(neighbours, rows, groups)
  local crowding = (neighbours / groups) ^ 3
  return rows * min(1, 0.4 * crowding * (1 + crowding))
end

---Refining, by a block for each query.
---@param c table
---@param problem Problem
---@param machine Machine
---@param queries number
---@param record_bytes number a query's, which are read twice
---@param scored number a query's rows
---@return number
local function refine(c, problem, machine, queries, record_bytes, scored)
  local k, row_bytes = problem.k, problem.d * problem.input.size + 32
  local gathered = scored * row_bytes * (2 * problem.n * row_bytes < machine.l2_bytes and 0.7 or 1) -- sooner from L2
  local cycles = 500 + 1.8 * k * math.log(k + 1, 2) + gathered / 22
  local all = queries * (cycles / (machine.sms * machine.clock) + 2 * record_bytes / machine.memory)
  local alone = 7 + k / 60 + (gathered / 70 + record_bytes / 40) / min(c.refine_threads, 512)
  return overlap(all, alone)
end

---Setting a chunk's limits, and scoring its shortlists from staged rows.
---@param c table
---@param problem Problem
---@param machine Machine
---@param metric Metric
---@param queries number
---@param rows number
---@param listed number a query's rows
---@return number
local function shortlists(c, problem, machine, metric, queries, rows, listed)
  local staged, row_bytes = sddmm.staged_rows(problem, machine.target), problem.d * problem.input.size
  local stagings = ceil(rows / staged)
  local wanted = min(listed, rows) / stagings
  local visits = queries * stagings * (1 - math.exp(-wanted))
  local tasks = queries * stagings * wanted / c.team_rows + visits * (c.team_rows - 1) / (2 * c.team_rows)
  local terms = metric == "dot" and STAGED_DOT_TERMS or STAGED_TERMS
  local task_cycles = c.team_rows * (problem.d / terms + row_bytes / 160 + 12) + row_bytes / 70 + 30
  local spread = min(queries // sddmm.LEAST_BATCH, sddmm.WAVES * machine.sms // stagings)
  local blocks = stagings * max(ceil(queries / sddmm.THREADS), spread)
  local all = overlap(tasks * task_cycles / machine.clock, 2 * visits * row_bytes / machine.l2)
  local busiest = ceil(blocks / machine.sms) * (all / blocks + 3 + 2 * staged * row_bytes / machine.l2)
  return busiest + 4 + queries * (400 + 0.8 * rows) / (machine.sms * machine.clock) + 2 * LAUNCH
end

---@param mainloop Mainloop
---@param metric Metric
---@param kind Kind
---@param fixed table the values that are not parameters
---@param shares_biases boolean the rows of a bundle do
---@return Cost
function cost.screened(mainloop, metric, kind, fixed, shares_biases)
  local with_fixed = { __index = fixed }
  return function(c, problem, machine)
    setmetatable(c, with_fixed)
    local m, n, k, row_bytes = problem.m, problem.n, problem.k, problem.d * problem.input.size
    local is_integer = problem.input.is_integer or kind.quantises
    local d = ceil(problem.d / (is_integer and 32 or 16)) * 16 -- in 16-bit elements
    local size = is_integer and integers.word_size(mainloop.tensor_cores) or 2
    local packed_bytes = (kind.quantises and 6 or 2) * d + 20
    local slice_rows = kind.dense and min(screening.MOST_DENSE_ROWS, screening.DENSE_CORPUS_BYTES / packed_bytes)
      or screening.CORPUS_BYTES / packed_bytes
    if problem.is_prepared and mainloop.spans and not kind.dense then
      slice_rows = max(slice_rows, screening.PREPARED_SLICE_ROWS)
    end
    local slices = ceil(n / slice_rows)
    local rows = ceil(n / slices)
    local columns = kind.dense and 1 or mainloop.group_columns(c)
    local span = 1
    while mainloop.spans and not kind.dense and span * columns < 1024
      and rows >= 2 * span * columns * max(c.groups, 4 * k) do
      span = 2 * span
    end
    local groups = ceil(rows / (span * c.tile_n)) * c.tile_n / columns
    local record_bytes = groups * (kind.dense and 4 or 12)
    local chunks = ceil(m * record_bytes / screening.RECORDS_BYTES)
    local queries = ceil(m / chunks)

    local packed = (problem.is_prepared and 0 or n) + m * slices
    local pack = packed * (row_bytes + 2.0 * d + 48) / machine.memory
    local is_sorted, result_cycles = c.bundle > 1 and (shares_biases or kind.quantises), kind.dense and 0.12 or 0.07
    if is_sorted or kind.quantises then result_cycles = 0.02 + 0.08 / c.bundle end
    if is_sorted and not problem.is_prepared then
      local stretch = screening.sorted_rows(problem, machine.target, c.bundle)
      pack = pack + slices * (SORTING + overlap(rows * row_bytes / machine.memory, stretch * row_bytes / BLOCK_RATE))
    end
    local depth = 2 * d // size + (mainloop.spans and not kind.quantises and 16 or 0)
    local screen = mainloop.cost(c, { m = queries, n = rows, d = depth, size = size, parts = 1, is_integer = is_integer,
      span = span, result_bytes = 1.2 * record_bytes / rows, result_cycles = result_cycles }, machine)
    local passed = kind.quantises and k * (2 + problem.d / 200) or k -- on Gaussian rows, where the bound is widest
    local scored = kind.dense and 1.2 * k + 4 or (1.2 * passed + 2) * c.bundle + crowded_rows(passed, rows, groups)
    local refined = kind.nearest
      and 4 + queries * (20 + groups + row_bytes * (1 + c.bundle) / 18) / (machine.sms * machine.clock)
      or refine(c, problem, machine, queries, record_bytes, kind.shortlists and 0.1 * k or scored)
    if kind.shortlists then refined = refined + shortlists(c, problem, machine, metric, queries, rows, scored) end
    if not (kind.dense or kind.nearest) and rows <= 128 * max(k, 16) then refined = refined * OVERFLOWING end
    if kind.nearest and c.resident == "none" then screen = 1.2 * screen end -- as measured: few tiles share a query
    local time = opening(problem) + pack + slices * chunks * (screen + refined + 4 * LAUNCH)
    if not kind.quantises then return with_risk(problem, machine, time, kind.dense or kind.nearest) end
    -- The fp16 screen's launches find nothing to do, except on clusters, where it takes twice this screen's time.
    local _, risk = with_risk(problem, machine, time)
    return time + (problem.is_prepared and 0 or PROBING) + slices * chunks * 4 * LAUNCH,
      risk + HARD_DATA / 2 * slices * chunks * screen
  end
end

---@param c table
---@param problem Problem
---@param machine Machine
---@return number
---@return number
function cost.scan(c, problem, machine)
  local m, n, d, size = problem.m, problem.n + 0.0, problem.d, problem.input.size
  local passes, warps, resident = ceil(m / c.tile_m), c.threads // 32, c.blocks * machine.sms
  local blocks = max(1, min(n // (16 * warps), c.waves * resident), ceil(n / 16384), ceil(problem.k / 2))
  local bytes = n * d * size
  local memory = bytes * (2 * bytes < machine.l2_bytes and 1 or passes) / machine.memory
  local term_cycles = 0.5 / operands.vector_width(d, problem.input) + c.tile_m * 8 / machine.target.rates.tensor16
  local row_cycles = ceil(d / 32) * 32 * term_cycles + c.tile_m / 2 + 3
  local issue = n / blocks * ceil(blocks * passes / machine.sms) * row_cycles / machine.clock
  local steps = ceil(n / (16 * warps * blocks)) * ceil(d / c.tile_d)
  local waits = ceil(blocks * passes / resident) * steps * 1.5 * ROUND_TRIP
  local screen = max(overlap(memory, 0.8 * issue, 0.7 * waits), issue, waits) + 2
  local scored = 1.2 * problem.k + 2 + crowded_rows(problem.k, n, min(16 * blocks, n / 4))
  local time = opening(problem) + screen + refine(c, problem, machine, m, 16 * blocks * 12, scored) + 3 * LAUNCH
  return with_risk(problem, machine, time, m <= screening.most_kept(problem))
end

---Eight lanes score each pair, and a selection follows.
---@param c table
---@param problem Problem
---@param machine Machine
---@return number
function cost.direct(c, problem, machine)
  local m, n, d, size = problem.m + 0.0, problem.n, problem.d, problem.input.size
  local width, passes = operands.vector_width(d, problem.input), ceil(m / c.tile_m)
  local pieces = ceil(d / (8 * width))
  local slowness = size == 8 and max(1.3, machine.target.rates.fp32 / machine.target.rates.fp64 / 2) or 1
  local pair_cycles = (pieces * (2 * width * slowness + 3) + 24) / 8 * (0.7 + 1 / c.team_rows + 0.6 / c.tile_m)
  local issue = passes * c.tile_m * n * pair_cycles / (machine.sms * machine.clock)
  local bytes = 1.0 * n * d * size
  local memory = (bytes * (2 * bytes < machine.l2_bytes and 1 + passes / 6 or (1 + passes) / 2)
    + m * n * problem.real.size) / machine.memory
  -- Unless all the queries fit in L1, each warp reads its own from L2.
  local queries = m * d * size > L1_BYTES and m * bytes * 1.5 / c.team_rows / (machine.sms * machine.l2) or 0
  local waits = 3 + ceil(pieces / c.unroll) * ROUND_TRIP + pieces * 0.08 * c.tile_m
  local chained = queries > 0 and (size == 2 or size == 4) and d > scoring.ONE_CHAIN and CHAINED_SLOWDOWN or 1
  return overlap(chained * (issue + queries), 1.35 * memory, waits)
    + select_cost.filtered(problem.m, n, problem.k, problem.real.size, 256, machine)
end

return cost

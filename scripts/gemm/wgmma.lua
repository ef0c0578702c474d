-- Hopper's tensor cores: a warp-specialised, persistent kernel, fed by TMA through a pipeline of
-- shared-memory stages (templates/gemm/wgmma.cuh).
local autotune = require("host.autotune")
local candidates = require("gemm.candidates")
local cost = require("gemm.cost")
local mainloops = require("gemm.mainloops")
local operands = require("gemm.operands")
local tables = require("host.table_tools")

local BOX_BYTES = 64 * 128
local BARRIER_BYTES = 16 -- a stage's two
local LONGEST_WITH_ADDENDS = 1024 -- beside longer sums, an epilogue costs little anyway

-- How the register file is shared out, by the number of consumers. One needs no sharing.
local CONSUMER_REGISTERS = { 255, 232, 160 }
local PRODUCER_REGISTERS = { 255, 40, 32 }

---@class Wgmma: Product
---@field is_corrected boolean a winner whose code has changed gives its configuration alone
---@field cluster integer blocks that share each load of y, by multicast
---@field schedule "together"|"staggered"|"alternate" cooperative, cooperative in turns, or ping-pong
---@field waves integer
---@field buffers integer staging buffers for each consumer's results
---@field evict "normal"|"first"
---@field consumers integer warpgroups that multiply
---@field tile_consumers integer how many of them share a tile
---@field bands integer of 64 rows, in a consumer's part of a tile
---@field consumer_registers integer
---@field producer_registers integer
---@field loads_early boolean the epilogue's vectors are loaded before the product, to hide their latency
---@field stage_bytes integer
---@field resident_stages integer that a tile's resident rows pass through

---@param v Wgmma
---@return integer
local function resident_stages(v)
  local d = v.problem.d
  if v.load_width < 8 then return autotune.ceil_div(v.tile_m, math.max(1, (v.stage_bytes - 32) // (2 * d))) end
  return autotune.ceil_div(v.tile_m // 64 * autotune.ceil_div(d, 64), v.stage_bytes // BOX_BYTES)
end

---The size of SharedStorage, which templates/gemm/wgmma/pipeline.cuh asserts.
---@param v Wgmma
---@return integer
local function shared_bytes(v)
  local addend_bytes = v.adds_vectors and v.tile_n * operands.ADDEND_BYTES or 0
  local after_stages = v.staged and v.consumers * v.buffers * BOX_BYTES or addend_bytes
  return v.stages * (v.stage_bytes + addend_bytes + BARRIER_BYTES) + after_stages
end

---@param v Wgmma
---@param epilogue Epilogue
local function derive(v, epilogue)
  v.is_corrected = v.cluster > 1 -- in the first release a block could exit with an arrival on its way to it
  local d, resident = v.problem.d, v.resident ~= "none"
  operands.derive(v, epilogue, { aligned = true, clips = true, tensor = true })
  v.staged = v.result ~= false and v.splits == 1
  v.adds_vectors = v.addends ~= false and d <= LONGEST_WITH_ADDENDS
  v.consumers = v.threads // 128 - 1
  v.tile_consumers = v.schedule == "alternate" and 1 or v.consumers
  v.bands = v.tile_m // (64 * v.tile_consumers)
  v.consumer_registers, v.producer_registers = CONSUMER_REGISTERS[v.consumers], PRODUCER_REGISTERS[v.consumers]
  local accumulators = (v.promotes and 1 + v.parts or 1) * v.tile_n // 2
  v.registers = v.bands * (accumulators + (resident and autotune.ceil_div(d, 16) * 4 or 0)
    + (v.adds_vectors and 4 or 0) + v.band_registers) + 24
  v.loads_early = v.has_vectors and not (v.adds_vectors or v.promotes)
    and v.registers + v.tile_n // 4 // (v.sharers or 1) <= v.consumer_registers
    or v.prefetches == true and not v.has_vectors
  v.stage_bytes = ((resident and 0 or v.tile_m) + v.tile_n) * v.tile_d * 2 * v.parts
  v.shared = shared_bytes(v)
  v.resident_stages = resident and resident_stages(v) or 0
  mainloops.derive_error(v, v.tile_d)
end

---@type Constraint[]
local constraints = {
  { name = "each consumer has whole bands of 64 rows",
    holds = function(v) return v.tile_m % (64 * v.tile_consumers) == 0 end },
  { name = "a consumer's accumulators and resident rows fit in its registers",
    holds = function(v) return v.registers <= v.consumer_registers end },
  { name = "one instruction's accumulators fit in the registers that a thread starts with",
    holds = function(v) return v.tile_n // 2 + 32 <= 65536 // v.threads end },
  mainloops.FITS_SHARED,
  mainloops.SPLITS_PAY,
  { name = "the pipeline holds at least 64 KiB, to cover the latency of memory",
    holds = function(v) return v.stages * v.stage_bytes >= 64 * 1024 end },
  { name = "taking turns needs two consumers",
    holds = function(v) return v.schedule == "together" or v.consumers > 1 end },
  { name = "staggered consumers need all of a tile's k-tiles in the pipeline",
    holds = function(v)
      return v.schedule ~= "staggered" or not v.dynamic_d and v.stages * v.tile_d >= v.problem.d
    end },
  { name = "consumers with resident rows share their tiles",
    holds = function(v) return v.resident == "none" or v.schedule ~= "alternate" end },
  { name = "a tile's resident rows fit in the pipeline", holds = function(v) return v.resident_stages <= v.stages end },
  { name = "only resident rows come in more than one wave",
    holds = function(v) return v.resident ~= "none" or v.waves == 1 end },
  { name = "resident rows need 16-bit results and no split-K",
    holds = function(v) return v.resident == "none" or v.problem.output.size == 2 and v.splits == 1 end },
  { name = "only whole results are staged",
    holds = function(v) return v.splits == 1 or v.buffers == 2 and v.evict == "normal" end },
}

---@param run Routine
---@param v Wgmma
---@param side Side
---@param height integer of a tile
---@param blocks integer that share the loading of one
---@param copy boolean? map the copy that only some calls make
local function map_operand(run, v, side, height, blocks, copy)
  local base, pitch = operands.source(v, side)
  local lines, length = operands.extent(v, side)
  run:map({ name = side .. (copy and "_copy_map" or "_map"), base = copy and side .. "_packed" or base, element = 2,
    columns = v.emulated and pitch or length, rows = lines, pitch = pitch .. " * 2",
    box = { 64, (v[side .. "_mn_major"] and 64 or height) // blocks }, swizzle = 128 })
end

local TENSOR_MAP = "const __grid_constant__ TensorMap "

---@param run Routine
---@param v Wgmma
---@return KernelArgument[]
local function map_result(run, v)
  local size = v.result.size
  -- A store's last 16 bytes are written whole, so the lines must end on them too.
  run:let("out_is_mapped", ("$out %% 16 == 0 && $out_pitch %% %d == 0 && $out_columns %% %d == 0")
    :format(operands.MAPPED_PITCH_BYTES // size, 16 // size))
  run:map({ name = "out_map", when = "out_is_mapped", base = "$out", element = size, columns = "$out_columns",
    rows = "$out_rows", pitch = "$out_pitch * " .. size, box = { 128 // size, 64 }, swizzle = 128 })
  return { { TENSOR_MAP, "out_map", "map out_map" }, { "int ", "out_is_mapped", "int out_is_mapped" } }
end

---Resident rows are never copied.
---@param run Routine
---@param v Wgmma
---@return KernelArgument[]
local function map_copies(run, v)
  if v.resident == "none" then map_operand(run, v, "x", v.tile_m, 1, true) end
  map_operand(run, v, "y", v.tile_n, v.cluster, true)
  return { { TENSOR_MAP, "x_copy_map", v.resident == "none" and "map x_copy_map" or "map x_map" },
    { TENSOR_MAP, "y_copy_map", "map y_copy_map" }, { "const int *", "copied", "pointer copied" } }
end

---@param run Routine
---@param v Wgmma
---@param overlap boolean
local function launch(run, v, overlap)
  local resident = v.resident ~= "none"
  local maps_x = not resident or v.load_width == 8
  if maps_x then map_operand(run, v, "x", resident and 64 or v.tile_m, 1) end
  map_operand(run, v, "y", v.tile_n, v.cluster)
  local arguments = tables.join({
    { TENSOR_MAP, "x_map", maps_x and "map x_map" or "map y_map" }, { TENSOR_MAP, "y_map", "map y_map" },
    { "unsigned ", "strips", "int strips" },
  }, v.staged and map_result(run, v) or {}, v.pack.may_copy and map_copies(run, v) or {},
  v.adds_vectors and { { "const Addend *", "addends", "pointer $addends" } } or {})
  run:let("clusters", "sm_count / $cluster")
  run:let("tile_rows", "ceil_div($rows, $tile_m * $cluster)")
  run:let("spans", "ceil_div($columns, $tile_n * $span)")
  -- Resident rows want long strips, but there must be enough jobs to keep every cluster busy.
  run:let("strips", resident and "max(1, min(spans, $waves * clusters / tile_rows))" or "spans")
  run:let("jobs", v.splits > 1 and "tile_rows * strips * k_splits" or "tile_rows * strips")
  -- The fewest clusters that take no more rounds stay in step, and so share more in L2.
  run:launch({ kernel = "product", grid = "ceil_div(jobs, ceil_div(jobs, clusters)) * $cluster", threads = v.threads,
    shared = v.shared, cluster = v.cluster, overlap = overlap, arguments = mainloops.arguments(v, arguments) })
end

---@param problem Problem
---@param epilogue Epilogue
---@return table[]
local function defaults(problem, epilogue)
  local streaming = { tile_m = 128, tile_n = 256, tile_d = 64, threads = 384, stages = 4, cluster = 2, order = 8,
    resident = "none", schedule = "together", waves = 1, buffers = 2, evict = "normal" }
  local resident = tables.merge(streaming, { tile_n = 128, stages = 9, resident = problem.n >= problem.m and "b" or "a",
    schedule = "staggered", waves = 4, buffers = 4, evict = "first" })
  local three = tables.merge(resident, { tile_m = 192, tile_n = 64, tile_d = 128, threads = 512, cluster = 1, waves = 1,
    buffers = 2 })
  local alternate = tables.merge(streaming, { tile_n = 128, stages = 6, schedule = "alternate" })
  local split = tables.merge(streaming, { tile_n = 128, stages = 3 })
  if problem.m * problem.n <= 1 << 20 then -- too few large tiles to fill the GPU
    local small = tables.merge(streaming, { tile_m = 64, tile_n = 128, threads = 256, cluster = 1,
      stages = problem.input.size == 2 and 8 or 4 })
    local first = mainloops.with_splits(small, problem, 1)
    return { first.splits == 1 and tables.merge(small, { cluster = 2, buffers = 4 }) or first, first, small }
  end
  if problem.op.fixed and problem.d <= 384 then
    local short_split = tables.merge(alternate, { tile_m = 64, stages = 3, cluster = 1, buffers = 4, evict = "first" })
    return tables.join(epilogue.consumers == 3 and { three } or {}, { resident, alternate, short_split })
  end
  return { problem.d <= 1024 and alternate or streaming, streaming, split }
end

---@param epilogue Epilogue
---@return Family
return function(epilogue)
  return autotune.family({
    name = "wgmma",
    supports = function(problem, target)
      return target.has.wgmma and problem.input.size < 8 and problem.math ~= "ieee"
    end,
    parameters = mainloops.parameters(epilogue, {
      { name = "tile_m", values = { 64, 128, 192, 256 } },
      { name = "tile_n", values = { 64, 128, 192, 256 } },
      { name = "tile_d", values = { 64, 128 } },
      { name = "threads", values = { 256, 384, 512 } },
      { name = "stages", values = { 3, 4, 5, 6, 8, 9, 10, 12 } },
      { name = "cluster", values = { 1, 2 } },
      { name = "order", values = { 2, 8, 32 } },
      { name = "resident", values = { "none", "a", "b" } },
      { name = "schedule", values = { "together", "staggered", "alternate" } },
      { name = "waves", values = { 1, 4 } },
      { name = "buffers", values = { 2, 4 } },
      { name = "evict", values = { "normal", "first" } },
    }),
    derive = function(v) derive(v, epilogue) end,
    constraints = constraints,
    defaults = function(problem) return defaults(problem, epilogue) end,
    candidates = function(problem, _, machine) return candidates.wgmma(epilogue, problem, machine) end,
    cost = cost.of_family(epilogue, cost.wgmma, { aligned = true, tensor = true }),
    template = "gemm/wgmma.cuh",
    plan = function(run, v)
      epilogue.plan(run, v, { v.tile_m * v.cluster, v.tile_n }, function(overlap) launch(run, v, overlap) end)
    end,
    method = mainloops.tensor_method,
  })
end

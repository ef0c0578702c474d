-- Hopper's tensor cores, fed by TMA through a ring of barriers, in a persistent grid.
local autotune = require("autotune")
local operands = require("operands")
local words = require("words")

local CHAIN = 4096
local STAGING_BUFFER = 64 * 128

-- How the register file is shared out, by the number of consumers. One needs no sharing.
local CONSUMER_REGISTERS = { 255, 232, 160 }
local PRODUCER_REGISTERS = { 255, 40, 32 }

---@param v table
---@param epilogue Epilogue
local function derive(v, epilogue)
  local d, held = v.problem.d, v.resident ~= "none"
  v.epilogue, v.chain = epilogue, CHAIN
  operands.derive(v, d % 8 ~= 0)
  v.consumers = v.threads // 128 - 1
  v.sharers = v.schedule == "alternate" and 1 or v.consumers
  v.bands = v.tile_m // (64 * v.sharers)
  v.consumer_registers, v.producer_registers = CONSUMER_REGISTERS[v.consumers], PRODUCER_REGISTERS[v.consumers]
  v.registers = v.bands * (v.tile_n // 2 + (held and autotune.ceil_div(d, 16) * 4 or 0))
    + (epilogue.needs_norms and v.tile_n // 4 or 0) + 24
  v.stage_bytes = ((held and 0 or v.tile_m) + v.tile_n) * v.tile_d * 2
  v.shared = v.stages * (v.stage_bytes + 16) + v.consumers * v.buffers * STAGING_BUFFER
  -- Tensor cores truncate: each step of 16 terms can lose five ulps of the running sum.
  if epilogue.derive then epilogue.derive(v, autotune.ceil_div(math.min(d, CHAIN), 16) * 5.25 * 2 ^ -23) end
end

---@type Constraint[]
local constraints = {
  { name = "each consumer has whole bands of 64 rows", holds = function(v) return v.tile_m % (64 * v.sharers) == 0 end },
  { name = "a consumer's sums and resident rows fit in its registers",
    holds = function(v) return v.registers <= v.consumer_registers end },
  { name = "the stages and staging buffers fit in shared memory",
    holds = function(v) return v.shared <= v.target.shared_limit end },
  { name = "the ring holds at least 64 KiB, to cover the latency of memory",
    holds = function(v) return v.stages * v.stage_bytes >= 64 * 1024 end },
  { name = "taking turns needs two consumers", holds = function(v) return v.schedule == "together" or v.consumers > 1 end },
  { name = "staggered consumers need a whole tile's slabs in the ring",
    holds = function(v) return v.schedule ~= "staggered" or v.stages * v.tile_d >= v.problem.d end },
  { name = "consumers with resident rows share their tiles",
    holds = function(v) return v.resident == "none" or v.schedule ~= "alternate" end },
  { name = "only resident rows come in more than one wave",
    holds = function(v) return v.resident ~= "none" or v.waves == 1 end },
}

---@param run Routine
---@param v table
---@param side "x"|"y"
---@param rows string
---@param box_rows integer
local function map_operand(run, v, side, rows, box_rows)
  run:map({ name = side .. "_map", base = v.pack.copies and side .. "_packed" or v[side], element = 2, columns = "d",
    rows = rows, pitch = v.pack.pitch * 2, box = { 64, box_rows }, swizzle = 128 })
end

---@param run Routine
---@return string[] # the kernel's arguments for it
local function map_result(run)
  run:let("out_is_mapped", "n % 8 == 0 && out % 16 == 0")
  run:map({ name = "out_map", when = "out_is_mapped", base = "out", element = 2, columns = "n", rows = "m",
    pitch = "n * 2", box = { 64, 64 }, swizzle = 128 })
  return { "pointer out", "map out_map", "int out_is_mapped" }
end

---@param run Routine
---@param v table
local function plan(run, v)
  v.epilogue.plan(run, v, { v.tile_m * v.cluster, v.tile_n }, function(overlap, ...)
    local held = v.resident ~= "none"
    if not held then map_operand(run, v, "x", v.rows, v.tile_m) end
    map_operand(run, v, "y", v.columns, v.tile_n // v.cluster)
    local result = v.epilogue.reduces and {} or map_result(run)
    run:let("clusters", "sm_count / $cluster")
    run:let("tile_rows", "ceil_div($rows, $tile_m * $cluster)")
    run:let("tile_columns", v.epilogue.reduces and "$columns / $tile_n / span" or "ceil_div($columns, $tile_n)")
    -- Resident rows want long runs, but there must be enough jobs to keep every cluster busy.
    run:let("runs", held and "max(1, min(tile_columns, $waves * clusters / tile_rows))" or "tile_columns")
    run:launch({ kernel = "product", grid = "min(clusters, tile_rows * runs) * $cluster", threads = v.threads,
      shared = v.shared, cluster = v.cluster, overlap = overlap,
      arguments = words.join({ held and "map y_map" or "map x_map", "map y_map", "int runs", "pointer $x", "int $rows",
        "int $columns" }, result, { ... }) })
  end)
end

---@param problem Problem
---@return table[]
local function defaults(problem)
  local streaming = { tile_m = 128, tile_n = 256, tile_d = 64, threads = 384, stages = 4, cluster = 2, order = 8,
    resident = "none", schedule = "together", waves = 1, buffers = 2, evict = "normal" }
  local resident = words.merge(streaming, { tile_n = 128, stages = 10, resident = problem.n >= problem.m and "b" or "a",
    schedule = "staggered", waves = 4, buffers = 4 })
  return { resident, streaming }
end

---@param epilogue Epilogue
---@return Family
return function(epilogue)
  return autotune.family({
    name = "wgmma",
    supports = function(problem, target) return target.capability == 90 and problem.output.size == 2 end,
    parameters = {
      { name = "tile_m", values = { 64, 128, 192, 256 } },
      { name = "tile_n", values = { 64, 128, 192, 256 } },
      { name = "tile_d", values = { 64, 128 } },
      { name = "threads", values = { 256, 384, 512 } },
      { name = "stages", values = { 3, 4, 5, 6, 8, 10 } },
      { name = "cluster", values = { 1, 2 } },
      { name = "order", values = { 2, 8, 32 } },
      { name = "resident", values = { "none", "a", "b" } },
      { name = "schedule", values = { "together", "staggered", "alternate" } },
      { name = "waves", values = { 1, 4 } },
      { name = "buffers", values = { 2, 4 } },
      { name = "evict", values = { "normal", "first" } },
    },
    derive = function(v) derive(v, epilogue) end,
    constraints = constraints,
    defaults = defaults,
    template = "mainloop/wgmma.cuh",
    plan = plan,
    method = function(v) return v.problem.precision .. " tensor cores" end,
  })
end

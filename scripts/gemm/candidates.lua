-- The configurations of the tiled mainloops that an untuned problem chooses among: a few sizes of tile, each
-- in the form that tuning tends to find, and with split-K where the tiles are too few to fill the GPU.
-- The cost model chooses among them, and those that break a constraint are passed over.
local cost = require("gemm.cost")
local mainloops = require("gemm.mainloops")
local tables = require("host.table_tools")

local candidates = {}

---@param names string[]
---@param shared table
---@param rows (integer|string)[][] values for the names
---@return table[]
local function configurations(names, shared, rows)
  return tables.map(rows, function(row)
    local config = tables.merge(shared)
    for index, name in ipairs(names) do
      config[name] = row[index] or config[name]
    end
    return config
  end)
end

---@param list table[]
---@param epilogue Epilogue
---@param problem Problem
---@param fills integer[] numbers of blocks that would fill the GPU evenly, in order
---@return table[] # those not twice as tall as the result, unless none is shorter, and their split forms
local function fitted(list, epilogue, problem, fills)
  local chosen, shortest = {}, list[#list].tile_m
  for _, config in ipairs(list) do
    if config.tile_m < 2 * problem.m or config.tile_m <= shortest or config.resident == "b" then
      chosen[#chosen + 1] = config
      local last = 1
      for _, blocks in ipairs(epilogue.values.splits and fills or {}) do
        local splits = mainloops.most_splits(config, problem, blocks)
        if splits > last then chosen[#chosen + 1], last = tables.merge(config, { splits = splits }), splits end
      end
    end
  end
  return chosen
end

local WGMMA = { "tile_m", "tile_n", "threads", "stages", "cluster", "schedule", "buffers" }
local STREAMING = { tile_d = 64, order = 8, resident = "none", waves = 1, evict = "normal" }
local WGMMA_16 = configurations(WGMMA, STREAMING, {
  { 128, 256, 384, 4, 2, "together", 2 },
  { 128, 128, 384, 6, 1, "alternate", 2 },
  { 128, 128, 384, 6, 2, "alternate", 2 },
  { 128, 256, 384, 4, 1, "together", 2 },
  { 128, 128, 384, 6, 1, "together", 2 },
  { 64, 128, 384, 8, 1, "alternate", 2 },
  { 64, 128, 256, 8, 1, "together", 2 },
  { 64, 64, 256, 12, 1, "together", 2 },
})
-- Store warps that must copy the results hold their buffers longer, so short sums give up a stage for more of those.
local LONGEST_WITH_MORE_BUFFERS = 1024
local WGMMA_16_COPIED = tables.map(WGMMA_16, function(config)
  return config.tile_m == 128 and tables.merge(config, { stages = config.stages - 1, buffers = 4 }) or config
end)
-- Split fp32 has twice the bytes in a stage, and three times the accumulators.
local WGMMA_32 = configurations(WGMMA, STREAMING, {
  { 128, 128, 384, 3, 2, "together", 2 },
  { 128, 128, 384, 3, 1, "together", 2 },
  { 64, 128, 384, 3, 1, "alternate", 4 },
  { 64, 128, 256, 4, 1, "together", 2 },
  { 64, 64, 256, 6, 1, "together", 2 },
})

---@param side "a"|"b"
---@return table[] # the last has three consumers
local function resident(side)
  local shared = { tile_d = 64, order = 8, resident = side, waves = 1, evict = "first" }
  local list = configurations(WGMMA, shared, { { 128, 128, 384, 9, 1, "staggered", 4 },
    { 192, 64, 512, 9, 1, "staggered", 2 } })
  list[2].tile_d = 128
  return list
end
local RESIDENT = { a = resident("a"), b = resident("b") }
local LONGEST_RESIDENT = 512

---@param epilogue Epilogue
---@param problem Problem
---@param machine Machine
---@return table[]
function candidates.wgmma(epilogue, problem, machine)
  local list = problem.input.size == 2 and WGMMA_16 or WGMMA_32
  if cost.has_copied_results(problem) and problem.d <= LONGEST_WITH_MORE_BUFFERS then list = WGMMA_16_COPIED end
  list = fitted(list, epilogue, problem, { machine.sms })
  if not problem.op.fixed or problem.output.size > 2 or problem.d > LONGEST_RESIDENT then return list end
  local kept = RESIDENT[problem.n >= problem.m and "b" or "a"]
  if cost.has_ragged_rows(problem) then
    kept = tables.map(kept, function(config) return tables.merge(config, { cluster = 2 }) end)
  end
  return tables.join(epilogue.consumers == 3 and { kept[2], kept[1] } or { kept[1] }, list)
end

local MMA = { "tile_m", "tile_n", "tile_d", "threads", "stages", "warp_m" }
local MMA_BY_SIZE = {
  [2] = configurations(MMA, { step = 16, order = 8 }, {
    { 128, 256, 32, 256, 4, 64 }, { 128, 128, 32, 128, 3, 64 }, { 64, 128, 32, 128, 4, 32 },
    { 64, 64, 64, 128, 3, 32 }, { 32, 64, 64, 128, 4, 16 }, { 16, 64, 64, 128, 4, 16 },
  }),
  [4] = configurations(MMA, { step = 16, order = 8 }, {
    { 128, 128, 32, 256, 3, 32 }, { 64, 128, 32, 128, 3, 32 }, { 64, 64, 32, 128, 3, 32 },
    { 32, 64, 32, 128, 4, 16 }, { 16, 64, 64, 128, 4, 16 },
  }),
  [8] = configurations(tables.join(MMA, { "step" }), { step = 4, order = 8 }, {
    { 128, 128, 16, 256, 4, 32 }, { 64, 128, 32, 256, 4, 32, 8 }, { 64, 128, 16, 128, 3, 64 },
    { 64, 64, 16, 128, 4, 32 }, { 32, 64, 16, 128, 4, 32 }, { 32, 32, 32, 128, 4, 16 }, { 16, 64, 32, 128, 4, 16 },
  }),
}

---@param epilogue Epilogue
---@param problem Problem
---@param machine Machine
---@return table[]
function candidates.mma(epilogue, problem, machine)
  return fitted(MMA_BY_SIZE[problem.input.size], epilogue, problem, { machine.sms, 2 * machine.sms, 3 * machine.sms })
end

local FMA = { "tile_m", "tile_n", "tile_d", "threads", "stages", "thread_m" }
local FMA_SINGLE = configurations(FMA, { order = 8, ahead = 0 }, {
  { 128, 256, 16, 256, 2, 16 }, { 128, 128, 8, 256, 2, 8 }, { 64, 64, 16, 128, 2, 8 }, { 32, 64, 16, 128, 2, 4 },
  { 16, 128, 32, 128, 2, 4 },
})
local FMA_DOUBLE = configurations(FMA, { order = 8, ahead = 0 }, {
  { 128, 64, 8, 256, 2, 8 }, { 32, 64, 16, 128, 2, 4 }, { 16, 128, 16, 128, 2, 4 },
})

---@param epilogue Epilogue
---@param problem Problem
---@param machine Machine
---@return table[]
function candidates.fma(epilogue, problem, machine)
  return fitted(problem.real.size == 8 and FMA_DOUBLE or FMA_SINGLE, epilogue, problem, { 4 * machine.sms })
end

return candidates

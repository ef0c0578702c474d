-- The search space of the `filter` family: top-k in one read, for small and moderate k. Its
-- constraints leave only configurations whose blocks an SM can run at once.
local autotune = require("host.autotune")
local rows = require("select.rows")
local tables = require("host.table_tools")

---@class FilterVariant: SelectionVariant
---@field selection FilterSelection
---@field threads integer

---@param v FilterVariant
---@return integer # the blocks that an SM has shared memory for, with what the system keeps of each
local function room_for(v)
  return (v.target.shared_limit + 1024) // (v.selection.shared + v.threads // 2 + 1024)
end

---@param v FilterVariant
---@return integer
local function most_blocks(v)
  return math.min(v.target.threads // v.threads, v.target.threads < 2048 and 16 or 32)
end

---@type Constraint[]
local constraints = {
  rows.items_fit,
  { name = "the pool holds 2 k entries", holds = function(v) return v.capacity >= 2 * v.problem.k end },
  { name = "the pool is no larger than k or the block can use",
    holds = function(v) return v.capacity <= math.max(16 * v.problem.k, 4 * v.threads) end },
  { name = "the pool has an entry for each thread", holds = function(v) return v.capacity >= v.threads end },
  { name = "the blocks of an SM fit in its shared memory", holds = function(v) return v.blocks <= room_for(v) end },
  { name = "an SM can run so many blocks", holds = function(v) return v.blocks <= most_blocks(v) end },
  { name = "a thread's loads fit in its registers",
    holds = function(v) return 4 * v.loads + 40 <= 65536 // (v.blocks * v.threads) end },
  { name = "an SM has 512 threads, or is short of shared memory",
    holds = function(v) return v.blocks * v.threads >= 512 or room_for(v) < 2 * v.blocks end },
}

local recipe = require("select.recipe")(require("select.filter"), "filter")

---The default, and one with larger blocks for few rows, each with as many blocks as the target has room for.
---@param problem Problem
---@param target Target
---@return table[]
local function candidates(problem, target)
  local usual = recipe.defaults(problem)[1]
  local wide = tables.merge(usual, { threads = 512, blocks = 2, capacity = math.max(1024, usual.capacity) })
  return tables.map({ usual, wide }, function(c)
    local shared = 16 * c.loads * c.threads + c.capacity * math.max(8, 2 * problem.input.size) + 4096
    while c.blocks > 1 and c.blocks * shared > target.shared_limit do
      c.blocks = c.blocks > 6 and c.blocks // 2 or c.blocks - 1
    end
    return c
  end)
end

return autotune.family(tables.merge(recipe, {
  name = "filter",
  cost = require("select.cost").filter,
  candidates = candidates,
  supports = function(problem, target)
    return problem.k <= 8192 and 4 * problem.k * math.max(8, 2 * problem.input.size) <= target.shared_limit - 8192
  end,
  parameters = {
    { name = "threads", values = { 32, 64, 128, 256, 512, 1024 } },
    { name = "loads", values = { 1, 2, 4, 8 } },
    { name = "blocks", values = { 1, 2, 3, 4, 5, 6, 8, 12, 16, 32 } },
    { name = "capacity", values = { 128, 256, 512, 1024, 2048, 3072, 4096, 8192, 16384 } },
    { name = "guess", values = { 0, 1 } },
  },
  constraints = constraints,
}))

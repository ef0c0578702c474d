-- Draws the problems of `autotune bench sweep`. A problem depends only on the seed, its number and the
-- limits, so two cards get the same one wherever both have room for it.
local catalogue = require("host.catalogue")
local data = require("harness.data")
local problems = require("host.problem")
local tables = require("host.table_tools")
local trials = require("harness.trials")
local words = require("host.words")

local PRECISIONS = { "fp32", "fp32", "fp32", "fp32", "fp16", "fp16", "fp16", "bf16", "bf16", "fp64" }
local DIMENSIONS = { 2, 3, 4, 12, 16, 32, 50, 64, 96, 100, 128, 200, 256, 300, 384, 512, 768, 784, 960, 1024, 1536,
  2048, 3072, 4096 }
local KS = { 1, 4, 10, 10, 16, 30, 50, 100, 100, 250, 1000 }
local ROWS = { m = { 1, 200000 }, n = { 200, 3000000 } } -- for ops on rows; their d is one of DIMENSIONS
local PRODUCT = { m = { 1, 16384 }, n = { 128, 32768 }, d = { 128, 16384 } }

-- Less than this times only a launch, and more takes too long.
local LEAST_ELEMENTS, MOST_ELEMENTS, MOST_PAIRS, MOST_OPERATIONS = 2e6, 5e8, 3e9, 1e12
local MOST_DRAWS = 1000

---@class SweepLimits
---@field memory number the device's bytes
---@field size integer? that no size may pass

---SplitMix64, since the same seed must give the same problems under any build of Lua.
---@param seed integer
---@param number integer
---@return fun(): number # from 0 up to 1
local function generator(seed, number)
  local function mix(x)
    x = (x ~ x >> 30) * 0xbf58476d1ce4e5b9
    x = (x ~ x >> 27) * 0x94d049bb133111eb
    return x ~ x >> 31
  end
  local state = mix(mix(seed) + number)
  return function()
    state = state + 0x9e3779b97f4a7c15
    return (mix(state) >> 11) / 2 ^ 53
  end
end

---@generic T
---@param random fun(): number
---@param list T[]
---@return T
local function pick(random, list)
  return list[1 + math.floor(random() * #list)]
end

---Even on a log scale; as often a power of two, or a round number, as neither.
---@param random fun(): number
---@param least integer
---@param most integer
---@return integer
local function draw_size(random, least, most)
  local size = least * (most / least) ^ random()
  local decade = 10 ^ math.floor(math.log(size, 10))
  size = pick(random, { size, 2 ^ math.floor(math.log(size, 2) + 0.5), (size / decade + 0.5) // 1 * decade })
  return math.max(least, math.min(most, math.floor(size + 0.5)))
end

---@param random fun(): number
---@param op Op
---@param largest integer?
---@return Problem
local function draw_problem(random, op, largest)
  local function within(list) return tables.filter(list, function(it) return it <= (largest or it) end) end
  local ranges = op.name == "gemm" and PRODUCT or ROWS
  local shape = tables.map(op.shape, function(name)
    local range = ranges[name]
    if not range then return pick(random, tables.join(largest == 1 and { 1 } or {}, within(DIMENSIONS))) end
    local most = math.min(range[2], largest or range[2])
    return draw_size(random, range[1] < most and range[1] or 1, most)
  end)
  local settings = { dtype = pick(random, PRECISIONS), shape = table.concat(shape, "x") }
  if op.default_k then settings.k = tostring(pick(random, within(KS))) end
  return problems.of(op, settings)
end

---@param problem Problem
---@param kind TimedKind
---@param limits SweepLimits
---@return boolean
local function suits(problem, kind, limits)
  local pairs_of_rows, bytes = 1.0 * problem.m * problem.n, 0
  if pairs_of_rows > MOST_PAIRS or problem.op.operations(problem) > MOST_OPERATIONS then return false end
  if data.overflows(problem, kind) or (problem.k or 1) > math.max(1, problem.n // 4) then return false end
  for _, buffer in ipairs(trials.timed(problem, kind).buffers) do
    bytes = bytes + buffer.bytes
  end
  local elements = bytes / problem.input.size
  -- Packed copies, the reference's results and a baseline's scores need room too.
  local room = 4 * bytes + math.min(8 * pairs_of_rows, require("baseline.chunks").BYTES)
  return elements <= MOST_ELEMENTS and room <= limits.memory / 2
    and (limits.size ~= nil or math.max(elements, pairs_of_rows) >= LEAST_ELEMENTS)
end

---@param settings table<string, string> as generate_drawn lists them
---@return { problem: Problem, data: string }?
return function(settings)
  local function integer(name) return math.tointeger(tonumber(settings[name] or "")) end
  local number, names = assert(integer("number")), words.split(settings.ops, " ")
  local op = catalogue.find(settings.op or names[(number - 1) % #names + 1])
  if not tables.find(names, op.name) then
    words.refuse("sweep has no task %s; give one of %s", op.name, table.concat(tables.unique(names), ", "))
  end
  local memory, size = integer("memory"), integer("size")
  local limits = { memory = memory ~= 0 and memory or math.huge, size = size ~= 0 and size or nil }
  local random = generator(assert(integer("seed")), number)
  for _ = 1, MOST_DRAWS do
    local problem = draw_problem(random, op, limits.size)
    local kind = op.name == "gemm" and assert(data.find("normal")) or pick(random, data.TIMED)
    if suits(problem, kind, limits) then return { problem = problem, data = kind.name } end
  end
  words.refuse("no problem of %s was found that fits in %.0f bytes of device memory; give a small --matrix-size",
    op.name, limits.memory)
end

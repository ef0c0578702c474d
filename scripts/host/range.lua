-- A range of shapes, and the sizes at which it is tuned and at which its kernels are chosen.
--
-- The sizes form a grid that includes both ends of the range. A single shape is a grid of one.
local catalogue = require("host.catalogue")
local problems = require("host.problem")
local tables = require("host.table_tools")

---@class Range
---@field text string canonical, as a problem's is
---@field m_count integer the values of m in the grid
---@field sizes Problem[] by n and then by m, both rising

local ranges = {}

local STEP = 8
local MOST_ALONE, MOST_EACH = 10, 4 -- values of a size, if it alone varies and if both do

-- The best kernel changes fastest while the rows of `a` fill less than one large tile.
local FEW_ROWS = { 32, 128 }

---Removes the value whose neighbours are closest together.
---@param values integer[]
local function thin(values)
  local closest = 2
  for index = 3, #values - 1 do
    if values[index + 1] / values[index - 1] < values[closest + 1] / values[closest - 1] then closest = index end
  end
  table.remove(values, closest)
end

---@param low integer
---@param high integer
---@param extra integer[] wanted as well as the powers of STEP
---@param most integer
---@return integer[]
local function values_between(low, high, extra, most)
  local values, power = tables.join({ low, high }, extra), STEP
  while power < high do
    values[#values + 1], power = power, power * STEP
  end
  values = tables.filter(tables.unique(values), function(value) return value >= low and value <= high end)
  table.sort(values)
  while #values > most do
    thin(values)
  end
  return values
end

---@param settings table<string, string>
---@return Range
function ranges.from_settings(settings)
  local op = catalogue.find(settings.op)
  if not settings.shape then
    local problem = problems.of(op, settings)
    return { text = problem.text, m_count = 1, sizes = { problem } }
  end
  local highs, lows, spelling = problems.read_range(settings.shape, op)
  local m, n = tables.find(op.shape, "m"), tables.find(op.shape, "n")
  local most = m and n and lows[m] < highs[m] and lows[n] < highs[n] and MOST_EACH or MOST_ALONE
  local ms = m and values_between(lows[m], highs[m], most == MOST_ALONE and FEW_ROWS or {}, most) or { 0 }
  local sizes = {}
  for _, n_value in ipairs(n and values_between(lows[n], highs[n], {}, most) or { 0 }) do
    for _, m_value in ipairs(ms) do
      local shape = tables.join(highs)
      if m then shape[m] = m_value end
      if n then shape[n] = n_value end
      sizes[#sizes + 1] = problems.of(op, tables.merge(settings, { shape = table.concat(shape, "x") }))
    end
  end
  return { text = (sizes[1].text:gsub(" %-%-shape %S+", " --shape " .. spelling, 1)), m_count = #ms, sizes = sizes }
end

return ranges

-- The top-k method that is likely to be fastest for a matrix, for a plan that cannot tune its selection.
-- Methods are tried in the order of topk's families, and the settings follow topk's shipped winners.
local tables = require("host.table_tools")

local MANY_ROWS = 512 -- enough to fill the GPU with small blocks
local LEAST_GUESSED = 64 -- a shorter list tightens its threshold as soon without a sample

---@param selection Selection
---@param rows integer
---@param columns integer
---@return table
local function filter_settings(selection, rows, columns)
  local k, is_narrow = selection.k, selection.dtype.size == 2
  local settings = require("select.filter").defaults(selection, columns)
  settings.guess = k >= LEAST_GUESSED and 1 or 0
  if rows < MANY_ROWS or settings.threads <= 64 or k > 1024 then return settings end
  if k > 128 then return tables.merge(settings, { threads = 128, blocks = 5, capacity = 2048 }) end
  if k >= LEAST_GUESSED then
    return tables.merge(settings, { threads = 32, loads = is_narrow and 4 or 8, blocks = 16, capacity = 256 })
  end
  return is_narrow and tables.merge(settings, { threads = 64, blocks = 16, capacity = 256 }) or settings
end

---@param selection Selection
---@param rows integer
---@param columns integer
---@param target Target
---@return Method method
---@return table settings
---@return string name
return function(selection, rows, columns, target)
  local problem = { input = selection.dtype, m = rows, n = columns, k = selection.k }
  local function offers(name) return require(("select.%s_family"):format(name)).supports(problem, target) end
  local name = tables.filter({ "argmax", "sampled", "filter" }, offers)[1] or "radix"
  local method = require("select." .. name) ---@type Method
  local settings = name == "filter" and filter_settings(selection, rows, columns) or method.defaults(selection, columns)
  return method, settings, name
end

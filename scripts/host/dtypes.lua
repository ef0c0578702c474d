-- The element types by name. Users' scripts see them too, so they are read-only.
local tables = require("host.table_tools")

---@class Dtype: DtypeRow
---@field size integer in bytes
---@field is_integer boolean
---@field largest number? the largest finite value of a floating type

---@type table<string, Dtype>
local dtypes = {}
for _, row in ipairs(require("host.tables.dtypes")) do
  assert(row.bits % 8 == 0, "an element takes whole bytes")
  local largest = row.exponent_bits and 2.0 ^ ((1 << row.exponent_bits - 1) - 1) * (2 - 2.0 ^ -row.fraction_bits)
  dtypes[row.name] = tables.merge(row, { size = row.bits // 8, is_integer = not row.exponent_bits, largest = largest })
end

return tables.frozen(dtypes)

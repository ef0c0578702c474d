-- The epilogue that stores the sums as they are.
local operands = require("operands")

---@class Epilogue what a family does with its sums
---@field template string
---@field needs_norms boolean
---@field squared boolean?
---@field reduces boolean? it stores no matrix, so its `finish` takes no store. The kernel before makes its operands,
---which its `derive` names (`x`, `y`, `rows`, `columns`, `pack`). A job takes tiles in spans of `span`, a power of two.
---@field derive fun(v: table, summing_error: number)? given the mainloop's error, relative to sum |x||y|
---@field plan fun(run: Routine, v: table, tile: integer[], product: fun(overlap: boolean, ...: string))

---@type Epilogue
return {
  template = "epilogue/dot.cuh",
  needs_norms = false,
  plan = function(run, v, tile, product)
    product(operands.prepare(run, v, tile) and v.target.capability >= 90)
  end,
}

-- The search space of the `radix` family. It supports every problem, so topk always has a kernel.
local autotune = require("host.autotune")
local rows = require("select.rows")
local tables = require("host.table_tools")

return autotune.family(tables.merge(require("select.recipe")(require("select.radix"), "radix"), {
  name = "radix",
  cost = require("select.cost").radix,
  parameters = {
    { name = "threads", values = { 128, 256, 512 } },
    { name = "loads", values = { 2, 4, 8 } },
    { name = "blocks", values = { 4, 8, 32 } },
    { name = "digit_bits", values = { 8, 11, 12 } },
    { name = "run", values = { 1024, 2048, 4096 } },
  },
  constraints = {
    rows.items_fit,
    { name = "a run fits in 32 KiB", holds = function(v) return v.run * v.selection.entry_bytes <= 32768 end },
  },
}))

-- The search space of the `argmax` family: top-k for k = 1, at any shape.
local autotune = require("host.autotune")
local rows = require("select.rows")
local tables = require("host.table_tools")

return autotune.family(tables.merge(require("select.recipe")(require("select.argmax"), "reduction"), {
  name = "argmax",
  cost = require("select.cost").argmax,
  supports = function(problem) return problem.k == 1 end,
  parameters = {
    { name = "threads", values = { 128, 256, 512 } },
    { name = "loads", values = { 2, 4, 8 } },
    { name = "vectors", values = { 4, 8, 16, 32 } },
    { name = "blocks", values = { 4, 16 } },
  },
  constraints = {
    rows.items_fit,
    { name = "a thread has vectors for all its loads", holds = function(v) return v.vectors >= v.loads end },
  },
}))

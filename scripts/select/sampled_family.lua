-- The search space of the `sampled` family: top-k for long lists from few rows. Its kernels are right
-- at any shape, but it is offered only for problems where it can beat `filter`.
local autotune = require("host.autotune")
local rows = require("select.rows")
local sampled = require("select.sampled")
local tables = require("host.table_tools")

local LEAST_K = 64 -- for less, `filter` merges its blocks' lists as quickly
local MOST_ROWS = 256 -- more fill the GPU with a block each
local FEWEST_COLUMNS = 8192 -- one block selects from fewer sooner than three launches can
local MOST_COLUMNS = 1 << 24 -- one block samples a row, which takes too long for more

return autotune.family(tables.merge(require("select.recipe")(sampled, "sampled threshold"), {
  name = "sampled",
  cost = require("select.cost").sampled,
  supports = function(problem)
    return problem.k >= LEAST_K and problem.k <= sampled.MOST_K and problem.m <= MOST_ROWS
      and problem.n >= FEWEST_COLUMNS and problem.n <= MOST_COLUMNS
  end,
  parameters = {
    { name = "threads", values = { 128, 256, 512 } },
    { name = "loads", values = { 2, 4, 8 } },
    { name = "samples", values = { 1024, 2048, 4096, 8192 } },
    { name = "sort_threads", values = { 512, 1024 } },
  },
  constraints = { rows.items_fit },
}))

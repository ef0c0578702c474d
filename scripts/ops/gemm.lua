-- c = alpha a b + beta c, with BLAS's transpositions, orders and leading dimensions
local autotune = require("host.autotune")
local operands = require("gemm.operands")
local product = require("gemm.product")
local tables = require("host.table_tools")

local epilogue = require("epilogue.scale")(true)

---Each matrix as it lies in memory: its name, its number of lines, and their length.
---@param problem Problem
---@return string[][]
local function layouts(problem)
  local a_mn_major, b_mn_major = operands.mn_major(problem)
  return {
    a_mn_major and { "a", "d", "m" } or { "a", "m", "d" },
    b_mn_major and { "b", "d", "n" } or { "b", "n", "d" },
    problem.options["col-major"] and { "c", "n", "m" } or { "c", "m", "n" },
  }
end

return autotune.op(tables.merge(product.op_fields(epilogue), {
  name = "gemm",
  aliases = { "matmul" },
  maths = { "auto", "ieee", "tf32" },
  default_shape = { 2048, 2048, 2048 },
  long_shape = { 40, 72, 8296 },
  options = {
    { name = "trans", values = { "nn", "nt", "tn", "tt" } },
    { name = "col-major", device_only = "a file gives its own order" },
  },
  buffers = function(problem)
    return tables.map(layouts(problem), function(it)
      local result = it[1] == "c"
      return { name = it[1], kind = result and "inout" or "input", dtype = result and problem.output or problem.input,
        rows = it[2], columns = "ld" .. it[1], used_columns = it[3], read_if = result and "beta" or nil }
    end)
  end,
  scalars = function(problem, stage)
    local awkward, real = stage == "ragged", problem.real.cuda
    return tables.join(
      tables.map(layouts(problem), function(it)
        return { name = "ld" .. it[1], kind = "size", value = problem[it[3]] + (awkward and 8 or 0) }
      end),
      { { name = "alpha", kind = real, value = awkward and 1.5 or 1, empties = "d" },
        { name = "beta", kind = real, value = awkward and -0.75 or 0 } })
  end,
  reference = "reference/gemm.cuh",
  largest_result = function(rows) return rows.length ^ 2 end,
  hard = { "uniform", "integers", "opposed_columns", "scaled_rows", "special" },
  baselines = function(problem) return require("baseline.gemm")(epilogue, problem) end,
  cpu = "gemm",
}))

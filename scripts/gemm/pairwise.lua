-- What the ops that compare every row of `a` with every row of `b` have in common.
local autotune = require("host.autotune")
local product = require("gemm.product")
local tables = require("host.table_tools")

---@param epilogue Epilogue
---@param own table the fields that set this op apart
---@param own_family Family? one that is no matrix product, and comes before those
---@return Op
return function(epilogue, own, own_family)
  local shared = product.op_fields(epilogue)
  return autotune.op(tables.merge(shared, {
    families = tables.join({ own_family }, shared.families),
    default_shape = { 2000, 50000, 300 },
    fixed = { "d" },
    buffers = function(problem)
      return {
        { name = "a", kind = "input", dtype = problem.input, rows = "m", columns = "d" },
        { name = "b", kind = "input", dtype = problem.input, rows = "n", columns = "d" },
        { name = "out", kind = "output", dtype = problem.output, rows = "m", columns = "n" },
      }
    end,
    baselines = function(problem) return require("baseline.pairwise")(epilogue, problem) end,
    cpu = own.name,
  }, own))
end

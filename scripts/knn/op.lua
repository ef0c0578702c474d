-- What the nearest-neighbour ops have in common.
local autotune = require("host.autotune")
local integers = require("gemm.integers")
local kinds = require("knn.kinds")
local problems = require("host.problem")
local scoring = require("knn.scoring")
local selection = require("harness.selection")
local tables = require("host.table_tools")

---@alias Metric "euclid"|"dot"|"cosine"|"hamming"

---@param metric Metric
---@return Family[]
local function families(metric)
  local function screens(for_integers)
    local scan = require("knn.scan")(metric, for_integers)
    return integers.only(tables.join({ scan }, require("knn.screens")(metric, for_integers)), for_integers)
  end
  return tables.join(metric ~= "hamming" and screens(false) or {}, screens(true), { require("knn.direct")(metric) })
end

---@param problem Problem
---@return boolean
local function multiplies_bytes(problem)
  return problem.input.is_integer or problem.k ~= nil and kinds.can_quantise(problem)
end

---A search of a prepared corpus need read no more than its smallest copy.
---@param problem Problem
---@return number
local function least_bytes(problem)
  local size, score_size = problem.input.size, problem.input.is_integer and 4 or problem.real.size
  local corpus_size = not problem.is_prepared and size or multiplies_bytes(problem) and 1 or 2
  return 1.0 * problem.d * (problem.m * size + problem.n * corpus_size) + problem.m * problem.k * (score_size + 8)
end

---@param metric Metric
---@param own table the fields that set this op apart
---@return Op
return function(metric, own)
  return autotune.op(tables.merge({
    interface = 1,
    name = "knn-" .. metric,
    shape = { "m", "n", "d" },
    default_shape = { 2000, 50000, 300 },
    default_k = 10,
    fixed = { "d" },
    dtypes = tables.join(problems.FLOATING, integers.PRECISIONS),
    maths = { "auto", "ieee" },
    options = { { name = "fixed-b", device_only = "a file is not a prepared corpus" }, { name = "with-allow" } },
    tiled = { "m", "n" },
    merge = function() return metric == "dot" and "largest" or "smallest" end,
    buffers = function(problem)
      local buffers = {
        { name = "a", kind = "input", dtype = problem.input, rows = "m", columns = "d" },
        { name = "b", kind = "input", dtype = problem.input, rows = "n", columns = "d" },
        { name = "scores", kind = "output", dtype = scoring.score_type(problem, metric), rows = "m", columns = "k" },
        { name = "indices", kind = "output", dtype = autotune.dtypes.int64, rows = "m", columns = "k" },
      }
      if problem.is_filtered then
        table.insert(buffers, 3,
          { name = "allow", kind = "input", dtype = autotune.dtypes.byte, rows = 1, columns = "n", is_extra = true })
      end
      return buffers
    end,
    operations = function(problem) return 2.0 * problem.m * problem.n * problem.d end,
    bytes = least_bytes,
    unit = function(problem)
      return problem.math == "ieee" and "fp32" or "tensor16", multiplies_bytes(problem) and 0.5 or 1
    end,
    reference = "reference/neighbours.cuh",
    checker = scoring.checker(selection({ largest = function() return metric == "dot" end }), metric),
    data_dependent = true,
    long_shape = { 9, 9001, 1 },
    families = families(metric),
    baselines = function(problem)
      if problem.input.is_integer then return require("baseline.integers").knn(metric, problem) end
      return require("baseline.knn")(metric, problem)
    end,
    cpu = "knn-" .. metric,
  }, own))
end

-- What the radius searches have in common. Each is the kNN op of the same metric with other results, and borrows
-- its families and its baseline: they are sized as for a small k, and hand their scores to a collector.
local autotune = require("host.autotune")
local collector = require("radius.collector")
local scoring = require("knn.scoring")
local tables = require("host.table_tools")

local USUAL_RESULTS = 16 -- of a query, which stands for k
local BORROWED = { "scan", "dense", "wgmma", "mma", "fma", "direct" }

---@param problem Problem
---@return Problem
local function as_knn(problem)
  return tables.merge(problem, { k = USUAL_RESULTS, collector = collector })
end

---@param recipe Recipe
---@return table
local function collecting(recipe)
  return tables.merge(recipe, {
    derive = function(v)
      if not v.asked then v.problem = as_knn(v.problem) end
      recipe.derive(v)
      collector.derive(v)
    end,
    method = function(v)
      local method = recipe.method
      local text = type(method) == "string" and method or method(v) --[[@as string]]
      return v.selector and text:match(".*%+") .. " compaction" or text
    end,
  })
end

---A block has only a few rows to score, so with many queries small blocks wait least.
---@param list (fun(problem: Problem, ...): table[])?
---@return (fun(problem: Problem, ...): table[])?
local function configurations(list)
  return list and function(problem, ...)
    return tables.map(list(as_knn(problem), ...), function(config)
      local is_many = config.refine_threads and problem.m >= 8192
      return tables.merge(config, is_many and { refine_threads = 64, refine_batch = 1 } or {})
    end)
  end
end

---@param family Family
---@return Family?
local function borrowed(family)
  if not tables.find(BORROWED, family.name) then return nil end
  return tables.merge(collecting(family), {
    supports = family.supports and function(problem, target) return family.supports(as_knn(problem), target) end,
    defaults = configurations(family.defaults),
    candidates = configurations(family.candidates),
    cost = function(c, problem, machine) return family.cost(c, as_knn(problem), machine) end,
  })
end

---@param problem Problem
---@param stage string
---@return Scalar[]
local function scalars(problem, stage)
  -- Some hard trials find more than they have room for.
  local room = ({ timed = math.min(problem.n, 256), ragged = problem.n, hard = autotune.ceil_div(problem.n, 3) })[stage]
  return {
    { name = "capacity", kind = "size", value = problem.m * room, is_required = true },
    { name = "radius", kind = "double", value = 0, is_required = true, is_calibrated = true, refuses_nan = true },
    { name = "exclude_self", kind = "size", value = stage == "timed" and 0 or 1 },
    { name = "self_row", kind = "size", value = stage == "ragged" and 3 or 0 },
  }
end

---@param metric Metric
---@return Op
return function(metric)
  local knn = require("ops.knn_" .. metric) --[[@as Op]]
  local op = tables.merge(knn, {
    name = "radius-" .. metric,
    merge = function() return metric == "dot" and "at least" or "at most" end,
    buffers = function(problem)
      local int64, score = autotune.dtypes.int64, scoring.score_type(problem, metric)
      return tables.join(tables.filter(knn.buffers(problem), function(it) return it.kind == "input" end), {
        { name = "offsets", kind = "output", dtype = int64, rows = 1, columns = "(m + 1)" },
        { name = "scores", kind = "output", dtype = score, rows = 1, columns = "capacity" },
        { name = "indices", kind = "output", dtype = int64, rows = 1, columns = "capacity" },
      })
    end,
    scalars = scalars,
    bytes = function(problem) return 1.0 * (problem.m + problem.n) * problem.d * problem.input.size end,
    checker = scoring.checker(require("harness.pairs")(metric == "dot"), metric),
    families = tables.map(knn.families, borrowed),
    baselines = function(problem)
      return tables.map(problem.input.is_integer and {} or require("baseline.knn")(metric, problem), function(recipe)
        return recipe.template == "baseline/knn.cuh" and collecting(recipe) or nil
      end)
    end,
    corrected_as = "knn",
    cpu = metric,
  })
  op.default_k, op.aliases, op.is_corrected = nil, nil, nil
  return autotune.op(op)
end

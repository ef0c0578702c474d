-- What the ops that compare every row of `a` with every row of `b` have in common.
local autotune = require("autotune")
local words = require("words")

---@param epilogue Epilogue
---@param own table the fields that set this op apart
---@return Op
return function(epilogue, own)
  return autotune.op(words.merge({
    interface = 1,
    shape = { "m", "n", "d" },
    default_shape = { 2000, 50000, 300 },
    fixed = { "d" },
    maths = { "auto", "ieee" },
    widens = true,
    buffers = function(problem)
      return {
        { name = "a", kind = "input", dtype = problem.input, rows = "m", columns = "d" },
        { name = "b", kind = "input", dtype = problem.input, rows = "n", columns = "d" },
        { name = "out", kind = "output", dtype = problem.output, rows = "m", columns = "n" },
      }
    end,
    operations = function(problem) return 2.0 * problem.m * problem.n * problem.d end,
    unit = function(problem)
      if problem.math == "tf32" then return "tensor16", 2 end
      return problem.input.size == 2 and "tensor16" or problem.precision
    end,
    families = { require("families.wgmma")(epilogue), require("families.fma")(epilogue) },
    baselines = function(problem) return require("baselines.pairwise")(epilogue, problem) end,
    cpu = own.name,
  }, own))
end

-- The values that templates/knn/rows.cuh and score.cuh need.
local autotune = require("host.autotune")
local dtypes = require("host.dtypes")
local integers = require("gemm.integers")
local operands = require("gemm.operands")
local tables = require("host.table_tools")

local TEAM = 8
local CHAIN_TERMS = 128 -- a lane's, so that even the worst roundings stay within the tolerance

---@class Scoring: Variant the values of any kNN variant. Its `problem` is the product that a screen works out.
---@field asked Problem the search itself. Its `real` is the type of its scores
---@field is_integer boolean its inputs are integers or bits
---@field is_quantised boolean they are not, but its screen multiplies 8-bit copies
---@field metric Metric
---@field load_width integer
---@field width integer the most elements that every one of the caller's rows is aligned to
---@field chains integer that a lane's part of a score is summed in
---@field chain_pieces integer
---@field tile_queries integer how many queries a warp can score at once with ease

local scoring = { ONE_CHAIN = TEAM * CHAIN_TERMS } -- the longest row whose score needs no more

---@param problem Problem
---@param metric Metric
---@return Dtype
function scoring.score_type(problem, metric)
  if not problem.input.is_integer then return problem.real end
  return metric == "hamming" and dtypes.fp32 or dtypes.fp64
end

---Tells a checker the metric, and that the results are its scores.
---@param checker Checker
---@param metric Metric
---@return Checker
function scoring.checker(checker, metric)
  return tables.merge(checker, {
    plan = function(reference, compare, v)
      v.metric, v.problem = metric, tables.merge(v.problem, { output = scoring.score_type(v.problem, metric) })
      checker.plan(reference, compare, v)
    end,
  })
end

---The product that a screen works out, of rows padded to a multiple of `step` 16-bit elements: in fp16, or of
---the integers themselves.
---@param asked Problem
---@param metric Metric
---@param step integer
---@param tensor_cores boolean?
---@return Problem
function scoring.screen_problem(asked, metric, step, tensor_cores)
  if asked.input.is_integer then
    local size = integers.word_size(tensor_cores)
    local product = integers.product(asked, size, math.max(1, 2 * step // size), metric == "hamming")
    return tables.merge(product, { output = product.input })
  end
  return tables.merge(asked, { precision = "fp16", input = dtypes.fp16, output = dtypes.fp16, real = dtypes.fp32,
    math = "auto", d = autotune.round_up(asked.d, step) })
end

---@param problem Problem
---@return Problem # the same, of quantised inputs
function scoring.in_bytes(problem)
  return tables.merge(problem, { precision = "int8", input = dtypes.int8 })
end

---Keeps the problem in `asked`, and makes `problem` the screen's.
---@param v Scoring
---@param metric Metric
---@param step integer
---@param tensor_cores boolean?
---@param quantises boolean?
function scoring.derive(v, metric, step, tensor_cores, quantises)
  if v.asked then return end -- nothing here depends on the configuration
  local asked = tables.merge(v.problem, { real = scoring.score_type(v.problem, metric) })
  v.asked, v.metric, v.is_quantised = asked, metric, quantises or false
  v.problem = scoring.screen_problem(quantises and scoring.in_bytes(asked) or asked, metric, step, tensor_cores)
  v.is_integer, v.load_width = asked.input.is_integer, 16 // v.problem.input.size
  v.width = operands.vector_width(asked.d, asked.input)
  local pieces = autotune.ceil_div(asked.d, TEAM * v.width)
  v.chains = autotune.ceil_div(pieces * v.width, CHAIN_TERMS)
  v.chain_pieces = autotune.ceil_div(pieces, v.chains)
  v.tile_queries = (asked.real.size == 8 or v.chains > 1 or metric == "cosine") and 2 or 4
end

---A chain's pieces are loaded in as few equal trips as will do.
---@param v Scoring
---@param most integer loads of one row that a lane can have in flight
---@return integer # in each trip
function scoring.loads_in_flight(v, most)
  return autotune.ceil_div(v.chain_pieces, autotune.ceil_div(v.chain_pieces, most))
end

return scoring

-- kNN's baselines. The one here is cuBLAS on a chunk of the queries, a pass that turns products into fp32
-- or fp64 distances, and a selection. It need not copy the corpus, which suits few queries. For many, that
-- of knn_folded.lua is faster.
local calls = require("knn.calls")
local chunks = require("baseline.chunks")
local folded = require("baseline.knn_folded")
local operands = require("gemm.operands")
local tables = require("host.table_tools")
local unfused = require("knn.unfused")

local THREADS, FINISH_WIDTH, FINISH_ROWS = 256, 4, 4

---@param v table
---@param matrix "a"|"b"
---@param rows string
---@return Region[]
local function regions(v, matrix, rows)
  local norms = ("round_up(%s, %d) * %d"):format(rows, THREADS // v.pack.lanes, v.pack.norms and v.asked.real.size or 0)
  local packed = ("%s * %d"):format(rows, v.pack.copies and v.pack.pitch * v.asked.input.size or 0)
  return { { name = matrix .. "_norms", bytes = norms }, { name = matrix .. "_packed", bytes = packed } }
end

---@param routine Routine
---@param v table
---@param matrix "a"|"b"
---@param rows string
local function pack(routine, v, matrix, rows)
  if not (v.pack.copies or v.pack.norms) then return end
  local operand = { "pointer " .. matrix, "int " .. rows, ("pointer %s_packed"):format(matrix),
    ("pointer %s_norms"):format(matrix), "pointer 0" }
  routine:launch({ kernel = "pack", grid = ("ceil_div(%s, %d)"):format(rows, THREADS // v.pack.lanes),
    threads = THREADS, arguments = tables.join(operand, operand, { "int 0", "pointer 0", "long 0" }) })
end

---@param routine Routine
---@param v table
local function score(routine, v)
  local asked, pitch, copies = v.asked, v.pack.pitch, v.pack.copies
  local queries = copies and "a_packed + first_query * " .. pitch * asked.input.size or "chunk_a"
  routine:gemm({ asked.precision, asked.real.name, asked.math, "nt", "count", "n", pitch, queries, pitch,
    copies and "b_packed" or "b", pitch, "all_scores", "scores_pitch", 1, 0 })
  if not v.pack.norms then return end
  routine:launch({ kernel = "finish", grid = "ceil_div(scores_pitch, 256 * $finish_width)", threads = THREADS,
    grid_y = "min(ceil_div(count, $pass_rows), 65535)", arguments = { "pointer all_scores", "int count",
      "int scores_pitch", "pointer a_norms + first_query * " .. asked.real.size, "pointer b_norms" } })
end

local plan = calls.plan({
  regions = function(_, v) return regions(v, "b", "n") end,
  prepare = function(routine, v) pack(routine, v, "b", "n") end,
  search = function(routine, v, prepared)
    calls.reserve(routine, regions(v, "a", "m"))
    if not prepared then pack(routine, v, "b", "n") end
    pack(routine, v, "a", "m")
    unfused.search(routine, v --[[@as Unfused]], function() score(routine, v) end, { bytes = chunks.BYTES })
  end,
})

---@param metric Metric
---@param padded boolean
---@return Recipe
local function recipe(metric, padded)
  return {
    template = "baseline/knn.cuh",
    method = function(v)
      return ("%scuBLAS + %s%s"):format(padded and "pad + " or "", v.pack.norms and "pass + " or "", v.selector_name)
    end,
    derive = function(v)
      v.asked, v.metric = v.problem, metric
      v.problem = tables.merge(v.asked, { output = v.asked.real })
      local epilogue = metric == "dot" and require("epilogue.scale")(false)
        or require("epilogue.distance")(metric --[[@as "euclid"|"cosine"]], false)
      operands.derive(v, epilogue, { aligned = padded, uncentred = true })
      v.width, v.finish_width, v.pass_rows = v.load_width, FINISH_WIDTH * 4 // v.asked.real.size, FINISH_ROWS
      chunks.derive(v, v.asked.real)
    end,
    plan = plan,
  }
end

---@param metric Metric
---@param problem Problem
---@return Recipe[]
return function(metric, problem)
  local aligned = problem.d * problem.input.size % 16 == 0
  local recipes, is_narrow = { recipe(metric, false) }, problem.input.size == 2
  -- In a wide type the folded copies serve as the padded ones, and a dot product gains nothing else from them.
  if is_narrow and not aligned then recipes[#recipes + 1] = recipe(metric, true) end
  if is_narrow or not aligned or metric ~= "dot" then recipes[#recipes + 1] = folded(metric, problem) end
  return recipes
end

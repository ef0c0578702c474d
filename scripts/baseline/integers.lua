-- The baselines for 8-bit integers and packed bits: cuBLAS in int8 (templates/baseline/integers.cuh). It has
-- no other integer type, so uint8 is copied less 128, and each bit is copied to a byte of its own.
local autotune = require("host.autotune")
local calls = require("knn.calls")
local chunks = require("baseline.chunks")
local dtypes = require("host.dtypes")
local operands = require("gemm.operands")
local scoring = require("knn.scoring")
local tables = require("host.table_tools")
local unfused = require("knn.unfused")

local THREADS, PACK_ROWS, FINISH_WIDTH, FINISH_ROWS = 256, 32, 4, 8
local SUMS_BYTES = 8
local MOST_TERMS = (1 << 31) // (255 * 255) -- beyond them, int32 could overflow
local COLUMNS = "round_up(n, 8)" -- cuBLAS wants the result's sizes aligned too

local baselines = {}

---@param v table
---@param metric Metric
local function derive(v, metric)
  local asked = v.problem
  v.asked, v.metric, v.width = asked, metric, operands.vector_width(asked.d, asked.input)
  v.shift = (metric == "hamming" or asked.input.is_signed) and 0 or 128
  v.pitch = autotune.round_up(metric == "hamming" and 8 * asked.d or asked.d, 16)
  v.copies = v.shift > 0 or v.pitch ~= asked.d or asked.n % 8 ~= 0
  v.has_sums = v.shift > 0 or metric ~= "dot"
end

---@param v table
---@param matrix "a"|"b"
---@return Region[]
local function regions(v, matrix)
  local rows = matrix == "a" and "m" or COLUMNS
  return { { name = matrix .. "_sums", bytes = ("%s * %d"):format(rows, SUMS_BYTES) },
    { name = matrix .. "_copy", bytes = ("%s * %d"):format(rows, v.copies and v.pitch or 0) } }
end

---@param routine Routine
---@param v table
---@param matrix "a"|"b"
local function pack(routine, v, matrix)
  if not (v.copies or v.has_sums) then return end
  local rows, packed_rows = matrix == "a" and "m" or "n", matrix == "a" and "m" or COLUMNS
  routine:launch({ kernel = "pack", grid = ("ceil_div(%s, %d)"):format(packed_rows, PACK_ROWS), threads = THREADS,
    arguments = { "pointer " .. matrix, "int " .. rows, "long " .. packed_rows, ("pointer %s_copy"):format(matrix),
      ("pointer %s_sums"):format(matrix) } })
end

---Multiplies `rows` rows of a, from `first` on, by all of b.
---@param routine Routine
---@param v table
---@param first Expression
---@param rows Expression
---@param products string has a pitch of COLUMNS
---@param results string? where a pass puts what it makes of them, if one is needed
---@param pitch Expression of the results
local function multiply(routine, v, first, rows, products, results, pitch)
  if not v.copies then routine:require("n % 8 == 0", "invalid") end
  routine:gemm({ "int8", "int32", "ieee", "nt", rows, COLUMNS, v.pitch,
    ("%s + %s * $pitch"):format(v.copies and "a_copy" or "a", first), v.pitch, v.copies and "b_copy" or "b", v.pitch,
    products, COLUMNS, 1, 0 })
  if not results then return end
  routine:launch({ kernel = "finish", grid = ("ceil_div(n, %d)"):format(THREADS * FINISH_WIDTH), threads = THREADS,
    grid_y = ("min(ceil_div(%s, %d), 65535)"):format(rows, FINISH_ROWS),
    arguments = { "pointer " .. products, "long " .. COLUMNS, "pointer " .. results,
      "long " .. pitch, "int " .. rows, "int n",
      ("pointer a_sums + %s * %d"):format(first, SUMS_BYTES), "pointer b_sums" } })
end

---@param problem Problem
---@return Recipe[]
function baselines.dot(problem)
  local crops = problem.n % 8 ~= 0
  return { {
    template = "baseline/integers.cuh",
    method = function(v)
      return (v.copies and "pack + " or "") .. "cuBLAS int8" .. ((crops or v.has_sums) and " + pass" or "")
    end,
    derive = function(v)
      derive(v, "dot")
      v.selector = false
    end,
    plan = function(run, v)
      run:done("m == 0 || n == 0")
      if crops then
        run:reserve("products", ("m * %s * 4"):format(COLUMNS))
      else
        run:require("n % 8 == 0", "invalid")
      end
      for _, matrix in ipairs({ "a", "b" }) do
        calls.reserve(run, regions(v, matrix))
        pack(run, v, matrix)
      end
      multiply(run, v, 0, "m", crops and "products" or "out", (crops or v.has_sums) and "out" or nil, "n")
    end,
  } }
end

---@param routine Routine
---@param v table
---@param prepared boolean
local function search(routine, v, prepared)
  calls.reserve(routine, regions(v, "a"))
  routine:reserve("found", "m * k * 4")
  if not prepared then pack(routine, v, "b") end
  pack(routine, v, "a")
  unfused.search(routine, v --[[@as Unfused]], function()
    multiply(routine, v, "first_query", "count", "all_scores", "all_scores", COLUMNS)
  end, { bytes = chunks.BYTES, values = "found + first_query * k * 4" })
  routine:launch({ kernel = "write_scores", grid = ("ceil_div(m * k, %d)"):format(THREADS), threads = THREADS,
    arguments = { "pointer found", "long m * k", "pointer scores" } })
end

---It ranks in fp32, over the products, which is quicker than writing fp64 scores but can round.
---@param metric Metric
---@param problem Problem
---@return Recipe[]
function baselines.knn(metric, problem)
  if metric ~= "hamming" and problem.d > MOST_TERMS then return {} end
  local is_inexact = metric == "cosine" or metric ~= "hamming" and problem.d * 255 * 255 > 1 << 24
  return { {
    template = "baseline/integers.cuh",
    method = function(v)
      return ("cuBLAS int8 + pass + %s%s"):format(v.selector_name, is_inexact and " (inexact: fp32 scores)" or "")
    end,
    is_inexact = is_inexact,
    derive = function(v)
      local score = scoring.score_type(problem, metric)
      v.problem = tables.merge(problem, { real = score, output = score })
      derive(v, metric)
      chunks.derive(v, dtypes.fp32)
    end,
    plan = calls.plan({ regions = function(_, v) return regions(v, "b") end,
      prepare = function(routine, v) pack(routine, v, "b") end, search = search }),
  } }
end

return baselines

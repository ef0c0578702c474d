-- What `dot` needs for 8-bit integers: exact int32 results, from the same mainloops and the same epilogue.
local autotune = require("host.autotune")
local integers = require("gemm.integers")
local operands = require("gemm.operands")
local rows_layout = require("gemm.rows_layout")
local tables = require("host.table_tools")
local words = require("host.words")

local THREADS = 256

---@class IntegerDot: Product
---@field asked Problem the call's own, in bytes. `problem` is in words
---@field byte_width integer the most bytes that every one of the caller's rows is aligned to
---@field pads_rows boolean the mainloop reads copies, whose rows are padded with zeros

---Rows are read in place if they are aligned as the mainloop needs. A copy's rows are whole cache lines, or
---whole sectors if they are short.
---@param asked Problem
---@param tensor_cores boolean
---@return Problem
local function product_of(asked, tensor_cores)
  local size = integers.word_size(tensor_cores)
  local in_place = asked.d % (tensor_cores and 16 or size) == 0
  return integers.product(asked, size, in_place and 1 or (tensor_cores and asked.d > 128 and 128 or 32) // size)
end

---@type Layout
local layout = {
  ---@param v IntegerDot
  derive = function(v, needs)
    rows_layout.derive(v, needs)
    v.depth, v.byte_width = v.problem.d, operands.vector_width(v.asked.d, v.asked.input)
    v.pads_rows = v.problem.d * v.problem.input.size > v.asked.d
  end,
  ---@param v IntegerDot
  source = function(v, side) return v.pads_rows and side .. "_padded" or v[side], v.problem.d end,
  ---@param v IntegerDot
  prepare = function(run, v)
    operands.check(run, tables.merge(v, { problem = v.asked }), v.byte_width)
    local row_bytes = v.problem.d * v.problem.input.size
    for _, side in ipairs(v.pads_rows and operands.SIDES or {}) do
      local rows = operands.extent(v, side)
      run:reserve(side .. "_padded", ("%s * %d"):format(rows, row_bytes))
      run:launch({ kernel = "pad_rows", grid = ("ceil_div(%s * %d, %d)"):format(rows, row_bytes // 16, THREADS),
        threads = THREADS, arguments = { "pointer " .. v[side], "int " .. rows, ("pointer %s_padded"):format(side) } })
    end
    return false
  end,
}

---@param name string a mainloop's
---@param epilogue Epilogue
---@return Family
local function family_of(name, epilogue)
  local family, tensor_cores = require("gemm." .. name)(epilogue), name ~= "fma"
  local function on_words(method)
    return method and function(problem, ...) return method(product_of(problem, tensor_cores), ...) end
  end
  return autotune.family(tables.merge(family, {
    supports = on_words(family.supports),
    parameters = tables.join(family.parameters, { not tensor_cores and integers.STEP or nil }),
    ---@param v IntegerDot
    derive = function(v)
      if not v.asked then v.asked, v.problem = v.problem, product_of(v.problem, tensor_cores) end
      family.derive(v)
    end,
    defaults = on_words(family.defaults),
    candidates = on_words(family.candidates),
    cost = function(c, problem, machine) return family.cost(c, product_of(problem, tensor_cores), machine) end,
    method = function(v) return v.asked.precision .. (tensor_cores and " tensor cores" or " multiply-add") end,
  }))
end

---@param problem Problem
local function refuse_overflow(problem)
  local largest_term = problem.input.is_signed and 128 * 128 or 255 * 255
  local longest = ((1 << 31) - 1) // largest_term
  if problem.input.is_integer and problem.d > longest then
    words.refuse("a dot product of %d terms in %s could overflow int32: d is at most %d, so use --fp64",
      problem.d, problem.precision, longest)
  end
end

---@param op Op for floating types
---@param floating Epilogue its epilogue
---@return Op
return function(op, floating)
  local epilogue = tables.merge(floating, { template = "gemm/pad_rows.cuh", layout = layout,
    values = tables.merge(floating.values, { resident = { "none" }, waves = { 1 } }) })
  local families = tables.map({ "wgmma", "mma", "fma" }, function(name) return family_of(name, epilogue) end)
  return autotune.op(tables.merge(op, {
    dtypes = tables.join(require("host.problem").FLOATING, integers.PRECISIONS),
    check = refuse_overflow,
    unit = function(problem)
      if problem.input.is_integer then return "tensor16", 0.5 end
      return op.unit(problem)
    end,
    families = tables.join(integers.only(op.families, false), integers.only(families, true)),
    baselines = function(problem, target)
      return problem.input.is_integer and require("baseline.integers").dot(problem) or op.baselines(problem, target)
    end,
  }))
end

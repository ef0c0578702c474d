-- Products with few rows in `a`, at one read of `b` (templates/gemm/skinny.cuh). sm_80 on.
local autotune = require("host.autotune")
local machines = require("host.machine")
local mainloops = require("gemm.mainloops")
local model = require("gemm.skinny_cost")
local operands = require("gemm.operands")
local tables = require("host.table_tools")

local ceil_div, SMS = autotune.ceil_div, mainloops.MANY_SMS
local WARP_N = { 8, 16, 24, 32, 48, 64 }

---@class Skinny: Product
---@field warp_m integer a warp's rows of b
---@field warp_n integer and of a
---@field loads integer the most 16-byte loads that a lane has in flight for each of its rows
---@field warps_d integer the warps of a block that share a sum
---@field cluster integer the blocks that share it
---@field step integer the terms of one instruction
---@field k_width integer the terms in a vector of a K-major operand
---@field run integer a lane's rows of b that are adjacent
---@field steps integer that each warp has to add, of 64 bytes a row
---@field grid integer blocks, for the problem's own sizes
---@field has_unaligned boolean a second kernel serves calls that are less aligned than the problem

---Tells the epilogue how wrong a sum can be. The norms of b's rows are summed here too, so they count.
---@param v Skinny
---@param step_terms integer
local function derive_error(v, step_terms)
  local d, splits = v.problem.d, v.warps_d * v.cluster
  v.chain = (v.promotes and 256 or 128) * step_terms
  local steps, joins = math.min(v.steps, v.chain // step_terms), splits + d // (splits * v.chain)
  -- As in mainloops.derive_error, roundings add up like a random walk, and truncations go one way.
  local truncates = v.problem.real.size == 4
  local ulps = math.sqrt(steps * (truncates and 1 or step_terms) + joins) + math.sqrt(steps + joins + step_terms // 4)
  -- A step is two instructions, in each of which the tensor cores truncate.
  if truncates then ulps = ulps + v.target.truncation.ulps * 2 * (v.promotes and 1 or steps) end
  if v.problem.precision == "fp32" then ulps = ulps + 4 end -- what the split into TF32 parts drops
  if v.epilogue.derive then v.epilogue.derive(v, ulps * 2.0 ^ -v.problem.real.fraction_bits) end
end

---Vectors are as wide as dense matrices of the problem's sizes allow.
---@param v Skinny
local function derive_widths(v)
  local problem = v.problem
  v.k_width = v.x_mn_major and v.y_mn_major and 1 or operands.vector_width(problem.d, problem.input)
  v.run = 1
  if v.x_mn_major or v.swapped then
    v.run = math.min(v.warp_m // 8, operands.vector_width(problem.n, v.x_mn_major and problem.input or problem.output))
  end
  v.has_unaligned = v.dynamic_d and (v.k_width > 1 or v.x_mn_major and v.run > 1)
end

---The values that depend on the configuration.
---@param v Skinny
local function derive_sizes(v)
  local problem = v.problem
  local size, step_terms = problem.input.size, 64 // problem.input.size
  derive_widths(v)
  v.tile_m = v.threads // 32 // v.warps_d * v.warp_m
  v.steps = ceil_div(problem.d, step_terms * v.warps_d * v.cluster)
  local loads = ceil_div(v.steps, ceil_div(v.steps, v.loads)) -- evened out, so that the last k-tile is not nearly empty
  v.tile_d = loads * step_terms
  v.grid = ceil_div(problem.n, math.max(v.tile_m, 1)) * ceil_div(problem.m, v.warp_n) * v.cluster

  local sums = v.warp_m * (v.warp_n + (v.has_vectors and 8 or 0)) * problem.real.size
  v.shared = v.warps_d * v.cluster > 1 and v.threads // 32 * sums or 0
  local function step_registers(rows, width) return rows // 2 * (size == 2 and width == 1 and 2 or 1) end
  local in_flight = step_registers(v.warp_m, v.x_mn_major and v.run or v.k_width)
    + step_registers(v.warp_n, v.y_mn_major and 1 or v.k_width)
  v.registers = sums // 128 + loads * in_flight + v.warp_m // 4 + 28
    + (v.promotes and 12 or 0) + (v.dynamic_d and 12 or 0) + (v.has_vectors and v.warp_m // 2 or 0)
  v.blocks = math.max(1, math.min(65536 // (v.threads * autotune.round_up(v.registers, 8)),
    v.target.shared_limit // (v.shared + 1024), 1024 // v.threads))
end

---@param v Skinny
---@param epilogue Epilogue
local function derive(v, epilogue)
  local size = v.problem.input.size
  v.resident, v.stages, v.order, v.tile_n = "b", 1, 1, 8
  operands.derive(v, epilogue, {})
  v.promotes = size == 4 or size == 2 and not v.longest_chain
  v.step = size < 8 and 32 // size or 4
  derive_sizes(v)
  derive_error(v, 64 // size)
end

---One table serves all of a problem's configurations, so each answer lasts until the next question.
---@param epilogue Epilogue
---@return Sizer
local function sizer(epilogue)
  local v = {}
  return function(c, problem, target)
    local is_new = v.problem ~= problem
    if is_new then v = { problem = problem, target = target } end
    v.warp_n, v.warp_m, v.loads, v.threads, v.warps_d, v.cluster = c.warp_n, c.warp_m, c.loads, c.threads, c.warps_d,
      c.cluster
    if is_new then derive(v, epilogue) else derive_sizes(v) end
    return v
  end
end

---@param m integer
---@return integer
local function covering(m)
  return tables.filter(WARP_N, function(it) return it >= m end)[1]
end

---@type Constraint[]
local constraints = {
  { name = "a warp takes all the rows of a, or half of more than 32",
    holds = function(v)
      local m = v.problem.m
      return v.warp_n == covering(m) or m > 32 and v.warp_n == covering(ceil_div(m, 2))
    end },
  { name = "the warps that share a sum fit in a block", holds = function(v) return v.tile_m > 0 end },
  { name = "clusters need sm_90", holds = function(v) return v.cluster == 1 or v.target.has.clusters end },
  { name = "a row is long enough for its loads", holds = function(v) return v.loads < 2 * v.steps end },
  { name = "a sum is split only if it is long, and over blocks only if they are few",
    holds = function(v)
      return (v.warps_d * v.cluster == 1 or v.steps >= 2) and (v.cluster == 1 or v.grid <= 4 * SMS)
    end },
  { name = "a warp's sums and loads fit in its registers",
    holds = function(v) return v.registers <= math.min(255, 65536 // v.threads) end },
  { name = "the warps' sums fit in shared memory", holds = mainloops.FITS_SHARED.holds },
}

---@type Parameter[]
local parameters = {
  { name = "warp_n", values = WARP_N },
  { name = "warp_m", values = { 16, 32, 64 } },
  { name = "loads", values = { 1, 2, 4, 8 } },
  { name = "threads", values = { 128, 256, 512 } },
  { name = "warps_d", values = { 1, 2, 4, 8, 16 } },
  { name = "cluster", values = { 1, 2, 4, 8 } },
}

---@param run Routine
---@param v Skinny
local function plan(run, v)
  local own = v.pack.centres and {
    { "const int *", "copied", "pointer copied" }, { "const Element *", "y_copy", "pointer y_packed" },
    { "unsigned ", "early_blocks", v.target.has.dependent_launch and "int $blocks * sm_count" or "int 0" },
  } or {}
  v.epilogue.plan(run, v, { v.tile_m, v.warp_n }, function(overlap)
    local function launch(kernel)
      run:launch({ kernel = kernel, grid = "ceil_div($rows, $tile_m) * ceil_div($columns, $warp_n) * $cluster",
        threads = v.threads, shared = v.shared, cluster = v.cluster, overlap = overlap,
        arguments = mainloops.arguments(v, own) })
    end
    if not v.has_unaligned then return launch("product") end
    local function aligned(side, width)
      return ("%s %% %d == 0 && %s %% %d == 0 && %s %% %d == 0"):format(v[side], width * v.problem.input.size,
        v[side .. "_step"], width, select(2, operands.extent(v, side)), width)
    end
    run:let("whole_vectors", aligned("x", v.x_mn_major and v.run or v.k_width)
      .. (v.y_mn_major and "" or " && " .. aligned("y", v.k_width)))
    run:when("whole_vectors", function() launch("product") end)
    run:when("!whole_vectors", function() launch("product_unaligned") end)
  end)
end

---With a very long sum and few rows of b, only a split over many more blocks fills the GPU.
---@param problem Problem
---@param target Target
---@return boolean
local function supports(problem, target)
  local most_blocks = ceil_div(problem.n, 16) * (target.has.clusters and 8 or 1)
  return target.has.mma_k16 and problem.math ~= "ieee" and problem.m <= WARP_N[#WARP_N]
    and (most_blocks >= SMS // 4 or problem.d * problem.input.size <= 64 * 1024)
end

---@param epilogue Epilogue
---@return Family
return function(epilogue)
  local sized = sizer(epilogue)
  local function candidates(problem, _, machine)
    return model.candidates(sized, covering(problem.m), problem, machine)
  end
  return autotune.family({
    name = "skinny",
    supports = supports,
    parameters = parameters,
    derive = function(v) derive(v, epilogue) end,
    constraints = constraints,
    defaults = function(problem, target)
      local machine = machines.of(target)
      local list = candidates(problem, target, machine)
      for _, c in ipairs(list) do
        c.time = model.time(sized(c, problem, target), machine)
      end
      table.sort(list, function(x, y) return x.time < y.time end)
      return list
    end,
    candidates = candidates,
    cost = model.cost(epilogue, sized),
    template = "gemm/skinny.cuh",
    plan = plan,
    method = function(v)
      return v.problem.precision == "fp32" and "fp32 split onto TF32 tensor cores" or mainloops.tensor_method(v)
    end,
  })
end

-- Checks outputs of which each element can be worked out by itself. A large one is sampled evenly,
-- and its other elements need only have been written. Every buffer that is not an input is checked.
local tables = require("host.table_tools")

local OPERATIONS_CHECKED = 8e9 -- keeps the fp64 reference to a fraction of a second
local FEWEST, MOST = 1 << 18, 1 << 22
local EXPECTED_BYTES = 24

---@class CheckedOutput: Buffer
---@field expect string the reference's function for it
---@field suffix string what tells its kernels from those of other outputs
---@field prefix string the same for its names in a plan; no argument's name starts with _
---@field number integer its place among the arguments, from 1; 0 for an only output

---@param arguments Argument[]
---@return CheckedOutput[]
local function outputs_of(arguments)
  local outputs = tables.filter(arguments, function(it) return it.kind == "output" or it.kind == "inout" end)
  return tables.map(outputs, function(it)
    if #outputs == 1 then return tables.merge(it, { expect = "expect", suffix = "", prefix = "", number = 0 }) end
    local number = tables.find(arguments, it)
    return tables.merge(it, { expect = "expect_" .. it.name, suffix = "_" .. number, prefix = "_" .. number .. "_",
      number = number })
  end)
end

---@type Checker
return {
  template = "harness/elementwise.cuh",
  plan = function(reference, compare, v)
    local problem = v.problem
    local each = problem.op.operations(problem) / (1.0 * (problem.m or 1) * (problem.n or 1))
    v.most_samples = math.floor(math.max(FEWEST, math.min(MOST, OPERATIONS_CHECKED / math.max(each, 1))))
    v.outputs = outputs_of(v.arguments)
    for _, output in ipairs(v.outputs) do
      local results, stride, expected = output.prefix .. "results", output.prefix .. "stride",
        output.prefix .. "expected"
      for _, routine in ipairs({ reference, compare }) do
        routine:size(results, ("(%s) * (%s)"):format(output.rows, output.columns))
        routine:size(stride, ("max(1, ceil_div(%s, $most_samples))"):format(results))
        routine:reserve(expected, ("ceil_div(%s, %s) * %d"):format(results, stride, EXPECTED_BYTES))
      end
      reference:launch({ kernel = "compute_expected" .. output.suffix, grid = "8 * sm_count", threads = 256,
        arguments = v.passed("long " .. stride, "pointer " .. expected) })
      compare:launch({ kernel = "compare_with_expected" .. output.suffix, grid = "8 * sm_count", threads = 256,
        arguments = v.passed("long " .. stride, "pointer " .. expected, "pointer verdict") })
    end
  end,
}

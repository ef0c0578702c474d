-- Checks an op that has no reference. The tuner first puts what is right in the outputs, by running the
-- first default or from the caller's answers. `reference` keeps a copy, and `compare` holds variants to it.
local programs = require("host.program")
local spaces = require("host.space")
local tables = require("host.table_tools")

-- By bits: how far apart results may be, as a share of their size, when sums are taken in another order.
local TOLERANCES = { [16] = 0x1p-6, [32] = 1e-5, [64] = 1e-12 }
local TOTALS_BYTES = 16

---@class Agreement: Checker
local agreement = { template = "harness/agreement.cuh" }

---@param arguments Argument[]
---@return Buffer[]
local function checked_outputs(arguments)
  return tables.filter(arguments, function(it)
    return (it.kind == "output" or it.kind == "inout") and it.checked ~= false
  end)
end

---@param reference Routine
---@param compare Routine
---@param v table
function agreement.plan(reference, compare, v)
  local outputs, given = checked_outputs(v.arguments), v.problem.op.tolerance
  v.dtypes = tables.map(tables.unique(tables.map(outputs, function(it) return it.dtype end)), function(dtype)
    local usual = dtype.exponent_bits and TOLERANCES[dtype.bits] or 0
    return { name = dtype.name, is_exact = usual == 0 and not given, of_mean = given and 0 or usual,
      relative = given and (given.relative or 0) or usual, absolute = given and given.absolute or 0 }
  end)
  for _, output in ipairs(outputs) do
    local number = tables.find(v.arguments, output)
    local count, kept, totals = "_count_" .. number, "_kept_" .. number, "_totals_" .. number
    for _, routine in ipairs({ reference, compare }) do
      routine:size(count, ("(%s) * (%s)"):format(output.rows, output.columns))
      routine:reserve(kept, ("%s * %d"):format(count, output.dtype.size))
      routine:reserve(totals, TOTALS_BYTES)
    end
    local passed = { "pointer " .. output.name, "long " .. count, "pointer " .. kept, "pointer " .. totals }
    reference:clear(totals, TOTALS_BYTES)
    reference:launch({ kernel = "keep_" .. output.dtype.name, grid = "8 * sm_count", threads = 256,
      arguments = passed })
    compare:launch({ kernel = "compare_" .. output.dtype.name, grid = "8 * sm_count", threads = 256,
      arguments = tables.join(passed, { "int " .. number, "pointer verdict" }) })
  end
end

---What stands in for the reference. It ignores --family and --config, so that results mean one thing.
---@param problem Problem
---@param target Target
---@return Program? # nil if no output is checked
---@return string # a warning for the user
function agreement.first_default(problem, target)
  if #checked_outputs(problem.op.buffers(problem)) == 0 then
    return nil, problem.name .. " has nothing to compare its results with, so they are not checked"
  end
  local offered = spaces.select(problem, target)
  for _, space in ipairs(offered) do
    local config = spaces.default(space)
    if config then
      return programs.make(space.family, assert(spaces.resolve(space, config))),
        ("%s has no reference, so variants need only agree with the first default: %s %s"):format(problem.name,
          space.family.name, config:sub(1, 350))
    end
  end
  return spaces.refuse_empty(offered), ""
end

return agreement

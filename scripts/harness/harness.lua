-- Everything that measuring a problem takes: the checking code, the trials, the baselines, the floor.
local Routine = require("host.plan")
local data = require("harness.data")
local dtypes = require("host.dtypes")
local expand = require("host.expand")
local problems = require("host.problem")
local programs = require("host.program")
local tables = require("host.table_tools")
local trials = require("harness.trials")

---@class Harness
---@field code Program
---@field trials Trial[]
---@field others Trial[] the timed trial on other kinds of data
---@field baselines Program[]
---@field first_default Program? what stands in for a reference that the op lacks
---@field caveat string what the user should know of such checks; else empty
---@field cpu string
---@field operations number
---@field bytes number
---@field sm_cycles number

---@class Checker applies an op's reference. Its kernels take the call's arguments first.
---@field template string
---@field plan fun(reference: Routine, compare: Routine, v: table) also `v.calibrate`, if a scalar is calibrated

local harness = {}

local PASSED_AS = {
  input = "pointer", output = "pointer", inout = "pointer", size = "long", float = "real", double = "real",
}
local KINDS = tables.frozen(data.FILLS)
local WHOLE_DEVICE = "8 * sm_count"

---@param arguments Argument[]
---@param ... Argument
---@return Argument[]
local function followed_by(arguments, ...)
  return tables.join(arguments, { ... })
end

---@param v table
---@return Routine
local function fill(v)
  local arguments = followed_by(v.arguments, { name = "kind", kind = "size" }, { name = "seed", kind = "size" })
  for index, argument in ipairs(arguments) do
    if argument.kind == "input" then arguments[index] = tables.merge(argument, { kind = "output" }) end
  end
  local routine = Routine.new("fill", arguments, v)
  routine:launch({ kernel = "fill_inputs", grid = WHOLE_DEVICE, threads = 256,
    arguments = v.passed("int kind", "long seed") })
  return routine
end

---@param v table
---@return Routine digest
---@return Routine settle
local function instruments(v)
  local bytes = { name = "bytes", kind = "size" }
  local digest = Routine.new("digest", {
    { name = "data", kind = "input", dtype = dtypes.byte }, bytes,
    { name = "sum", kind = "inout", dtype = dtypes.int64 },
  }, v)
  digest:launch({ kernel = "digest_bytes", grid = WHOLE_DEVICE, threads = 256,
    arguments = { "pointer data", "long bytes", "pointer sum" } })
  local settle = Routine.new("settle", { { name = "junk", kind = "inout", dtype = dtypes.byte }, bytes }, v)
  settle:launch({ kernel = "evict_cache", grid = WHOLE_DEVICE, threads = 256,
    arguments = { "pointer junk", "long bytes" } })
  settle:launch({ kernel = "idle", grid = 1, threads = 1, arguments = { "long 600000" } })
  return digest, settle
end

---@param problem Problem
---@param target Target
---@return Program
function harness.code(problem, target)
  local v = { problem = problem, target = target, arguments = problems.arguments(problem), kinds = KINDS }
  function v.passed(...) -- a kernel's arguments: the call's, then these
    return followed_by(tables.map(v.arguments, function(it) return PASSED_AS[it.kind] .. " " .. it.name end), ...)
  end
  local checker = problem.op.checker or require("harness.elementwise")
  local reference = Routine.new("reference", v.arguments, v)
  local verdict = { name = "verdict", kind = "inout", dtype = dtypes.byte }
  local compare = Routine.new("compare", followed_by(v.arguments, verdict), v)
  if #tables.filter(v.arguments, function(it) return it.is_calibrated end) > 0 then
    v.calibrate = Routine.new("calibrate", followed_by(v.arguments, { name = "seed", kind = "size" }, verdict), v)
  end
  checker.plan(reference, compare, v)
  local templates = { "harness/call.cuh", "harness/fill.cuh", "harness/instruments.cuh", checker.template }
  local routines = tables.join({ fill(v), reference, compare, instruments(v) }, { v.calibrate })
  return programs.assemble(expand(templates, v), routines, v, "harness")
end

---@param problem Problem
---@param target Target
---@param data_name string?
---@return Harness
function harness.make(problem, target, data_name)
  local op, asked = problem.op, data.asked(problem, data_name)
  local list = trials.list(problem, asked)
  local bytes = 0
  for _, buffer in ipairs(list[1].buffers) do
    bytes = bytes + buffer.bytes
  end
  local unit, factor = problem.real.name, nil
  if op.unit then unit, factor = op.unit(problem) end
  local operations, first_default, caveat = op.operations(problem), nil, ""
  if not op.reference then first_default, caveat = require("harness.agreement").first_default(problem, target) end
  return {
    code = harness.code(problem, target),
    trials = list,
    first_default = first_default,
    caveat = caveat,
    others = tables.map(data.others(problem, asked), function(kind) return trials.timed(problem, kind) end),
    baselines = tables.map(op.baselines and op.baselines(problem, target) or {}, function(recipe)
      local v = { problem = problem, target = target }
      if recipe.derive then recipe.derive(v) end
      return programs.make(recipe, v)
    end),
    cpu = op.cpu or "",
    operations = operations,
    bytes = op.bytes and op.bytes(problem) or bytes,
    sm_cycles = operations * (factor or 1) / target.rates[unit],
  }
end

return harness

-- The interface that ops and families are declared through: ours, and users' (docs/kernels.md).
local dtypes = require("host.dtypes")
local fields = require("host.fields")

---@class Buffer
---@field name string
---@field kind "input"|"output"|"inout"
---@field dtype Dtype
---@field rows Expression sums and products of the call's sizes
---@field columns Expression
---@field used_columns string? the size that is a row's length, if `columns` is a leading dimension
---@field read_if string? for an inout buffer: the scalar that, when it is 0, keeps a call from reading it
---@field optional boolean? a call may leave it out
---@field range Expression[]? the least value that test data has, and one that it stays under
---@field checked boolean? false for an output that variants need not agree on
---@field last integer? an epilogue's argument's place among those
---@field given_as string? and what callers call it
---@field is_extra boolean? an option adds it, and a run on host arrays takes it by name

---@class Scalar an argument that follows the sizes
---@field name string
---@field kind "size"|"float"|"double"
---@field last integer? as a Buffer's
---@field given_as string? the same
---@field value number what checks and timings pass; the timed one is also its default
---@field empties string? a size that a launch takes to be 0 when this is, so that nothing along it is read
---@field is_required boolean? it has no default
---@field refuses_nan boolean? a call with a NaN for it is invalid
---@field is_calibrated boolean? checks and timings pass what the checker's `calibrate` finds from their data

---@class Option a problem flag of the op's own
---@field name string
---@field values string[]? the default first; without these it is a switch
---@field device_only string? for a switch: why, when it is set, the op cannot take host arrays

---The best k, or all that are at most or at least a radius.
---@alias Merge "largest"|"smallest"|"at most"|"at least"

---@class Op
---@field interface integer the version of this interface that it was written for
---@field name string
---@field aliases string[]?
---@field shape string[] the sizes that --shape gives: m, n and d, or in a user's op any names
---@field default_shape integer[]
---@field default_k integer? if it selects, and so takes --k
---@field fixed string[]? sizes that its kernels are specialised to
---@field multiples table<string, integer>? what sizes must be multiples of
---@field takes_no_range string? why not, if a user's op cannot be given a range of shapes
---@field dtypes string[]? by default, the floating ones
---@field maths string[]?
---@field widens boolean? it takes --out-dtype fp32, and gives int32 for integers
---@field check fun(problem: Problem)? refuses a problem that it cannot do
---@field fuse fun(problem: Problem, text: string)? if it takes --epilogue: gives the problem that expression
---@field options Option[]?
---@field buffers fun(problem: Problem): Buffer[]
---@field scalars (fun(problem: Problem, stage: string): Scalar[])?
---@field tiled string[]? the sizes along which calls on parts can stand for one on the whole
---@field merge (fun(problem: Problem): Merge)? if it selects: which of its tiles' results a row keeps
---@field operations fun(problem: Problem): number
---@field unit (fun(problem: Problem): string, number?)? the best unit, and its operations a useful one
---@field bytes (fun(problem: Problem): number)? the least that a call moves; by default, all its buffers
---@field reference string? the template that says what is right
---@field tolerance { absolute: number?, relative: number? }? how far apart variants may be, if there is none
---@field version string? for an op with no reference: it changes when what the op computes does
---@field deterministic boolean? false if two calls may give different bits
---@field checker Checker? how the reference is applied; by default element by element
---@field judge Checker? its other name, for op files
---@field hard string[]? the kinds of data that finalists must also get right
---@field data_dependent boolean? its time can depend on the data, so close finalists are timed on several kinds
---@field largest_result (fun(rows: RowBounds): number)? how large a result can be, if it can overflow
---@field long_shape integer[]? a shape that kernels are also checked at, if small ones leave paths untried
---@field families Family[] the most promising first
---@field baselines (fun(problem: Problem, target: Target): Recipe[])?
---@field edition string? set for a user's op: it tells ops of one name apart
---@field is_corrected boolean? a winner whose code has changed gives its configuration alone: old code may be wrong
---@field corrected_as string? the kind of op in host/tables/corrections.lua whose rows apply, if not its own
---@field cpu string? which CPU baseline applies

---@class Parameter
---@field name string
---@field values (integer|string)[]

---@class Variant what every recipe's `v` starts from. A family's class adds its parameters and derived values.
---@field problem Problem
---@field target Target

---@class Constraint
---@field name string what must hold, for the message when nothing does
---@field own Parameter[]? these are checked apart. It must depend on no others, and constraints without this field
---must not depend on these, even through `derive`
---@field holds fun(v: table): boolean

---@class Recipe how to make a program. `v` holds `problem`, `target`, parameters and derived values.
---One that builds on another's kernel may set `problem` to that kernel's, and keep its own in `asked`.
---@field template string?
---@field source (string|fun(v: table): string)? in place of that, a user's plain .cu
---@field defines (table|fun(v: table): table)? macros, besides a plain source's parameters
---@field compiler_options (string[]|fun(v: table): string[])?
---@field write (fun(v: table): string)? gives the source, once the plan is made, if one template does not
---@field plan fun(run: Routine, v: table, add_routine: fun(name: string, arguments: Argument[]): Routine)
---@field method string|fun(v: table): string
---@field derive fun(v: table)? adds values that follow from the others
---@field needs_defaults boolean? set for a baseline that is right only where scalars have their defaults
---@field is_inexact boolean? set for a baseline that gives up our accuracy for speed
---@field inspect fun(program: Program)? set for a user's recipe: it refuses a faulty program

---@class Family: Recipe
---@field name string
---@field supports (fun(problem: Problem, target: Target): boolean)?
---@field parameters Parameter[]
---@field constraints Constraint[]?
---@field defaults (fun(problem: Problem, target: Target): table[])? sound configurations, best first
---@field candidates (fun(problem: Problem, target: Target, machine: Machine): table[])? to rank; else the defaults
---@field cost Cost?

---Microseconds on ordinary data, from the parameters in `c`, and any more to be expected on other data.
---@alias Cost fun(c: table, problem: Problem, machine: Machine): number, number?

local autotune = { interface = 1, dtypes = dtypes }

local OP_FIELDS = {
  interface = "number", name = "string", aliases = "table?", shape = "table", default_shape = "table",
  default_k = "number?", fixed = "table?", dtypes = "table?", maths = "table?", widens = "boolean?",
  options = "table?", buffers = "function", scalars = "function?", operations = "function",
  unit = "function?", reference = "string?", checker = "table?", hard = "table?", families = "table",
  baselines = "function?", cpu = "string?", long_shape = "table?", tiled = "table?", merge = "function?",
  judge = "table?", data_dependent = "boolean?", largest_result = "function?", is_corrected = "boolean?",
  check = "function?", fuse = "function?", multiples = "table?", bytes = "function?", tolerance = "table?",
  version = "string?", deterministic = "boolean?", corrected_as = "string?",
}

local FAMILY_FIELDS = {
  name = "string", supports = "function?", parameters = "table", constraints = "table?",
  defaults = "function?", candidates = "function?", cost = "function?", derive = "function?", template = "string?",
  plan = "function", method = "string or function", source = "string or function?", defines = "table or function?",
  compiler_options = "table or function?",
}

---@param op Op
---@return Op
function autotune.op(op)
  local faults = fields.here()
  if type(op) == "table" and op.interface and op.interface ~= autotune.interface then
    faults:raise("interface", "this program offers interface %d, not %s", autotune.interface, op.interface)
  end
  faults:check("an op", op, OP_FIELDS)
  if #op.shape ~= #op.default_shape then
    faults:raise("default_shape", "'shape' and 'default_shape' differ in length")
  end
  return op
end

---@param family Family
---@return Family
function autotune.family(family)
  fields.here():check("a family", family, FAMILY_FIELDS)
  return family
end

---@param count integer
---@param step integer
---@return integer
function autotune.ceil_div(count, step)
  return (count + step - 1) // step
end

---@param count integer
---@param step integer
---@return integer
function autotune.round_up(count, step)
  return autotune.ceil_div(count, step) * step
end

return autotune

-- What the fields of a user's op and families must hold, beyond their types.
local data = require("harness.data")
local dtypes = require("host.dtypes")
local export_names = require("host.export.names")
local problems = require("host.problem")
local sources = require("host.sources")
local tables = require("host.table_tools")
local words = require("host.words")

local MOST_PARAMETERS, MOST_VALUES, LONGEST_NAME = 32, 255, 40 -- within tuner/core/space.h's
local MOST_SIZES = 6

-- What plans and the harness's kernels call things of their own.
local TAKEN = words.split("m n d k workspace sm_count kind seed stride expected verdict data results columns sample "
  .. "index got truth error worst read write expect sampled bytes sum junk byte", " ")
local PROBLEM_FIELDS = words.split("op name precision input output real math options text is_prepared problem_class",
  " ")

local checks = {}

---@param place Place
---@param what string
---@param name any
---@param pattern string
---@param rule string the pattern, in words
function checks.name(place, what, name, pattern, rule)
  if type(name) ~= "string" or not name:find(pattern) or #name > LONGEST_NAME then
    place:raise(name, "%s takes %s, at most %d, unlike '%s'", what, rule, LONGEST_NAME, name)
  end
end

---@param place Place
---@param name string
function checks.argument_name(place, name)
  checks.name(place, "an argument's name", name, "^%a[%w_]*$", "letters, digits and '_'")
  if tables.find(TAKEN, name) or dtypes[name] or export_names.is_taken(name) then
    place:raise(name, "'%s' already has a meaning in plans, checks or C++: choose another name", name)
  end
end

---@param place Place
---@param what string
---@param names any[]
function checks.distinct(place, what, names)
  local seen = {}
  for _, name in ipairs(tables.map(names, tostring)) do
    if seen[name] then place:raise(name, "the %s '%s' is there twice", what, name) end
    seen[name] = true
  end
end

---@param place Place
---@param field string
---@param list table?
---@param fewest integer
---@param most integer
function checks.list(place, field, list, fewest, most)
  if not list then return end
  if #tables.keys(list) ~= #list then place:raise(field, "'%s' must be a list, with no keys and no gaps", field) end
  if #list < fewest or #list > most then
    place:raise(field, "'%s' takes %d to %d items, not %d", field, fewest, most, #list)
  end
end

---@param place Place
---@param field string
---@param name string
function checks.template(place, field, name)
  if not sources.find(name) then
    place:raise(field, "there is no template '%s': put it beside the op file, or write its text here", name)
  end
end

---@param place Place
---@param op table
---@param field string
---@param choices string[]
---@param fewest integer
local function check_choices(place, op, field, choices, fewest)
  checks.list(place, field, op[field], fewest, #choices)
  for _, item in ipairs(op[field] or {}) do
    place:of(field):choose(("word in '%s'"):format(field), item, choices)
  end
  checks.distinct(place:of(field), "word", op[field] or {})
end

---@param place Place
---@param field string
---@param value any
---@param limit integer
local function check_size(place, field, value, limit)
  if math.type(value) ~= "integer" or value < 1 or value > limit then
    place:raise(field, "'%s' takes whole numbers from 1 to %d, not %s", field, limit, value)
  end
end

---@param place Place
---@param options Option[]
local function check_options(place, options)
  for _, option in ipairs(options) do
    place:check("an option", option, { name = "string", values = "table?" })
    checks.name(place, "an option's name", option.name, "^%l[%l%d_-]*$", "small letters, digits, '_' and '-'")
    checks.list(place:of(option.name), "values", option.values, 1, MOST_VALUES)
    for _, value in ipairs(option.values or {}) do
      checks.name(place:of(option.name), "an option's value", value, "^[%w_.]+$", "a string of letters and digits")
    end
  end
  checks.distinct(place, "option", tables.names(options))
end

---@param op Op
---@param place Place
local function check_shape(op, place)
  checks.list(place, "shape", op.shape, 1, MOST_SIZES)
  for _, name in ipairs(op.shape) do
    if not tables.find({ "m", "n", "d" }, name) then checks.argument_name(place:of("shape"), name) end
    if tables.find(PROBLEM_FIELDS, name) then
      place:of("shape"):raise(name, "a problem already has a field '%s': choose another name", name)
    end
  end
  checks.distinct(place:of("shape"), "size", op.shape)
  for _, name in ipairs(tables.keys(op.multiples or {})) do
    place:of("multiples"):choose("size", name, op.shape)
    check_size(place, "multiples", op.multiples[name], problems.limit(op, name))
  end
end

---@param op Op
---@param place Place
local function check_tolerance(op, place)
  if op.reference then place:raise("tolerance", "the reference gives the tolerance: leave 'tolerance' out") end
  place:of("tolerance"):check("a tolerance", op.tolerance, { absolute = "number?", relative = "number?" })
  for name, value in pairs(op.tolerance) do
    local is_sound = value >= 0 and value < math.huge
    if not is_sound then place:raise(name, "a tolerance is a number from 0 up, not %s", value) end
  end
end

---@param op Op
---@param place Place
function checks.op(op, place)
  checks.name(place, "an op's name", op.name, "^%l[%l%d-]*$", "small letters, digits and '-'")
  for _, field in ipairs({ "aliases", "cpu", "tiled", "merge", "fuse", "check", "is_corrected", "corrected_as" }) do
    if op[field] then place:raise(field, "'%s' is for built-in ops alone: leave it out", field) end
  end
  check_shape(op, place)
  check_choices(place, op, "fixed", problems.sizes(op), 0)
  check_choices(place, op, "dtypes", problems.PRECISIONS, 1)
  check_choices(place, op, "maths", problems.MATHS, 1)
  check_choices(place, op, "hard", data.HARD, 0)
  for index, size in ipairs(op.shape) do
    check_size(place, "default_shape", op.default_shape[index], problems.limit(op, size))
  end
  if op.default_k then check_size(place, "default_k", op.default_k, problems.limit(op, "k")) end
  for index = 1, not op.long_shape and 0 or problems.has_own_sizes(op) and #op.shape or 3 do
    check_size(place, "long_shape", op.long_shape[index], problems.limit(op, "n"))
  end
  checks.list(place, "options", op.options, 0, MOST_PARAMETERS)
  check_options(place:of("options"), op.options or {})
  checks.list(place, "families", op.families, 1, MOST_VALUES)
  if op.reference then checks.template(place, "reference", op.reference) end
  if op.tolerance then check_tolerance(op, place) end
  if op.checker and not op.reference then place:raise(nil, "an op with a checker needs the field 'reference'") end
end

---@param place Place
---@param parameter Parameter
local function check_parameter(place, parameter)
  place:check("a parameter", parameter, { name = "string", values = "table" })
  checks.name(place, "a parameter's name", parameter.name, "^%a[%w_]*$", "letters, digits and '_'")
  place = place:of(parameter.name)
  if tables.find({ "problem", "target", "asked", "include" }, parameter.name) then
    place:raise(nil, "'%s' already has a meaning in templates: choose another name", parameter.name)
  end
  checks.list(place, "values", parameter.values, 1, MOST_VALUES)
  for _, value in ipairs(parameter.values) do
    if math.type(value) ~= "integer" and not (type(value) == "string" and value:find("^[%w_]+$")) then
      place:raise(nil, "the values of '%s' must be whole numbers or single words, unlike %s", parameter.name, value)
    end
  end
  checks.distinct(place, "value", parameter.values)
end

---@param family Family
---@param place Place
function checks.family(family, place)
  checks.name(place, "a family's name", family.name, "^%l[%l%d-]*$", "small letters, digits and '-'")
  checks.list(place, "parameters", family.parameters, 1, MOST_PARAMETERS)
  for _, parameter in ipairs(family.parameters) do
    check_parameter(place:of("parameters"), parameter)
  end
  checks.distinct(place:of("parameters"), "parameter", tables.names(family.parameters))
  checks.list(place, "constraints", family.constraints, 0, MOST_VALUES)
  for _, constraint in ipairs(family.constraints or {}) do
    place:of("constraints"):check("a constraint", constraint, { name = "string", holds = "function" })
  end
end

return checks

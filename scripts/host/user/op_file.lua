-- Runs the --op-file. Its op goes through the interface that built-in ones do, and is then checked
-- more closely, so that a mistake is reported at its line and not where it would do harm.
local agreement = require("harness.agreement")
local autotune = require("host.autotune")
local checks = require("host.user.checks")
local fields = require("host.fields")
local host = require("host.services")
local problems = require("host.problem")
local recipes = require("host.user.recipes")
local sandbox = require("host.sandbox")
local signature = require("host.user.signature")
local sources = require("host.sources")
local tables = require("host.table_tools")
local target_of = require("host.targets")
local words = require("host.words")

---@param text string a template
---@return string # with its Lua's divisions respelt, which a digest would take for comments
local function respelt(text)
  local function divisions(lua) return (lua:gsub("//", "/ /")) end
  return (("\n" .. text):gsub("\n[ \t]*@[^\n]*", divisions):gsub("%$%b{}", divisions))
end

---@param name string
---@param seen table<string, boolean>
---@return string # a template of the user's, followed by those of the user's that it includes
local function with_includes(name, seen)
  local source = not seen[name] and sources.find(name)
  seen[name] = true
  if not source or not source.is_own then return "" end
  local texts = { respelt(source.text) }
  for included in source.text:gmatch("@[ \t]*include[ \t(]*[\"']([^\"'\n.][^\"'\n]*)") do
    texts[#texts + 1] = with_includes(included, seen)
  end
  return table.concat(texts, "\n")
end

---Stored results hold for what an op computes and how it is called, whatever its families become.
---@param op Op
---@param reference string
---@return string
local function edition_of(op, reference)
  local arguments = tables.map(problems.arguments(problems.of(op, {})), function(it)
    ---@cast it Buffer
    return ("%s %s %s %s %s"):format(it.name, it.kind, it.dtype and it.dtype.name, it.rows, it.columns)
  end)
  return host.digest(table.concat(arguments, "\n") .. "\n" .. reference .. (op.version and "\n" .. op.version or ""))
    :sub(1, 8)
end

---With no reference, an op computes what its first default does, unless it has a `version` to say when that changes.
---@param op Op
---@return string
local function stand_in_for_reference(op)
  local tolerance, problem = op.tolerance or {}, problems.of(op, {})
  local unchecked = tables.filter(op.buffers(problem), function(it) return it.checked == false end)
  local text = ("%s %s %s"):format(tolerance.absolute, tolerance.relative, table.concat(tables.names(unchecked), " "))
  if op.version then return text end
  -- It may need another device or precision than the usual. A fault in it is reported when it is used.
  local is_made, program = host.pcall(agreement.first_default, problem, target_of())
  return text .. (is_made and program and " " .. program.hash or "")
end

---An only output is checked against `expect`, and each of several against `expect_` and its name.
---@param op Op
---@param reference string
---@param place Place
local function check_reference(op, reference, place)
  local outputs = tables.filter(op.buffers(problems.of(op, {})), function(it) return it.kind ~= "input" end)
  for _, output in ipairs(outputs) do
    local name = #outputs > 1 and "expect_" .. output.name or "expect"
    if not reference:find("%f[%w_]" .. name .. "%s*%(") then
      place:raise("reference", "the reference must define `Expected %s(const Call &, long long, long long)`", name)
    end
  end
end

---@param op Op
---@param place Place
---@param families table<Family, Family> the checked form of each that was declared
---@return Op
local function checked_op(op, place, families)
  op = tables.merge(op, { checker = op.checker or op.judge })
  checks.op(op, place)
  local reference = op.reference and with_includes(op.reference, {})
  local checked = tables.merge(op, signature.checked(op))
  if reference and not op.checker then check_reference(checked, reference, place) end
  checked.families = tables.map(op.families, function(family)
    return families[family] or place:raise("families", "each of 'families' must come from autotune.family { ... }")
  end)
  checks.distinct(place:of("families"), "family", tables.names(checked.families))
  checked.baselines = op.baselines and recipes.baselines(op.baselines)
  for _, family in ipairs(checked.families) do
    if family.source or family.compiler_options then checked.takes_no_range = "a family has a source or options" end
  end
  if problems.has_own_sizes(op) then checked.takes_no_range = "its sizes are not m, n and d" end
  checked.checker = op.checker or not reference and agreement or nil
  local computes = reference ~= "" and reference or op.reference or stand_in_for_reference(checked)
  checked.edition = edition_of(checked, computes)
  return checked
end

---@param find_built_in fun(name: string): Op?
---@return Op
return function(find_built_in)
  local ops, families, interface = {}, {}, tables.merge(autotune)
  function interface.family(family)
    families[family] = recipes.family(autotune.family(family), fields.here())
    return family
  end
  function interface.op(op)
    local place = fields.here()
    if find_built_in(autotune.op(op).name) then
      place:raise(op.name, "the op '%s' is built in: choose another name", op.name)
    end
    ops[op] = checked_op(op, place, families)
    return op
  end
  local path = host.op_path --[[@as string]]
  if path:find("%.cuh?$") then
    words.refuse("%s is CUDA, and --op-file takes a Lua file that says how to call it: copy examples/stencil.lua and "
      .. "name this file as its `source`, or in Python call autotune.tune_kernel (docs/kernels.md)", path)
  end
  local result = sandbox.run(path, sources.op_text, { autotune = interface })
  local last_line = sources.op_line(#sources.op_text:gsub("\n+$", ""))
  if not ops[result] then words.refuse("%s:%d: end the file with `return autotune.op { ... }`", path, last_line) end
  return ops[result]
end

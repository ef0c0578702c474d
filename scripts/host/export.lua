-- Wraps a program as a standalone .cu and its header (docs/exports.md).
local comment = require("host.export.comment")
local data = require("harness.data")
local directives = require("host.export.directives")
local entries = require("host.export.entries")
local expand = require("host.expand")
local harness = require("harness.harness")
local names = require("host.export.names")
local parameters = require("host.export.parameters")
local problems = require("host.problem")
local reader = require("host.export.reader")
local routines = require("host.export.routines")
local tables = require("host.table_tools")
local trials = require("harness.trials")

---@alias Code { source: string, plan: string, method: string }

---@class Printed a program as C++
---@field source string its kernels
---@field includes string the headers that they need
---@field routines PrintedRoutine[]
---@field uses table<string, boolean> the helpers and launch features that its routines need

---@param text string
---@return string # without #line, and without the blank lines that a template's Lua leaves
local function tidied(text)
  return (("\n" .. text):gsub("\n#line %d+ [^\n]*", ""):gsub("\n\n\n+", "\n\n"):gsub("^\n+", ""):gsub("\n+$", ""))
end

---Keeps a source's kernels from the linker, and its macros from the rest of the file.
---@param source string
---@return string
local function contained(source)
  local lines = { (tidied(directives.without_pragmas(source)):gsub('extern%s*"C"(%s[^;{}]-__global__)', "static%1")
    :gsub('extern%s*"C"%s*{', 'extern "C++" {')) }
  return table.concat(tables.join(lines, parameters.undefinitions(source)), "\n")
end

---@param code Code
---@param namespace string where its kernels will be
---@param sizes string[] the problem's
---@param scalars Scalar[] the op's, whose rules hold for a stored plan of any age
---@return Printed
local function printed(code, namespace, sizes, scalars)
  local uses, kernels = {}, { namespace = namespace, parameters = parameters.of_kernels(code.source) }
  local list = tables.map(reader.read(code.plan), function(routine)
    for _, it in ipairs(routine.name == "run" and scalars or {}) do
      if it.empties then table.insert(routine.steps, 1, { verb = "empty", fields = { it.name, it.empties } }) end
    end
    for _, it in ipairs(scalars) do
      if it.refuses_nan and tables.find(tables.names(routine.arguments), it.name) then
        table.insert(routine.steps, 1, { verb = "refuse_nan", fields = { it.name } })
      end
    end
    return routines.print(routine, kernels, sizes, uses)
  end)
  return { source = contained(code.source), includes = directives.includes(code.source), routines = list,
    uses = uses }
end

---@param problem Problem
---@param target Target
---@param code Code
---@param facts table<string, string> as generate_export lists them
---@param covered { range: Range, parts: Part[] }? if it is for a range, of which `problem` is the largest size
---@return string[] # name, source, header
return function(problem, target, code, facts, covered)
  local name = names.checked(facts.name or (problem.name:gsub("-", "_") .. "_" .. problem.precision))
  local sizes = problems.sizes(problem.op)
  local v = {
    name = name,
    namespace = name .. "_detail",
    capability = target.capability,
    arch = target.arch,
    -- No later architecture runs wgmma, so such kernels need exactly this one.
    arch_specific = target.has.wgmma and code.source:find("wgmma.", 1, true) ~= nil,
    gencode = ("-gencode arch=compute_%s,code=sm_%s"):format(target.arch, target.arch),
    program = printed(code, "kernels", sizes, problem.op.scalars and problem.op.scalars(problem, "timed") or {}),
    checker = printed(harness.code(problem, target), "harness", sizes, {}),
    trials = trials.list(problem, data.find(facts.data) or data.asked(problem)),
    options = directives.options(code.source),
    has_reference = problem.op.reference ~= nil,
    spelling = names.spelling,
    covered = covered or false,
    size_count = covered and #covered.range.sizes or 1,
  }
  for index = 1, v.size_count - 1 do -- the other sizes come straight after the largest
    local size = assert(covered).range.sizes[v.size_count - index]
    table.insert(v.trials, index + 1, trials.list(size, data.asked(size))[1])
  end
  v.entries = entries.list(name, v.namespace, v.program.routines)
  v.comment = comment.write(problem, code.method, facts, v)
  return { name, tidied(expand({ "export/file.cu" }, v)) .. "\n", tidied(expand({ "export/header.h" }, v)) .. "\n" }
end

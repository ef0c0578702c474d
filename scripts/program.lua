-- Makes a program: a source and the plan that launches it.
local Routine = require("plan")
local expand = require("expand")
local host = require("host")
local problems = require("problem")
local words = require("words")

---@class Program
---@field source string
---@field plan string
---@field method string
---@field hash string

local programs = {}

---@param templates string[]
---@param routines Routine[]
---@param v table
---@param method string
---@return Program
function programs.assemble(templates, routines, v, method)
  local texts = {}
  for index, routine in ipairs(routines) do
    texts[index] = routine:text()
  end
  local source, plan = expand(templates, v), table.concat(texts, "\n")
  local hash = host.digest(("sm_%d\n%s\n%s"):format(v.target.capability, plan, source))
  return { source = source, plan = plan, method = method, hash = hash }
end

---A kernel or a baseline, from values that `derive` has completed.
---@param recipe Recipe
---@param v table
---@return Program
function programs.make(recipe, v)
  local op = v.problem.op
  local run = Routine.new("run", problems.arguments(v.problem), v)
  for _, size in ipairs(problems.sizes(op)) do
    if words.find(op.fixed or {}, size) then
      run:require(("%s == %d"):format(size, v.problem[size]), "invalid")
    else
      run:require(("%s >= 0 && %s <= %d"):format(size, size, problems.limit(op, size)), "invalid")
    end
  end
  recipe.plan(run, v)
  local method = recipe.method
  return programs.assemble({ recipe.template }, { run }, v, type(method) == "string" and method or method(v))
end

return programs

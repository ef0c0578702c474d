-- Makes a program: a source and the plan that launches it.
local Routine = require("host.plan")
local expand = require("host.expand")
local host = require("host.services")
local problems = require("host.problem")
local tables = require("host.table_tools")

---@class Program
---@field source string
---@field plan string
---@field method string
---@field hash string
---@field needs_defaults boolean? as its recipe says
---@field is_inexact boolean? the same
---@field is_corrected boolean? as the op or the family says

local programs = {}

---@param source string
---@param routines Routine[]
---@param v table
---@param method string
---@return Program
function programs.assemble(source, routines, v, method)
  local texts = {}
  for index, routine in ipairs(routines) do
    texts[index] = routine:text()
  end
  local plan = table.concat(texts, "\n")
  local hash = host.digest(("sm_%d\n%s\n%s"):format(v.target.capability, plan, source))
  return { source = source, plan = plan, method = method, hash = hash }
end

---A routine that has checked those of the problem's sizes that it takes.
---@param name string
---@param arguments Argument[]
---@param v table
---@return Routine
local function checked_routine(name, arguments, v)
  local problem = v.asked or v.problem
  local routine = Routine.new(name, arguments, v)
  for _, size in ipairs(tables.names(arguments)) do
    if tables.find(problem.op.fixed or {}, size) then
      routine:require(("%s == %d"):format(size, problem[size]), "invalid")
    elseif tables.find(problems.sizes(problem.op), size) then
      routine:require(("%s >= 0 && %s <= %d"):format(size, size, problems.limit(problem.op, size)), "invalid")
    end
    local step = (problem.op.multiples or {})[size]
    if step then routine:require(("%s %% %d == 0"):format(size, step), "invalid") end
  end
  return routine
end

---A kernel or a baseline, from values that `derive` has completed.
---@param recipe Recipe
---@param v table
---@return Program
function programs.make(recipe, v)
  local routines = {}
  local function add_routine(name, arguments)
    routines[#routines + 1] = checked_routine(name, arguments, v)
    return routines[#routines]
  end
  recipe.plan(add_routine("run", problems.arguments(v.asked or v.problem)), v, add_routine)
  local method = recipe.method
  local source = recipe.write and recipe.write(v) or expand({ recipe.template }, v)
  local program = programs.assemble(source, routines, v, type(method) == "string" and method or method(v))
  program.needs_defaults, program.is_inexact = recipe.needs_defaults, recipe.is_inexact
  program.is_corrected = (v.asked or v.problem).op.is_corrected or v.is_corrected
  if recipe.inspect then recipe.inspect(program) end
  return program
end

return programs

-- Watches over a user's families and baselines as they make programs.
local checks = require("host.user.checks")
local fields = require("host.fields")
local host = require("host.services")
local tables = require("host.table_tools")
local words = require("host.words")
local write_source = require("host.user.source")

local STEPS = { "size", "reserve", "let", "require", "done", "when", "times", "clear", "map", "launch", "gemm" }

local NUMBER = "string or number"
local EXTENT = "string, number or table"
local STEP_FIELDS = {
  launch = { kernel = "string", grid = EXTENT, grid_y = NUMBER .. "?", threads = EXTENT, shared = NUMBER .. "?",
    cluster = NUMBER .. "?", overlap = "boolean?", arguments = "table" },
  map = { name = "string", when = NUMBER .. "?", base = NUMBER, element = NUMBER, columns = NUMBER, rows = NUMBER,
    pitch = NUMBER, box = "table", swizzle = NUMBER },
}
local BASELINE_FIELDS = {
  template = "string?", source = "string or function?", defines = "table or function?",
  compiler_options = "table or function?", plan = "function", method = "string or function", derive = "function?",
}

local recipes = {}

---@param launch Launch
---@param place Place
local function check_extents(launch, place)
  for _, field in ipairs({ "grid", "threads" }) do
    checks.list(place, field, type(launch[field]) == "table" and launch[field] or nil, 1, 3)
  end
  if launch.grid_y and type(launch.grid) == "table" then place:raise("grid_y", "put 'grid_y' in the list of 'grid'") end
end

---A plain source's kernel may be a template or in a namespace, and a plan takes only plain names.
---@param kernel string
---@param launched Launched[] so far
---@return string
local function alias_of(kernel, launched)
  local name = "launched_" .. (kernel:match("^[%w_:]*"):match("[%w_]*$")):sub(1, 40)
  local is_taken = tables.find(tables.map(launched, function(it) return it.alias end), name)
  return is_taken and name .. "_" .. #launched + 1 or name
end

---What a user's plan gets in place of a routine. The plan is parsed again at every step, so that a
---fault comes up while the line that made it is running.
---@param routine Routine
---@param note_launch fun(launch: Launch, place: Place): Launch
---@return Routine
local function watched(routine, note_launch)
  local run, open_blocks = {}, 0
  local function check()
    local fault = host.plan_fault(routine:text() .. ("end\n"):rep(open_blocks))
    if fault then error(fault:gsub("^plan line %d+: ", "in the plan, "), 0) end
  end
  local function as_block(body)
    return function()
      open_blocks = open_blocks + 1
      check()
      body()
      open_blocks = open_blocks - 1
    end
  end
  for _, step in ipairs(STEPS) do
    run[step] = function(self, ...)
      if self ~= run then words.refuse("write run:%s, with a colon", step) end
      local given, place = { ... }, fields.here()
      if STEP_FIELDS[step] then place:check("a " .. step, given[1], STEP_FIELDS[step]) end
      if step == "launch" then given[1] = note_launch(given[1], place) end
      if type(given[#given]) == "function" then given[#given] = as_block(given[#given]) end
      routine[step](routine, table.unpack(given, 1, select("#", ...)))
      check()
    end
  end
  return setmetatable(run, { __index = function(_, step) words.choose("step", tostring(step), STEPS) end })
end

---@param source string
---@param kernel string
---@return boolean # whether the driver will find it; one that a macro names is given the benefit of the doubt
local function defines(source, kernel)
  local is_named = source:find("%f[%w_]" .. kernel .. "%f[^%w_]") or source:find("##")
  return is_named ~= nil and source:find('extern%s*"C"') ~= nil
end

---@param recipe Recipe
---@param place Place
---@return Recipe
local function checked(recipe, place)
  if (recipe.template == nil) == (recipe.source == nil) then
    place:raise("source", "give either the field 'template', or 'source' for a plain .cu")
  end
  if recipe.template then checks.template(place, "template", recipe.template) end
  local plan, method = recipe.plan, recipe.method
  local launched = {} ---@type Launched[]
  return tables.merge(recipe, {
    plan = function(run, v, add_routine)
      launched = {}
      local function note_launch(launch, where)
        check_extents(launch, where)
        local kernel = launch.kernel:gsub("%$([%w_]+)", v)
        local alias = recipe.source and alias_of(kernel, launched) or kernel
        if recipe.source and (kernel:find("[^%w_:<>, *+.()-]") or alias == "launched_") then
          where:raise("kernel", "'%s' is not the name of a kernel", kernel)
        end
        table.insert(launched, { kernel = kernel, alias = alias, arguments = launch.arguments, place = where })
        return tables.merge(launch, { kernel = alias })
      end
      plan(watched(run, note_launch), v, function(...) return watched(add_routine(...), note_launch) end)
    end,
    write = function(v) return write_source(recipe, v, launched, place) end,
    method = function(v)
      local name = type(method) == "function" and method(v) or method
      if type(name) ~= "string" or #name > 63 or name:find("%c") then
        place:raise("method", "'method' must give one line of at most 63 bytes")
      end
      return name
    end,
    inspect = function(program)
      if not next(launched) and not program.plan:find("\n *gemm ") then
        fields.here(plan):raise(nil, "this plan launches nothing: call run:launch { ... }")
      end
      local code = program.source:gsub("#line [^\n]*", ""):gsub("//[^\n]*", "")
      for _, it in ipairs(recipe.template and launched or {}) do
        if not defines(code, it.kernel) then
          it.place:raise("kernel", 'the template has no `extern "C" __global__ void %s(...)`', it.kernel)
        end
      end
    end,
  })
end

---@param family Family
---@return fun(problem: Problem, target: Target): table[]
local function checked_defaults(family)
  local defaults = family.defaults --[[@as function]]
  return function(problem, target)
    local place, list = fields.here(defaults), defaults(problem, target)
    if type(list) ~= "table" or type(list[1]) ~= "table" then
      place:raise(nil, "'defaults' must return a list of configurations, as in { { threads = 256 } }")
    end
    for _, name in ipairs(tables.keys(tables.merge(table.unpack(list)))) do
      place:choose("parameter", name, tables.names(family.parameters))
    end
    return list
  end
end

---@param family Family
---@param place Place
---@return Family
function recipes.family(family, place)
  checks.family(family, place)
  return tables.merge(checked(family, place), {
    defaults = family.defaults and checked_defaults(family),
    constraints = tables.map(family.constraints or {}, function(it)
      return { name = ("%s (%s:%d)"):format(it.name, host.op_path, fields.here(it.holds).line), holds = it.holds }
    end),
  })
end

---@param baselines fun(problem: Problem, target: Target): Recipe[]
---@return fun(problem: Problem, target: Target): Recipe[]
function recipes.baselines(baselines)
  return function(problem, target)
    local place, list = fields.here(baselines), baselines(problem, target)
    if type(list) ~= "table" then place:raise(nil, "'baselines' must return a list") end
    checks.list(place, "baselines", list, 0, 8)
    return tables.map(list, function(recipe)
      place:check("a baseline", recipe, BASELINE_FIELDS)
      return checked(recipe, place)
    end)
  end
end

return recipes

-- Makes one program of the kernels that cover a range, so that it loads and exports like any other.
--
-- The kernel of each size of the grid serves the calls down to the size before it, because a kernel
-- that suits a size has tiles that also hold a smaller one. Those at the ends serve all that is beyond.
local directives = require("host.export.directives")
local enclose = require("host.enclose")
local host = require("host.services")
local layout = require("host.range.layout")
local parameters = require("host.export.parameters")
local plans = require("host.range.plan")
local tables = require("host.table_tools")

local programs = {}

---@param boxes Box[] in order of n
---@return Box[] # fewer, where one continues another to a larger n
local function merged(boxes)
  local latest = {} ---@type table<string, Box> by its bounds on m
  return tables.filter(boxes, function(box)
    local key = ("%s %s"):format(box.above.m, box.up_to.m)
    local continues = latest[key] and latest[key].up_to.n == box.above.n
    if continues then latest[key].up_to.n = box.up_to.n else latest[key] = box end
    return not continues
  end)
end

---@param range Range
---@param settings table<string, string> `sourceI`, `planI` and `methodI` of each kernel, and the I of each size
---@return Part[]
function programs.parts(range, settings)
  local parts, sizes, count = {}, range.sizes, range.m_count
  for index, size in ipairs(sizes) do
    local number, place = assert(math.tointeger(settings["kernel_at" .. index])), (index - 1) % count + 1
    local function given(name) return settings[name .. number] end
    parts[number] = parts[number] or { prefix = ("kernel%d_"):format(number), boxes = {},
      code = { source = given("source"), plan = given("plan"), method = given("method") } }
    local boxes = parts[number].boxes
    if place == 1 or settings["kernel_at" .. index - 1] ~= settings["kernel_at" .. index] then
      boxes[#boxes + 1] = { up_to = { n = sizes[index + count] and size.n },
        above = { m = place > 1 and sizes[index - 1].m or nil, n = sizes[index - count] and sizes[index - count].n } }
    end
    boxes[#boxes].up_to.m = place < count and size.m or nil
  end
  for _, part in ipairs(parts) do
    part.boxes = merged(part.boxes)
  end
  return parts
end

---Gives a kernel's source a namespace, and its macros an end.
---@param part Part
---@param parts Part[] those that have the same source launch its entry points too
---@return string
local function enclosed(part, parts)
  local source, namespace, launched = part.code.source, part.prefix:sub(1, -2), {}
  for _, other in ipairs(tables.filter(parts, function(it) return it.code.source == source end)) do
    for name in other.code.plan:gmatch("launch%w* ([%w_]+)") do
      launched[#launched + 1] = name
    end
  end
  return directives.includes(source) .. enclose(source, namespace, launched, parameters.undefinitions(source))
    .. table.concat(tables.map(tables.unique(launched), function(name)
      return ("using %s::%s%s;\n"):format(namespace, part.prefix, name)
    end))
end

---@param parts Part[]
---@param capability integer
---@return Program
function programs.join(parts, capability)
  local source, plan = parts[1].code.source, parts[1].code.plan
  if #parts > 1 then
    local sources, prefixes = {}, {}
    for _, part in ipairs(parts) do
      local own = part.code.source
      if not prefixes[own] then sources[#sources + 1], prefixes[own] = enclosed(part, parts), part.prefix end
      part.layout, part.entry_prefix = layout.of(part.code), prefixes[own]
    end
    source, plan = table.concat(sources, "\n"), plans.join(parts)
  end
  local methods = tables.unique(tables.map(parts, function(part) return part.code.method end))
  return { source = source, plan = plan, method = #methods == 1 and methods[1] or "several, by size",
    hash = host.digest(("sm_%d\n%s\n%s"):format(capability, plan, source)) }
end

return programs

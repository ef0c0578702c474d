-- Tells whether two programs prepare a corpus alike, so that one prepared corpus serves both.
--
-- A stored winner keeps only its source and plan, so the answer comes from those: a layout is a digest
-- of the routine `prepare`, and of every declaration that its kernels can reach. A declaration whose name
-- is not understood counts as reached. So equal layouts mean equal bytes, although the reverse may fail.
local cuda_text = require("host.cuda_text")
local host = require("host.services")
local tables = require("host.table_tools")

local layout = {}

local IDENTIFIER = "[%a_][%w_]*"
local UNUSUAL = { "#", "operator", "^namespace", "%->", "__attribute__", "noexcept" } -- these hide a name

---@param source string
---@return string[] # its top-level declarations, and its directives
local function declarations_of(source)
  local list = {}
  source = cuda_text.bare(source)
  local start, at = 1, 1
  while true do
    local first, last, mark = source:find("([;{#])", at)
    if not first then return list end
    if mark ~= ";" then last = select(2, source:find(mark == "#" and "^[^\n]*" or "^%b{}%s*;?", first)) or #source end
    at = last + 1
    if not (mark == "{" and source:find("^,", at)) then
      list[#list + 1], start = source:sub(start, last):gsub("%s+", " "):match("^ ?(.-) ?$"), at
    end
  end
end

---@param declaration string
---@param add fun(name: string?, text: string)
local function name_parts(declaration, add)
  local of_type, constants = declaration:match("^constexpr (%a+) (" .. IDENTIFIER .. " =[^<{]*);$")
  if constants then -- one line may hold both a constant that matters and one that does not
    constants = constants:gsub("%b()", function(inside) return (inside:gsub(",", "`")) end)
    for constant in constants:gmatch("[^,]+") do
      add(constant:match(IDENTIFIER), of_type .. " " .. constant)
    end
  elseif not declaration:find("^static_assert") then
    local head = declaration:match("^[^{]*"):gsub("^template ?%b<> ", "")
    local is_plain = #tables.filter(UNUSUAL, function(pattern) return head:find(pattern) ~= nil end) == 0
    add(is_plain and (head:match("^struct (" .. IDENTIFIER .. ") ?$") or head:match("^using (" .. IDENTIFIER .. ") =")
      or head:match("^constexpr [%w_]+ (" .. IDENTIFIER .. ") =[^,]*$")
      or (head:find("__device__") or head:find("__global__")) and not head:gsub("%b()", ""):find("=")
      and head:match("(" .. IDENTIFIER .. ") ?%b() ?;?$")) or nil, declaration)
  end
end

---@param source string
---@param launches string the lines of a plan
---@return string # those lines, and every declaration of the source that they can reach
local function reached_from(source, launches)
  local named, reached = {}, { launches }
  for _, declaration in ipairs(declarations_of(source)) do
    name_parts(declaration, function(name, text)
      if name then named[name] = (named[name] or "") .. text .. "\n" else reached[#reached + 1] = text end
    end)
  end
  for _, text in ipairs(reached) do -- which grows meanwhile
    for name in text:gmatch(IDENTIFIER) do
      reached[#reached + 1], named[name] = named[name], nil
    end
  end
  return table.concat(reached, "\n")
end

---@param code Code
---@return string # empty if it prepares nothing
---@return boolean # whether what it prepares grows with the corpus, as a packed copy does
function layout.of(code)
  local prepare = (code.plan .. "\nroutine "):match("routine prepare\n(.-)\nroutine ")
  if not prepare then return "", false end
  -- A namespace that opens the source stands alone (host/enclose.lua).
  local first, rest = code.source:match("^namespace [%w_]+ {(.-)\n} // namespace [%w_]+(.*)$")
  local reached = tables.map(first and { first, rest } or { code.source }, function(source)
    return reached_from(source, (prepare:gsub("%s+$", "")))
  end)
  local sizing = prepare:gsub("argument [^\n]*", ""):match("^(.-\nworkspace [^\n]*)") or ""
  return host.digest(table.concat(reached, "\n")), sizing:find("%f[%w_]n%f[^%w_]") ~= nil
end

return layout

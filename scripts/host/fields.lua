-- Checks the tables that scripts declare things with, and says where a fault is.
local host = require("host.services")
local sources = require("host.sources")
local tables = require("host.table_tools")
local words = require("host.words")

---@class Place the start of a declaration in the op file
---@field line integer? nil for a built-in one
local Place = {}
Place.__index = Place

local fields = {}

---@param defined function? a function of the op file's; by default, the line that the file has reached
---@return Place
function fields.here(defined)
  return setmetatable({ line = host.user_line(defined) }, Place)
end

---Lua does not keep the line of a table's field, so the file's text is searched for it.
---@param word any a field's name, or a string that a field holds
---@return Place # the first line from here on that has it, else the first in the file, else this one
function Place:of(word)
  if not self.line or type(word) ~= "string" or word == "" then return self end
  local escaped, number, earlier = word:gsub("%p", "%%%0"), 0, nil
  for line in (sources.op_text .. "\n"):gmatch("([^\n]*)\n") do
    number = number + 1
    local has_it = line:find("%f[%w_]" .. escaped .. "%s*=%f[^=]") or line:find("[\"']" .. escaped .. "[\"']")
    if has_it and not line:find("^%s*%-%-") then
      if number >= self.line then return setmetatable({ line = number }, Place) end
      earlier = earlier or number
    end
  end
  return earlier and setmetatable({ line = earlier }, Place) or self
end

---@param word any as for `of`
---@param format string
---@param ... any
function Place:raise(word, format, ...)
  local line = self:of(word).line
  error((line and ("%s:%d: "):format(host.op_path, line) or "") .. format:format(...), 0)
end

---@param what string
---@param word any
---@param choices string[]
function Place:choose(what, word, choices)
  if tables.find(choices, word) then return end
  self:raise(word, "%s", select(2, pcall(words.choose, what, tostring(word), choices)))
end

---@param what string
---@param given any
---@param kinds table<string, string> each field's Lua types, with a ? if it may be left out
function Place:check(what, given, kinds)
  if type(given) ~= "table" then self:raise(nil, "%s must be a table, not %s", what, type(given)) end
  local known = tables.keys(kinds)
  for _, key in ipairs(tables.keys(given)) do
    if not kinds[key] then
      self:raise(key, "%s has no field '%s': did you mean '%s'?", what, key, host.nearest(tostring(key), known))
    end
  end
  for _, key in ipairs(known) do
    local value, kind = given[key], kinds[key]:gsub("%?", "")
    if value == nil and kind == kinds[key] then
      self:raise(nil, "%s needs the field '%s', a %s", what, key, kind)
    elseif value ~= nil and not kind:find(type(value), 1, true) then
      self:raise(key, "%s's '%s' must be a %s, not a %s", what, key, kind, type(value))
    end
  end
end

return fields

-- The directives of a user's source that cannot stay where they are once it is inside a namespace.
local tables = require("host.table_tools")

local directives = {}

---The source keeps its own #include, which the header's guard then empties. That one may be under an #if,
---for a header that this machine lacks.
---@param source string
---@return string # lines to put before the namespace; empty if it includes nothing
function directives.includes(source)
  local headers = {}
  for header in ("\n" .. source):gmatch('\n[ \t]*#[ \t]*include[ \t]*([<"][^\n">]+[">])') do
    headers[#headers + 1] = header
  end
  return table.concat(tables.map(tables.unique(headers), function(header)
    return ("#if __has_include(%s)\n#include %s\n#endif\n"):format(header, header)
  end))
end

---@param source string
---@return string # its compiler options, each after a space
function directives.options(source)
  local options = ("\n" .. source):match("\n#pragma autotune options( [^\n]*)") or ""
  return (options:gsub("[^%w =,+_-]", "?"))
end

---@param source string
---@return string # without the lines that only the tuner's compiler reads
function directives.without_pragmas(source)
  return (("\n" .. source):gsub("\n#pragma autotune [^\n]*", ""):sub(2))
end

return directives

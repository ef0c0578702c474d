-- Reads CUDA text as far as that takes no compiler: what is code, and which functions are the host's.
local tables = require("host.table_tools")

local cuda_text = {}

local STATEMENTS = { "if", "for", "while", "switch" }

---@param text string
---@return string # as long, and with the same lines
local function blank(text)
  return (text:gsub("[^\n]", " "))
end

---@param text string
---@param start integer of a quotation mark
---@return integer? # the place of the one that closes it on the same line
local function closing_quote(text, start)
  local at = text:find("[\\\n" .. text:sub(start, start) .. "]", start + 1)
  while at and text:sub(at, at) == "\\" do
    at = text:find("[\\\n" .. text:sub(start, start) .. "]", at + 2)
  end
  return at and text:sub(at, at) ~= "\n" and at or nil
end

---@param text string
---@param keeps_literals boolean?
---@return string # with spaces in place of comments and literals, so that places in the two agree
function cuda_text.code(text, keeps_literals)
  local pieces, from, at = {}, 1, text:find("[/\"']")
  while at do
    local opening, last = text:sub(at, at + 1), nil
    if opening == "//" then
      last = (text:find("\n", at, true) or #text + 1) - 1
    elseif opening == "/*" then
      last = select(2, text:find("*/", at + 2, true))
    elseif not opening:find("^/") then
      last = closing_quote(text, at)
    end
    if last and (opening:find("^/") or not keeps_literals) then
      pieces[#pieces + 1], from = text:sub(from, at - 1) .. blank(text:sub(at, last)), last + 1
    end
    at = text:find("[/\"']", (last or at) + 1)
  end
  return table.concat(pieces) .. text:sub(from)
end

---@param source string a generated one
---@return string # with no comments or #line, and each directive on one line
function cuda_text.bare(source)
  return cuda_text.code((("\n" .. source):gsub("\n#line %d+ [^\n]*", ""):gsub("\\\n", " ")), true)
end

---@param text string
---@return fun(): string?, string # each line with its end, and its code
function cuda_text.lines(text)
  text = text:sub(-1) == "\n" and text or text .. "\n"
  local next_line, next_code = text:gmatch("[^\n]*\n"), cuda_text.code(text):gmatch("[^\n]*\n")
  return function() return next_line(), next_code() end
end

---@param text string
---@return string # its code, with spaces in place of directives too
local function declarations(text)
  local lines, continues = {}, false
  for _, code in cuda_text.lines(text) do
    local is_directive = continues or code:find("^%s*#") ~= nil
    lines[#lines + 1], continues = is_directive and blank(code) or code, is_directive and code:find("\\\n") ~= nil
  end
  return table.concat(lines)
end

---A macro could stand for __device__, so a function that has one before its name is kept.
---@param head string what comes before a brace at namespace scope
---@param text string the whole source
---@return boolean
local function is_host_function(head, text)
  local before, name = head:match("^([^=(]-[%s*&])([%a_][%w_]*)%s*%b()%s*$")
  if not name or not before:find("%S") or tables.find(STATEMENTS, name) then return false end
  for word in (before .. name):gmatch("[%a_][%w_]*") do
    local is_macro = word:find("^_") or word:find("^%u[%u%d_]+$") or text:find("define%s+" .. word .. "%f[^%w_]")
    if word == "constexpr" or is_macro and word ~= "__host__" then return false end
  end
  return true
end

---NVRTC refuses host functions, such as `main` and those that launch the kernels.
---@param text string
---@return string # with its lines and directives where they were
function cuda_text.without_host_functions(text)
  local code, pieces, from, start = declarations(text), {}, 1, 1
  for _ = 1, #code do
    local stop = code:find("[;{}]", start)
    if not stop then break end
    local head = code:sub(start, stop - 1)
    local opens_scope = head:find("%f[%w_]namespace%f[^%w_]") or head:find("^%s*extern%s*$")
    local body_end = not opens_scope and select(2, code:find("^%b{}", stop))
    if body_end and is_host_function(head, text) then
      local first = code:find("%S", start) --[[@as integer]]
      pieces[#pieces + 1], from = text:sub(from, first - 1), body_end + 1
      local continues = false
      for line in text:sub(first, body_end):gmatch("[^\n]*\n") do
        local is_directive = continues or line:find("^%s*#") ~= nil
        pieces[#pieces + 1], continues = is_directive and line or "\n", is_directive and line:find("\\\n") ~= nil
      end
    end
    start = (body_end or stop) + 1
  end
  return table.concat(pieces) .. text:sub(from)
end

return cuda_text

-- What users' scripts and all templates can see: computation, and no way out of the process.
--
-- The host counts Lua's instructions and memory. It cannot stop a library function, so those that
-- could run for long without either work in short steps here, or are refused before they start.
local host = require("host.services")
local tables = require("host.table_tools")
local words = require("host.words")

local MOST_STEPS = 1 << 30 -- a few seconds' worth
local LONGEST_PATTERN = 1 << 14 -- since it is itself searched for its repeats
local MOST_ITEMS = 1 << 24 -- as many as fill the memory that a script may have

local sandbox = {}

---A plain search, a few starting places at a time.
---@param text string
---@param wanted string
---@param from integer?
---@return integer?, integer?
local function find_in_steps(text, wanted, from)
  local starts = MOST_STEPS // #wanted
  for start = text:find("", from, true) or math.maxinteger, #text - #wanted + 1, starts do
    local first, last = text:sub(start, start + starts + #wanted - 2):find(wanted, 1, true)
    if first then return start + first - 1, start + last - 1 end
  end
  return nil
end

---At worst, each way of sharing the text among the repeats is tried, from every start.
---@param text string
---@param pattern string
---@return number
local function most_steps(text, pattern)
  if #pattern > LONGEST_PATTERN then return math.huge end
  local bare = pattern:gsub("%%b..", ".*"):gsub("%%[1-9]", ".*"):gsub("%%.", "."):gsub("%[[^%]]*%]", ".")
  local tries = 2.0 ^ select(2, bare:gsub("%?", ""))
  for repeats = 1, select(2, bare:gsub("[*+-]", "")) + (bare:find("^%^") and 0 or 1) do
    tries = tries * (#text + repeats) / repeats
  end
  local longest_run = #pattern / 16 -- what a try may compare, long sets included
  for run in bare:gmatch("[^*+?-]+") do longest_run = math.max(longest_run, #run) end
  return tries * math.max(longest_run / 4, 1)
end

---@param name string a function of `string` that takes a text and a pattern
---@return function
local function bounded_match(name)
  return function(text, pattern, ...)
    if type(text) ~= "string" or type(pattern) ~= "string" then return string[name](text, pattern, ...) end
    local replacement = name == "gsub" and type((...)) == "string" and ... or ""
    if name == "find" and (select(2, ...) or not pattern:find("[%^$*+?.(%[%%-]")) then
      if #text * #pattern > MOST_STEPS then return find_in_steps(text, pattern, ...) end
    elseif most_steps(text, pattern) + #text * #replacement / 4 > MOST_STEPS then
      words.refuse("this pattern could run past the time limit on %d bytes: match shorter pieces", #text)
    end
    return string[name](text, pattern, ...)
  end
end

local safe_string = tables.merge(string, {
  find = bounded_match("find"), gmatch = bounded_match("gmatch"), gsub = bounded_match("gsub"),
  match = bounded_match("match"),
  rep = function(text, count, separator)
    return text == "" and (separator or "") == "" and "" or string.rep(text, count, separator)
  end,
})
safe_string.dump = nil

---A few keys far apart can give a table any length.
---@param name string a function of `table` that shifts a list's items
---@return function
local function bounded_shift(name)
  return function(list, ...)
    if #list > MOST_ITEMS then words.refuse("table.%s takes at most %d items", name, MOST_ITEMS) end
    return table[name](list, ...)
  end
end

local safe_table = tables.merge(table, {
  insert = bounded_shift("insert"), remove = bounded_shift("remove"),
  sort = function(list, is_before) return table.sort(list, is_before or function(x, y) return x < y end) end,
  move = function(from, first, last, ...)
    if 1.0 * last - first > MOST_ITEMS then words.refuse("table.move takes at most %d items", MOST_ITEMS) end
    return table.move(from, first, last, ...)
  end,
})

-- The same variant must always give the same source: so no random numbers, and keys come in order.
local safe_math = tables.merge(math)
safe_math.random, safe_math.randomseed = nil, nil

---@param fields table
---@return function
local function ordered_pairs(fields)
  local keys, index = tables.keys(fields), 0
  return function()
    index = index + 1
    return keys[index], fields[keys[index]]
  end
end

sandbox.globals = {
  assert = assert, error = error, ipairs = ipairs, pairs = ordered_pairs, select = select, tonumber = tonumber,
  tostring = tostring, type = type, pcall = host.pcall,
  math = tables.frozen(safe_math), string = tables.frozen(safe_string), table = tables.frozen(safe_table),
  utf8 = tables.frozen(utf8), ELEMENT_TYPES = tables.frozen(require("host.tables.dtypes")),
}

-- Makes `text:find(...)` in a user's script mean what `string.find(text, ...)` does there.
if host.has_users_code then
  getmetatable("").__index = function(_, name)
    return (host.caller_is_users() and safe_string or string)[name]
  end
end

---Runs a script's text, never bytecode, and returns its result.
---@param path string for messages
---@param text string
---@param extra table further globals
---@return any
function sandbox.run(path, text, extra)
  if text:byte() == 27 then words.refuse("%s:1: this is bytecode: give the Lua source", path) end
  local globals = setmetatable(tables.merge(sandbox.globals, extra), {
    __index = function(_, name)
      error(("'%s' has no value here (a script has no io, os, require or load)"):format(name), 2)
    end,
  })
  -- A variable that must be closed rules out tail calls, which would lose the line of an error.
  local chunk, problem = load("local _ <close> = nil " .. text, "@" .. path, "t", globals)
  return (chunk or error(problem, 0))()
end

return sandbox

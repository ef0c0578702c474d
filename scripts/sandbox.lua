-- What users' scripts and all templates can see: computation, and no way out of the process.
local words = require("words")

local sandbox = {}

sandbox.globals = {
  assert = assert, error = error, ipairs = ipairs, next = next, pairs = pairs, pcall = pcall,
  select = select, tonumber = tonumber, tostring = tostring, type = type,
  math = words.merge(math), string = words.merge(string), table = words.merge(table),
  utf8 = words.merge(utf8),
}
-- The same variant must always give the same source.
sandbox.globals.math.random, sandbox.globals.math.randomseed = nil, nil

---Runs a script's text, never bytecode, and returns its result.
---@param path string for messages
---@param text string
---@param extra table further globals
---@return any
function sandbox.run(path, text, extra)
  local chunk, problem = load(text:gsub("^\u{FEFF}", ""), "@" .. path, "t", words.merge(sandbox.globals, extra))
  if not chunk then error(text:byte() == 27 and path .. " is bytecode: give the Lua source" or problem, 0) end
  return chunk()
end

return sandbox

-- The ops, by name. A built-in one is loaded when it is first asked for.
local autotune = require("autotune")
local host = require("host")
local sandbox = require("sandbox")
local words = require("words")

local BUILT_IN = { "gemm", "dot", "sqeuclid", "euclid", "cosine", "add", "topk" }

local catalogue = {}

---@type Op?
local own

---Runs the --op-file, if there is one.
function catalogue.start()
  if not host.op_path then return end
  own = sandbox.run(host.op_path, host.op_text, { autotune = words.merge(autotune) })
  if type(own) ~= "table" or not own.families then
    words.refuse("%s must end with `return autotune.op { ... }`", host.op_path)
  elseif words.find(BUILT_IN, own.name) then
    words.refuse("%s: the op '%s' is built in, so choose another name", host.op_path, own.name)
  end
end

---@param name string
---@return Op
local function built_in(name)
  return require("ops." .. name:gsub("-", "_"))
end

---@param given string? nil for the --op-file's
---@return Op
function catalogue.find(given)
  local name = given and given:gsub("_", "-")
  if own and (not name or name == own.name) then return own end
  if not name then words.refuse("say what to work on with --op (%s)", table.concat(BUILT_IN, ", ")) end
  if words.find(BUILT_IN, name) then return built_in(name) end
  for _, op in ipairs(words.map(BUILT_IN, built_in)) do
    if words.find(op.aliases or {}, name) then return op end
  end
  return built_in(words.choose("op", name, BUILT_IN))
end

return catalogue

-- The ops, by name. A built-in one is loaded when it is first asked for.
local host = require("host.services")
local tables = require("host.table_tools")
local words = require("host.words")

local BUILT_IN = {
  "gemm", "dot", "sqeuclid", "euclid", "cosine", "add", "topk", "knn-dot", "knn-euclid", "knn-cosine", "knn-hamming",
  "radius-dot", "radius-euclid", "radius-cosine", "radius-hamming",
}

local catalogue = {}

---@type Op?
local own

---@param name string
---@return Op
local function built_in(name)
  return (require("ops." .. name:gsub("-", "_")))
end

---@param name string its own or an alias
---@return Op?
local function find_built_in(name)
  if tables.find(BUILT_IN, name) then return built_in(name) end
  for _, op in ipairs(tables.map(BUILT_IN, built_in)) do
    if tables.find(op.aliases or {}, name) then return op end
  end
  return nil
end

---Runs the --op-file, if there is one.
function catalogue.start()
  own = host.op_path and require("host.user.op_file")(find_built_in) or nil
end

---@param op Op
---@return string # what a problem's text calls it
function catalogue.title(op)
  return op.edition and op.name .. "@" .. op.edition or op.name
end

---@param given string? nil for the --op-file's
---@return Op? # nil if none has that name
function catalogue.lookup(given)
  local name = given and given:gsub("_", "-")
  if not name or own and (name == own.name or name == catalogue.title(own)) then return own end
  return find_built_in(name)
end

---@param given string? nil for the --op-file's
---@return Op
function catalogue.find(given)
  local op = catalogue.lookup(given)
  if op then return op end
  local names = tables.join(BUILT_IN, { own and own.name })
  if not given then words.refuse("say what to work on with --op (%s) or --op-file", table.concat(names, ", ")) end
  ---@cast given string
  if own and given:match("^(.*)@") == own.name then
    words.refuse("%s declares %s, whose reference or arguments are not those of %s: give that one's --op-file",
      host.op_path, catalogue.title(own), given)
  elseif given == "kmeans" then
    words.refuse("kmeans is for `run` alone: its kernel, to tune or export, is --op knn-euclid --k 1")
  elseif given:find("@") then
    words.refuse("%s is not built in: give its --op-file", given)
  end
  error(("unknown op '%s': did you mean '%s'? (choices: %s; or give an --op-file)"):format(given,
    host.nearest(given:gsub("_", "-"), names), table.concat(names, ", ")), 0)
end

return catalogue

-- Puts a user's own headers in place of their #include, so that a source is whole: its hash covers them,
-- and a stored winner needs no file. Any other #include is left for the compiler.
local cuda_text = require("host.cuda_text")
local host = require("host.services")
local sources = require("host.sources")
local tables = require("host.table_tools")
local words = require("host.words")

local includes = {}

---@param path string
---@return string? # without . and .., or nil if it leaves the op file's folder
function includes.within_folder(path)
  local parts = {}
  for _, part in ipairs(words.split(path, "/")) do
    if part == ".." and not table.remove(parts) then return nil end
    if part ~= ".." and part ~= "." then parts[#parts + 1] = part end
  end
  return not path:find("^/") and table.concat(parts, "/") or nil
end

---@param name string as the directive has it
---@param folders string[]
---@return Source?, string? path
local function find(name, folders)
  for _, folder in ipairs(folders) do
    local path = includes.within_folder(folder .. "/" .. name)
    local found = path and not path:find("{", 1, true) and sources.find(path)
    if found and found.is_own then return found, path end
  end
  return nil
end

---@param file string
---@param line integer
---@return string
function includes.line_mark(file, line)
  return ('#line %d "%s"\n'):format(line, file:gsub('[\\"]', "\\%0"):gsub("%c", "?"))
end

---@param text string
---@param path string its own, from the op file's folder
---@param folders string[] of -I
---@param open string[] the files that it is being included from
---@return string
local function resolved(text, path, folders, open)
  local lines, file, number = {}, '""', 1
  local guard = "ONCE_" .. host.digest(text)
  local is_guarded = false
  for line, code in cuda_text.lines(text) do
    local directive = code:match("^%s*#%s*(%a+)")
    local bracket, name = line:match('include%s*([<"])([^">\n]+)')
    number = number + 1
    if directive == "line" and line:find("^#line %d+ ") then
      file, number = line:match("^#line %d+ ([^\n]*)"), tonumber(line:match("%d+")) --[[@as integer]]
    elseif directive == "pragma" and code:find("pragma%s+once") then
      line, is_guarded = "\n", true
    elseif directive == "include" and name then
      local beside = bracket == '"' and { "./" .. (path:match("^.*/") or "") } or {}
      local header, found = find(name, tables.join(beside, folders))
      if header and tables.find(open, found) then -- its own guard would skip it
        line = "\n"
      elseif header and found then
        local marked = includes.line_mark(header.file, 1) .. header.text
        line = ("%s#line %d %s\n"):format(resolved(marked, found, folders, tables.join(open, { found })), number, file)
      elseif name:find("^%.%./") then
        line = ("#error cannot find %s: a header of your own must be in or under the op file's folder\n"):format(name)
      end
    end
    lines[#lines + 1] = line
  end
  text = table.concat(lines)
  return is_guarded and ("#ifndef %s\n#define %s\n%s#endif\n"):format(guard, guard, text) or text
end

---@param text string which starts with a #line
---@param path string its own, from the op file's folder
---@param folders string[] where else to look, from the op file's folder
---@return string
function includes.resolve(text, path, folders)
  return text:find("#%s*include") and resolved(text, path, folders, { path }) or text
end

return includes

-- What Lua's own `table` library lacks, for lists and for tables of fields.
local tables = {}

---@generic T, U
---@param list T[]
---@param change fun(item: T): U?
---@return U[] # the results that are not nil
function tables.map(list, change)
  local changed = {}
  for _, item in ipairs(list) do
    changed[#changed + 1] = change(item)
  end
  return changed
end

---@generic T
---@param list T[]
---@param wanted fun(item: T): any
---@return T[]
function tables.filter(list, wanted)
  return tables.map(list, function(item) return wanted(item) and item or nil end)
end

---@param list { name: string }[]
---@return string[]
function tables.names(list)
  return tables.map(list, function(item) return item.name end)
end

---@param list any[]
---@param wanted any
---@return integer?
function tables.find(list, wanted)
  for index, item in ipairs(list) do
    if item == wanted then return index end
  end
  return nil
end

---@generic T
---@param list T[]
---@return T[] # the first of each item
function tables.unique(list)
  local seen = {}
  return tables.filter(list, function(item)
    local is_first = not seen[item]
    seen[item] = true
    return is_first
  end)
end

---@param ... any[]
---@return any[] # the items of all the lists, in order
function tables.join(...)
  local joined = {}
  for _, list in ipairs({ ... }) do
    table.move(list, 1, #list, #joined + 1, joined)
  end
  return joined
end

---@param fields table
---@return any[] # in an order that is the same on every run, unlike Lua's own
function tables.keys(fields)
  local keys = {}
  for key in pairs(fields) do
    keys[#keys + 1] = key
  end
  table.sort(keys, function(x, y)
    if type(x) ~= type(y) then return type(x) < type(y) end
    return type(x) == "number" and x < y or type(x) ~= "number" and tostring(x) < tostring(y)
  end)
  return keys
end

---A table with the fields of all the given ones; later ones win.
---@param ... table
---@return table
function tables.merge(...)
  local merged = {}
  for _, fields in ipairs({ ... }) do
    for key, value in pairs(fields) do
      merged[key] = value
    end
  end
  return merged
end

---A view of `fields`, and of the tables in it, that cannot be written to.
---@generic T: table
---@param fields T
---@return T
function tables.frozen(fields)
  local copy = {}
  for key, value in pairs(fields) do
    copy[key] = type(value) == "table" and tables.frozen(value) or value
  end
  return setmetatable({}, {
    __index = copy,
    __newindex = function(_, key) error(("'%s' is built in, and cannot be changed"):format(key), 2) end,
    __len = function() return #copy end,
    __pairs = function() return function(_, key) return next(copy, key) end end,
  })
end

return tables

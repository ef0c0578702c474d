-- Joins the plans of a range's kernels into one plan, which picks a kernel at each call.
--
-- Each kernel's names gain a prefix. A kernel's workspace is sized as if m and n stopped at the largest
-- that it serves, and the plan asks for the most that any kernel reached so far needs. So the workspace
-- never falls as a size rises. Kernels with the same layout share one part of the prepared corpus.
local reader = require("host.export.reader")
local tables = require("host.table_tools")
local words = require("host.words")

---@class Box the calls whose m and n are above one bound and at most another. A missing bound is no limit
---@field above { m: integer?, n: integer? }
---@field up_to { m: integer?, n: integer? }

---@class Part one of the kernels of a range
---@field prefix string
---@field entry_prefix string that of its entry points: another's, if that has the same source
---@field code Code
---@field layout string
---@field boxes Box[] the calls that it serves. No call is in two boxes, and every call is in one

local plans = {}

local VARYING = { "m", "n" }

---@param box Box
---@return string # the condition that a call is in it
function plans.condition(box)
  local terms = {}
  for _, size in ipairs(VARYING) do
    terms[#terms + 1] = box.above[size] and ("%s > %d"):format(size, box.above[size])
    terms[#terms + 1] = box.up_to[size] and ("%s <= %d"):format(size, box.up_to[size])
  end
  return #terms > 0 and table.concat(terms, " && ") or "1"
end

---@param boxes Box[]
---@param sizes string[] those that count
---@return Box # the smallest that holds them all
local function bounds(boxes, sizes)
  local all = { above = {}, up_to = {} }
  for side, outer in pairs({ above = math.min, up_to = math.max }) do
    for _, size in ipairs(sizes) do
      local values = tables.map(boxes, function(box) return box[side][size] end)
      all[side][size] = #values == #boxes and outer(table.unpack(values)) or nil
    end
  end
  return all
end

---@param part Part
---@param name string
---@return ReadRoutine?
local function routine_of(part, name)
  return tables.filter(reader.read(part.code.plan), function(it) return it.name == name end)[1]
end

---@param steps Step[]
---@param prefix string
---@param entry_prefix string
---@param renamed table<string, string> gains the names that the steps declare
---@param lines string[]
local function add_steps(steps, prefix, entry_prefix, renamed, lines)
  for _, step in ipairs(steps) do
    local verb, fields, launches = step.verb, {}, step.verb:find("^launch")
    for index, field in ipairs(step.fields) do
      local kind, value = field:match("^(%l+ )([%w_(!].*)$") -- a kernel's argument
      if not launches or index < 8 or not kind then kind, value = "", field end
      fields[index] = verb == "require" and index == 2 and field or kind .. value:gsub("[%a_][%w_]*", renamed)
    end
    local declares = verb == "let" or verb == "map" or verb == "repeat"
    if declares or launches then fields[1] = (declares and prefix or entry_prefix) .. step.fields[1] end
    if declares then renamed[step.fields[1]] = fields[1] end
    lines[#lines + 1] = verb .. " " .. table.concat(fields, "; ")
    if step.steps then
      add_steps(step.steps, prefix, entry_prefix, renamed, lines)
      lines[#lines + 1] = "end"
    end
  end
end

---Names PREFIXneeds, the routine's workspace with no size beyond `box`.
---@param part Part
---@param name string the routine's
---@param prefix string
---@param box Box
---@param lines string[]
---@return fun(condition: string, addresses: table<string, string>) # adds the rest of the routine
local function add_sizing(part, name, prefix, box, lines)
  local renamed, steps = {}, assert(routine_of(part, name)).steps
  local last = tables.find(tables.map(steps, function(step) return step.verb end), "workspace")
    or reader.refuse(("'%s' has no workspace line"):format(name))
  for _, size in ipairs(VARYING) do
    if box.up_to[size] then
      renamed[size] = prefix .. size
      lines[#lines + 1] = ("let %s; min(%s, %d)"):format(renamed[size], size, box.up_to[size])
    end
  end
  add_steps(table.move(steps, 1, last - 1, 1, {}), prefix, part.entry_prefix, renamed, lines)
  lines[#lines + 1] = ("let %sneeds; %s"):format(prefix, (steps[last].fields[1]:gsub("[%a_][%w_]*", renamed)))
  renamed.m, renamed.n = nil, nil
  return function(condition, addresses)
    lines[#lines + 1] = "if " .. condition
    local rest = table.move(steps, last + 1, #steps, 1, {})
    add_steps(rest, prefix, part.entry_prefix, tables.merge(renamed, addresses), lines)
    lines[#lines + 1] = "end"
  end
end

---@param needs { box: Box, bytes: string }[]
---@param lines string[]
local function add_workspace(needs, lines)
  local most = "0"
  for index, need in ipairs(needs) do
    local reached = plans.condition({ above = need.box.above, up_to = {} })
    local bytes = reached == "1" and need.bytes or ("%s ? %s : 0"):format(reached, need.bytes)
    lines[#lines + 1] = ("let most%d; max(%s, %s)"):format(index, most, bytes)
    most = "most" .. index
  end
  lines[#lines + 1] = "workspace " .. most
end

---@class Share a part of the prepared corpus
---@field prefix string
---@field first Part the kernel that fills it
---@field boxes Box[]
---@field box Box the values of n for which it exists
---@field add_rest function

---Sizes each share, and names its offset in the prepared corpus as PREFIXoffset.
---@param parts Part[]
---@param lines string[]
---@return Share[] # also by layout
local function add_shares(parts, lines)
  local shares, offset = {}, "0"
  for _, part in ipairs(parts) do
    if not shares[part.layout] then
      shares[#shares + 1] = { prefix = ("corpus%d_"):format(#shares + 1), first = part, boxes = {} }
      shares[part.layout] = shares[#shares]
    end
    shares[part.layout].boxes = tables.join(shares[part.layout].boxes, part.boxes)
  end
  for _, share in ipairs(shares) do
    share.box = bounds(share.boxes, { "n" })
    share.add_rest = add_sizing(share.first, "prepare", share.prefix, share.box, lines)
    lines[#lines + 1] = ("let %soffset; %s"):format(share.prefix, offset)
    local exists, bytes = plans.condition(share.box), ("round_up(%sneeds, 256)"):format(share.prefix)
    offset = ("%soffset + %s"):format(share.prefix, exists == "1" and bytes or ("(%s ? %s : 0)"):format(exists, bytes))
  end
  return shares
end

---@param parts Part[]
---@param lines string[]
local function add_prepare(parts, lines)
  local shares = add_shares(parts, lines)
  -- The total can only rise where a share begins, so those values of n stand for all.
  local starts = tables.unique(tables.map(shares, function(it) return it.box.above.n or -1 end))
  add_workspace(tables.map(starts, function(above)
    local n = above + 1
    local box = { above = { n = above >= 0 and above or nil }, up_to = {} }
    return { box = box, bytes = table.concat(tables.map(shares, function(share)
      local exists = n > (share.box.above.n or -1) and n <= (share.box.up_to.n or n)
      return exists and ("round_up(%sneeds, 256)"):format(share.prefix) or nil
    end), " + ") }
  end), lines)
  for _, share in ipairs(shares) do
    share.add_rest(plans.condition(share.box), { workspace = ("(workspace + %soffset)"):format(share.prefix) })
  end
end

---@param parts Part[]
---@param name string
---@param lines string[]
local function add_choice(parts, name, lines)
  local shares, needs, rests = name == "search" and routine_of(parts[1], "prepare") and add_shares(parts, lines), {}, {}
  for index, part in ipairs(parts) do
    needs[index] = { box = bounds(part.boxes, VARYING), bytes = part.prefix .. "needs" }
    rests[index] = add_sizing(part, name, part.prefix, needs[index].box, lines)
  end
  add_workspace(needs, lines)
  for index, part in ipairs(parts) do
    rests[index](table.concat(tables.map(part.boxes, plans.condition), " || "),
      { prepared = shares and ("(prepared + %soffset)"):format(shares[part.layout].prefix) or nil })
  end
end

---@param parts Part[]
---@return string
function plans.join(parts)
  local lines = {}
  for _, routine in ipairs(reader.read(parts[1].code.plan)) do
    for _, part in ipairs(parts) do
      if not routine_of(part, routine.name) then
        words.refuse("only some kernels of this range have the routine '%s': choose one --family", routine.name)
      end
    end
    lines[#lines + 1] = "routine " .. routine.name
    for _, it in ipairs(routine.arguments) do
      lines[#lines + 1] = "argument " .. table.concat({ it.name, it.kind, it.dtype }, "; ")
    end
    if routine.name == "prepare" then add_prepare(parts, lines) else add_choice(parts, routine.name, lines) end
  end
  return table.concat(lines, "\n") .. "\n"
end

return plans

-- Reads the words of a request, and refuses in the user's terms.
local host = require("host.services")
local tables = require("host.table_tools")

local words = {}

---Raises a message with no script position: the fault is in the flags.
---@param format string
---@param ... any
function words.refuse(format, ...)
  error(format:format(...), 0)
end

---@param text string
---@param separator string one mark of punctuation
---@return string[] # the pieces that are not empty
function words.split(text, separator)
  local pieces = {}
  for piece in text:gmatch("[^%" .. separator .. "]+") do
    pieces[#pieces + 1] = piece
  end
  return pieces
end

---Returns `word` if it is one of `choices`, and otherwise refuses with the nearest.
---@param what string as in "unknown WHAT 'word'"
---@param word string
---@param choices string[]
---@return string
function words.choose(what, word, choices)
  if not tables.find(choices, word) then
    words.refuse("unknown %s '%s': did you mean '%s'? (choices: %s)", what, word,
      host.nearest(word, choices), table.concat(choices, ", "))
  end
  return word
end

return words

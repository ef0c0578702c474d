-- How the mainloops multiply 8-bit integers and packed bits (docs/integers.md). They see a row as words of
-- several bytes, which they move just as they move floating-point elements of that size. Only the
-- instruction that multiplies two words differs, and the sums are int32.
local autotune = require("host.autotune")
local dtypes = require("host.dtypes")
local tables = require("host.table_tools")

---@class Word: Dtype the bytes that a mainloop takes for one element
---@field of Dtype one of those bytes
---@field is_binary boolean the product of two words is the number of bits that are set in both

local integers = { PRECISIONS = { "int8", "uint8" } }

---Tensor cores take as many bytes in a step as they do of fp16, and lay them out alike. Other cores take
---a register at a time.
---@param tensor_cores boolean?
---@return integer
function integers.word_size(tensor_cores)
  return tensor_cores and 2 or 4
end

---The product that a mainloop works out for a problem whose inputs are integers.
---@param asked Problem
---@param size integer of a word
---@param step integer rows are padded to a multiple of so many words
---@param is_binary boolean?
---@return Problem
function integers.product(asked, size, step, is_binary)
  local byte = asked.input
  ---@type Word
  local word = tables.merge(byte, { of = byte, is_binary = is_binary or false, size = size, bits = 8 * size,
    cuda = size == 2 and "BytePair" or "int", mma_depth = byte.mma_depth // size })
  return tables.merge(asked, { input = word, output = dtypes.int32, real = dtypes.int32,
    d = autotune.round_up(autotune.ceil_div(asked.d, size), step) })
end

---The parameter of a mainloop without tensor cores: the bytes that one instruction multiplies.
---@type Parameter
integers.STEP = { name = "step", values = { 1, 4 } }

---@param families Family[]
---@param for_integers boolean
---@return Family[] # the same, offered for integer inputs alone, or for floating ones alone
function integers.only(families, for_integers)
  return tables.map(families, function(family)
    return tables.merge(family, {
      supports = function(problem, target)
        return problem.input.is_integer == for_integers and (not family.supports or family.supports(problem, target))
      end,
    })
  end)
end

return integers

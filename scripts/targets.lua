-- What each GPU architecture offers, by compute capability.
local words = require("words")

---@class Target
---@field capability integer 90 for 9.0
---@field shared_limit integer bytes of shared memory that one block may have
---@field threads integer the most that an SM runs at once
---@field rates table<string, integer> operations a cycle and SM, at best, by unit

local KNOWN = {
  -- capability, shared KiB, 16-bit tensor cores, fp32, fp64 (on tensor cores where there are any), threads
  { 75, 64, 1024, 128, 4, 1024 },
  { 80, 163, 2048, 128, 128, 2048 },
  { 86, 99, 1024, 256, 4, 1536 },
  { 87, 163, 2048, 256, 4, 1536 },
  { 89, 99, 1024, 256, 4, 1536 },
  { 90, 227, 4096, 256, 256, 2048 },
  { 100, 227, 8192, 256, 128, 2048 },
  { 120, 99, 1024, 256, 4, 1536 },
}

---An architecture that is not listed is taken to be like the last one before it.
---@param capability integer
---@return Target
return function(capability)
  local like
  for _, row in ipairs(KNOWN) do
    if row[1] <= capability then like = row end
  end
  if not like then words.refuse("sm_%d is too old: the kernels need sm_75 or later", capability) end
  return {
    capability = capability,
    shared_limit = like[2] * 1024,
    threads = like[6],
    rates = { tensor16 = like[3], fp32 = like[4], fp64 = like[5] },
  }
end

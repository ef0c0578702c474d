-- The one table of GPU architectures. Everything else asks it for a feature, a limit or a rate, and
-- never compares compute capabilities, so a new architecture is one more row here.
local tables = require("host.table_tools")
local words = require("host.words")

---@class Features which instructions an architecture has
---@field cp_async boolean asynchronous copies from global to shared memory
---@field mma_k16 boolean mma.sync 16 terms deep, for fp16 and bf16
---@field mma_fp64_k8 boolean mma.sync 8 terms deep for fp64
---@field bf16 boolean conversions to bf16
---@field min_max boolean minima and maxima of fp16 pairs, and ones that keep a NaN
---@field redux boolean a warp's integer sum or extreme in one instruction
---@field bulk_prefetch boolean one instruction brings a range of addresses into L2
---@field dependent_launch boolean a kernel may start before the last one has ended
---@field clusters boolean blocks that run together, and can read each other's shared memory
---@field wgmma boolean warpgroup products, with the TMA and the clusters that feed them

---@class Truncation how tensor cores lose precision as they add fp16 products in fp32
---@field ulps number of the running sum, at most, for each step of 16 terms
---@field chain integer the terms that one accumulator may take before that adds up to too much
---@field is_measured boolean? the tests have run on such a card

---@class Card a common one of an architecture, for estimates where no device is known
---@field sms integer
---@field mhz integer
---@field gb_per_second integer
---@field l2_mib integer

---@class Target
---@field capability integer 90 for 9.0
---@field arch string what follows sm_ and compute_ in a compiler's flags
---@field has Features
---@field truncation Truncation
---@field shared_limit integer bytes of shared memory that one block may have
---@field threads integer the most that an SM runs at once
---@field rates table<string, integer> operations a cycle and SM, at best, by unit
---@field card Card

local TURING = {
  cp_async = false, mma_k16 = false, mma_fp64_k8 = false, bf16 = false, min_max = false, redux = false,
  bulk_prefetch = false, dependent_launch = false, clusters = false, wgmma = false,
}
local AMPERE = tables.merge(TURING, { cp_async = true, mma_k16 = true, bf16 = true, min_max = true, redux = true })
local BLACKWELL = tables.merge(AMPERE,
  { mma_fp64_k8 = true, bulk_prefetch = true, dependent_launch = true, clusters = true })
local HOPPER = tables.merge(BLACKWELL, { wgmma = true })

-- Older tensor cores add fewer terms at a time than Hopper's, and keep a bit less. Theirs is the worst
-- known, so it also stands for any architecture that has not been measured.
local WORST_TRUNCATION = { ulps = 11, chain = 2048 }
local HOPPER_TRUNCATION = { ulps = 5.25, chain = 4096, is_measured = true }

-- `only` holds what later architectures do not inherit: wgmma needs sm_90a, which no other chip runs.
-- The fp64 rate is that of the tensor cores, where they have fp64.
local ARCHITECTURES = {
  { capability = 75, has = TURING, shared_kib = 64, threads = 1024, tensor16 = 1024, fp32 = 128, fp64 = 4 },
  { capability = 80, has = AMPERE, shared_kib = 163, threads = 2048, tensor16 = 2048, fp32 = 128, fp64 = 128 },
  { capability = 86, has = AMPERE, shared_kib = 99, threads = 1536, tensor16 = 1024, fp32 = 256, fp64 = 4 },
  { capability = 87, has = AMPERE, shared_kib = 163, threads = 1536, tensor16 = 2048, fp32 = 256, fp64 = 4 },
  { capability = 88, has = AMPERE, shared_kib = 99, threads = 1536, tensor16 = 2048, fp32 = 256, fp64 = 4 },
  { capability = 89, has = AMPERE, shared_kib = 99, threads = 1536, tensor16 = 1024, fp32 = 256, fp64 = 4 },
  { capability = 90, has = BLACKWELL, shared_kib = 227, threads = 2048, tensor16 = 4096, fp32 = 256, fp64 = 256,
    only = { has = HOPPER, arch = "90a", truncation = HOPPER_TRUNCATION } },
  { capability = 100, has = BLACKWELL, shared_kib = 227, threads = 2048, tensor16 = 8192, fp32 = 256, fp64 = 128 },
  { capability = 120, has = BLACKWELL, shared_kib = 99, threads = 1536, tensor16 = 1024, fp32 = 256, fp64 = 4 },
}

-- A T4, an A100, an RTX 3090, an Orin, an RTX 4090, an H100, a B200 and an RTX 5090.
local CARDS = {
  [75] = { sms = 40, mhz = 1590, gb_per_second = 320, l2_mib = 4 },
  [80] = { sms = 108, mhz = 1410, gb_per_second = 2039, l2_mib = 40 },
  [86] = { sms = 82, mhz = 1695, gb_per_second = 936, l2_mib = 6 },
  [87] = { sms = 16, mhz = 1300, gb_per_second = 205, l2_mib = 4 },
  [89] = { sms = 128, mhz = 2520, gb_per_second = 1008, l2_mib = 72 },
  [90] = { sms = 132, mhz = 1980, gb_per_second = 3352, l2_mib = 50 },
  [100] = { sms = 148, mhz = 1965, gb_per_second = 7700, l2_mib = 126 },
  [120] = { sms = 170, mhz = 2410, gb_per_second = 1792, l2_mib = 96 },
}
CARDS[88] = CARDS[87]

-- What is assumed where no device is present or named.
local DEFAULT_CAPABILITY = 90

---An architecture that is not listed is taken to be like the last one before it.
---@param capability integer? nil for the default
---@return Target
return function(capability)
  capability = capability or DEFAULT_CAPABILITY
  local row
  for _, listed in ipairs(ARCHITECTURES) do
    if listed.capability <= capability then row = listed end
  end
  if not row then
    words.refuse("sm_%d is too old: the kernels need sm_%d or later", capability, ARCHITECTURES[1].capability)
  end
  if row.capability == capability then row = tables.merge(row, row.only) end
  return {
    capability = capability,
    arch = row.arch or tostring(capability),
    has = tables.frozen(row.has),
    truncation = tables.frozen(row.truncation or WORST_TRUNCATION),
    shared_limit = row.shared_kib * 1024,
    threads = row.threads,
    rates = { tensor16 = row.tensor16, fp32 = row.fp32, fp64 = row.fp64 },
    card = tables.merge(CARDS[row.capability]),
  }
end

-- The kinds of screen that a mainloop can make: what each keeps, which problems it suits, and its defaults.
local screening = require("knn.screening")
local sddmm = require("knn.sddmm")

local FEW_GROUPS, LARGE_CORPUS = 512, 1 << 18
local FEWEST_SLOTS = 4

local kinds = {}

---@class Kind what a screen keeps, and how that is refined
---@field name string? by default, the mainloop's
---@field suffix string? follows that name
---@field quantises boolean? it multiplies 8-bit copies, and an fp16 screen follows it (knn/quantised.lua)
---@field dense boolean?
---@field shortlists boolean?
---@field nearest boolean?
---@field suits fun(problem: Problem, target: Target): boolean
---@field values fun(mainloop: Mainloop, shares_biases: boolean): Values
---@field constraints Constraint[]
---@field defaults fun(problem: Problem, mainloop: Mainloop, shares_biases: boolean, target: Target): table
---@field method string

---@type Kind
kinds.GROUPED = {
  suits = function(problem) return screening.suits(problem, FEWEST_SLOTS) end,
  values = function(mainloop, shares_biases)
    return { groups = mainloop.spans and { FEW_GROUPS, 1024, 4096 } or { 1 },
      bundle = not mainloop.spans and { 1, 2 } or shares_biases and { 1, 2, 4, 8 } or { 1, 2, 4 } }
  end,
  constraints = {
    { name = "groups far outnumber neighbours",
      holds = function(v) return screening.suits(v.asked, v.group_columns) end },
    -- Timing on ordinary data would choose fewer groups, and be slower on clusters and copies.
    { name = "few groups need a corpus so large that scoring some whole ones costs little",
      holds = function(v) return v.groups ~= FEW_GROUPS or v.asked.n >= LARGE_CORPUS end },
  },
  defaults = function(problem, _, shares_biases)
    local bundles = problem.n >= LARGE_CORPUS and problem.k <= 32
    if bundles and shares_biases and problem.d <= 192 and problem.m > 256 then
      return { groups = FEW_GROUPS, bundle = 8, refine_batch = 4 }
    end
    return { groups = 1024, bundle = bundles and 4 or 1 }
  end,
  method = "screen + exact refine",
}

---Groups of a thread's columns are too few where the corpus is small beside k.
---@param least integer corpus rows for each neighbour, above which it suits
---@param most integer
---@return Kind
function kinds.dense(least, most)
  return {
    name = "dense",
    dense = true,
    suits = function(problem)
      local rows_each = problem.n / math.max(problem.k, 16)
      return screening.suits(problem, 1) and rows_each > least and rows_each <= most
    end,
    values = function() return { groups = { 1 }, bundle = { 1 } } end,
    constraints = {},
    defaults = function() return {} end,
    method = "screen of every pair + exact refine",
  }
end

---Staging rows pays only if a query wants about one of them, or more.
---@type Kind
kinds.SDDMM = {
  name = "sddmm",
  dense = true,
  shortlists = true,
  suits = function(problem, target)
    return screening.suits(problem, 1) and problem.m >= 32
      and 2 * (problem.k + 4) * sddmm.staged_rows(problem, target) >= math.max(problem.n, 1)
  end,
  values = function() return { groups = { 1 }, bundle = { 1 }, team_rows = { 2, 4 } } end,
  constraints = {},
  defaults = function(problem, _, _, target)
    local wanted = (1.1 * problem.k + 4) * sddmm.staged_rows(problem, target) / problem.n
    return { team_rows = wanted >= 5 and 4 or 2, refine_batch = 1 }
  end,
  method = "screen of every pair + exact SDDMM",
}

---@type Kind
kinds.NEAREST = {
  name = "nearest",
  nearest = true,
  suits = function(problem)
    return screening.suits(problem, 1) and problem.k == 1 and problem.m >= 1024 and problem.n <= 4 * problem.m
      and problem.n <= 1 << 16
  end,
  values = function(mainloop)
    return { groups = mainloop.spans and { 4, 16, 64 } or { 1 }, bundle = mainloop.spans and { 1, 2, 4 } or { 1, 2 },
      waves = { 1 }, refine_threads = { 64, 128, 256 }, refine_batch = { 1, 2, 4 } }
  end,
  constraints = {},
  defaults = function(problem)
    -- The corpus is padded to whole spans, and now and then a whole group is scored: both favour more groups.
    local n, d = problem.n, problem.d
    local few_suffice = n & (n - 1) == 0 and n * d * problem.input.size <= 128 << 10
    return { groups = few_suffice and 4 or 16, bundle = d <= 64 and 4 or d <= 128 and 2 or 1, refine_threads = 64,
      refine_batch = d <= 384 and 2 or 4 }
  end,
  method = "screen + exact nearest",
}

---The shorter the rows, the more the epilogue counts, and the less it costs to score a cell's worth of them. The
---choice goes by the corpus alone, since it settles how that is packed.
---@param problem Problem
---@param mainloop Mainloop
---@return integer
local function quantised_bundle(problem, mainloop)
  local d = problem.d
  if d <= 192 then return mainloop.spans and 8 or 4 end
  return d <= 320 and 4 or d * problem.input.size <= 2048 and 2 or 1
end

---@param problem Problem
---@return boolean
function kinds.can_quantise(problem)
  return not problem.input.is_integer and problem.math ~= "ieee" and problem.d >= 96 and problem.d <= 4096
    and problem.k <= 256 and problem.n >= 1 << 16 and (problem.is_prepared or problem.m >= 1024)
end

---It takes many more groups than candidates to keep those apart.
---@type Kind
kinds.QUANTISED = {
  suffix = "-int8",
  quantises = true,
  suits = kinds.can_quantise,
  values = function(mainloop)
    if not mainloop.spans then return { groups = { 1 }, bundle = { 1, 2, 4 } } end
    return { groups = { FEW_GROUPS, 1024, 4096 }, bundle = { 1, 2, 4, 8 }, stages = { 4, 6, 10, 14 } }
  end,
  constraints = { kinds.GROUPED.constraints[1] },
  defaults = function(problem, mainloop)
    local few = problem.d <= 192 and problem.k <= 16 and FEW_GROUPS or 1024
    local bundle = quantised_bundle(problem, mainloop)
    return { groups = (problem.k > 32 or problem.m <= 256) and 4096 or few, bundle = bundle,
      refine_threads = problem.m < 512 and 512 or bundle == 1 and 256 or 128,
      refine_batch = bundle == 8 and 4 or (bundle > 1 or problem.k > 32) and 2 or 1 }
  end,
  method = "screen, fp16 screen + exact refine",
}

return kinds

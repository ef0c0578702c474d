-- The kNN families that screen with a matrix product. Each mainloop makes one that keeps a record for
-- each group of rows. The best mainloop that a target has also makes three for special shapes: `dense` and
-- `sddmm`, which keep every estimate, and `nearest`, for k = 1. Those on tensor cores also make an 8-bit one.
local autotune = require("host.autotune")
local cost = require("knn.cost")
local integers = require("gemm.integers")
local kinds = require("knn.kinds")
local product_cost = require("gemm.cost")
local quantised = require("knn.quantised")
local scoring = require("knn.scoring")
local screen_epilogue = require("epilogue.screen")
local screening = require("knn.screening")
local sddmm = require("knn.sddmm")
local stages = require("knn.stages")
local tables = require("host.table_tools")

---@alias Values table<string, (integer|string)[]> in place of a family's own; a single one is no longer a parameter

---@class Mainloop how a family of products serves as a screen
---@field family fun(epilogue: Epilogue): Family
---@field tensor_cores boolean?
---@field spans boolean? a job can take several tiles
---@field columns fun(v: table): integer a thread's, in a tile
---@field group_columns fun(c: table): number the same, from the parameters alone
---@field cost MainloopCost
---@field pitches (fun(v: table): integer, integer)? of the packed queries and corpus, if it can skip padding
---@field values Values
---@field usual table what the defaults have in common
---@field defaults table[]

---@type Mainloop[]
local MAINLOOPS = {
  {
    family = require("gemm.wgmma"),
    tensor_cores = true,
    spans = true,
    columns = function(v) return v.tile_n // 4 end,
    group_columns = function(c) return c.tile_n // 4 end,
    cost = product_cost.wgmma,
    pitches = function(v)
      local d = v.problem.d
      local whole_lines = d > 64 and autotune.round_up(d, v.is_quantised and 32 or 64) or d -- that copy must be small
      return v.resident == "none" and whole_lines or d, whole_lines
    end,
    values = { tile_m = { 128, 192, 256 }, tile_n = { 64, 128, 256 }, threads = { 384, 512 },
      stages = { 4, 6, 10 }, order = { 32 }, resident = { "none", "a" }, schedule = { "together", "staggered" },
      waves = { 1, 4, 16 }, buffers = { 2 }, evict = { "normal" } },
    usual = { tile_m = 128, tile_d = 64, threads = 384 },
    defaults = {
      { tile_m = 192, tile_n = 128, threads = 512, cluster = 2, resident = "a", stages = 10, schedule = "staggered" },
      { tile_n = 128, cluster = 1, resident = "a", stages = 10, schedule = "staggered" },
      { tile_n = 256, cluster = 2, resident = "none", stages = 4, schedule = "together" },
      { tile_n = 128, cluster = 2, resident = "none", stages = 6, schedule = "together" },
      { tile_n = 64, cluster = 1, resident = "none", stages = 6, schedule = "together" },
    },
  },
  {
    family = require("gemm.mma"),
    tensor_cores = true,
    columns = function(v) return v.warp_n // 4 end,
    group_columns = function(c) return c.tile_m * c.tile_n * 8 / (c.threads * c.warp_m) end,
    cost = product_cost.mma,
    values = { tile_m = { 64, 128, 256 }, tile_n = { 64, 128, 256 }, tile_d = { 32, 64 }, order = { 8 } },
    usual = { step = 16 },
    defaults = {
      { tile_m = 128, tile_n = 128, tile_d = 32, threads = 128, stages = 3, warp_m = 64 },
      { tile_m = 128, tile_n = 128, tile_d = 32, threads = 256, stages = 3, warp_m = 64 },
      { tile_m = 64, tile_n = 64, tile_d = 64, threads = 128, stages = 3, warp_m = 32 },
    },
  },
  {
    family = require("gemm.fma"),
    columns = function(v) return v.thread_n end,
    group_columns = function(c) return c.tile_m * c.tile_n / (c.threads * c.thread_m) end,
    cost = product_cost.fma,
    values = { tile_m = { 32, 64, 128 }, tile_n = { 64, 128, 256 }, threads = { 128, 256 }, thread_m = { 4, 8 },
      order = { 8 } },
    usual = { ahead = 0 },
    defaults = {
      { tile_m = 128, tile_n = 128, tile_d = 8, threads = 256, stages = 2, thread_m = 8 },
      { tile_m = 32, tile_n = 64, tile_d = 16, threads = 128, stages = 2, thread_m = 4 },
    },
  },
}

---The most tiles that a group can span, while the slice still has `least_groups` groups.
---@param v ProductScreen
---@param rows Expression
---@return Expression
local function span_of(v, rows)
  local choice = "1"
  for bits = 1, math.floor(math.log(v.most_span, 2) + 0.5) do
    choice = ("%s >= %d ? %d : %s"):format(rows, (v.least_groups * v.group_columns) << bits, 1 << bits, choice)
  end
  return choice
end

---@param rows Expression
---@return Expression # the columns of a corpus that is packed by a table
local function padded(rows)
  return ("round_up(max(%s, 1), $block_columns)"):format(rows)
end

---@param family Family
---@return Screen
local function screen_of(family)
  return {
    ---@param v ProductScreen
    columns = function(routine, v, rows)
      if v.is_ordered then return padded(rows) end
      routine:size("last_span", span_of(v, rows))
      return ("round_up(max(%s, 1), last_span * $tile_n)"):format(rows)
    end,
    most_groups = function(routine, v)
      local rows = "min(n, $slice_rows)"
      local columns = v.is_ordered and padded(rows) or "max(1, " .. rows .. ")"
      routine:size("most_tiles", ("ceil_div(%s, $tile_n)"):format(columns))
      return "min(most_tiles * $span_groups, max(2 * $least_groups, most_tiles * $span_groups / $most_span)"
        .. " + $span_groups)"
    end,
    ---@param v ProductScreen
    divide = function(routine, v)
      local rows = v.is_ordered and padded("rows")
      routine:let("span", span_of(v, rows or "rows"))
      routine:let("groups", ("ceil_div(%s, span * $tile_n) * $span_groups"):format(rows or "max(rows, 1)"))
      routine:let("slots", "span * $group_columns")
      routine:let("columns", "groups * slots")
    end,
    launch = family.plan,
  }
end

---@param mainloop Mainloop
---@param metric Metric
---@param kind Kind
---@param runs fun(problem: Problem, target: Target): boolean whether the mainloop is the one to use
---@param for_integers boolean
---@return Family
---@return Screen
local function screened(mainloop, metric, kind, runs, for_integers)
  local family, fixed = mainloop.family(screen_epilogue(mainloop, kind.dense or false)), {}
  -- The cosine of integers has a factor for each row, and no bias.
  local shares_biases = for_integers and kind == kinds.GROUPED and mainloop.tensor_cores == true and metric ~= "cosine"
  local values = tables.merge(mainloop.values, kind.values(mainloop, shares_biases))
  local all = tables.join(family.parameters, { { name = "groups" }, { name = "bundle" } }, screening.parameters)
  if kind.shortlists then all[#all + 1] = { name = "team_rows" } end
  if for_integers and not mainloop.tensor_cores and metric ~= "hamming" then all[#all + 1] = integers.STEP end
  local arithmetic = mainloop.tensor_cores and "fp16 tensor-core " or "fp32 FMA "
  if for_integers then arithmetic = mainloop.tensor_cores and "integer tensor-core " or "integer " end
  if kind.quantises then arithmetic = "int8 tensor-core " end
  local parameters = tables.map(all, function(parameter)
    local own = values[parameter.name] or parameter.values
    if #own == 1 then fixed[parameter.name] = own[1] end
    return #own > 1 and { name = parameter.name, values = own } or nil
  end)
  local function defaults(problem, target)
    local shared = tables.merge(mainloop.usual, screening.defaults(problem),
      kind.defaults(problem, mainloop, shares_biases, target))
    return tables.map(mainloop.defaults, function(own)
      local config = tables.merge(shared, own)
      -- With so light an epilogue, two consumers do better than three, and have the registers for more rows.
      if config.bundle == 8 and config.tile_m == 192 and problem.d <= 128 then
        config.tile_m, config.threads, config.cluster = 256, 384, 1
      end
      -- An 8-bit tile takes half as long to multiply, unless memory bounds it.
      if kind.quantises and own.resident == "a" and problem.m > config.tile_m then config.stages = 14 end
      if kind.nearest and own.resident == "a" then config.cluster = 1 end -- so small a corpus is cheap to load
      local tile_rows = autotune.ceil_div(problem.m, config.tile_m)
      config.waves = own.resident ~= "a" and 1 or problem.m > 2048 and 16 or 4
      if tile_rows < 8 and tile_rows % 2 == 1 then config.cluster = 1 end -- else half a cluster would idle
      if kind.quantises and tile_rows <= 2 then config.cluster, config.waves = tile_rows, 1 end -- memory bounds it
      return config
    end)
  end
  local screen = screen_of(family)
  return autotune.family(tables.merge(family, {
    name = kind.name or family.name .. (kind.suffix or ""),
    supports = function(problem, target) return kind.suits(problem, target) and runs(problem, target) end,
    parameters = parameters,
    ---@param v ProductScreen
    derive = function(v)
      for name, value in pairs(fixed) do
        v[name] = value
      end
      scoring.derive(v, metric, 16, mainloop.tensor_cores, kind.quantises)
      v.dense, v.nearest, v.shortlists = kind.dense or false, kind.nearest or false, kind.shortlists or false
      v.is_ordered = kind.quantises or shares_biases and v.bundle > 1 and not v.asked.collector
      v.queries_in_place = v.nearest and metric == "euclid" and v.asked.precision == "fp16" and v.asked.d % 16 == 0
      screening.derive(v, mainloop.tensor_cores or false)
      if v.shortlists then sddmm.derive(v --[[@as Sddmm]]) end
      family.derive(v)
    end,
    constraints = tables.join(family.constraints, kind.constraints,
      { screening.pool_fits, screening.bins_fit, screening.batch_fits }),
    defaults = defaults,
    candidates = defaults,
    cost = cost.screened(mainloop, metric, kind, fixed, shares_biases),
    plan = stages.plan(screen),
    method = arithmetic .. kind.method,
  })), screen
end

---@param mainloop Mainloop
---@param metric Metric
---@return fun(problem: Problem, target: Target): boolean
local function can_run(mainloop, metric)
  local supports = mainloop.family(screen_epilogue(mainloop, false)).supports
  return function(problem, target)
    return not (mainloop.tensor_cores and problem.math == "ieee")
      and (not supports or supports(scoring.screen_problem(problem, metric, 16, mainloop.tensor_cores), target))
  end
end

---The most promising come first. Those that share a name never support the same problem and target.
---@param metric Metric
---@param for_integers boolean
---@return Family[]
return function(metric, for_integers)
  local runs, families = tables.map(MAINLOOPS, function(mainloop) return can_run(mainloop, metric) end), {}
  for _, kind in ipairs({ kinds.NEAREST, kinds.dense(0, 128), kinds.GROUPED, kinds.dense(128, 1024), kinds.SDDMM }) do
    for index, mainloop in ipairs(MAINLOOPS) do
      local function is_best(problem, target)
        for better = 1, index - 1 do
          if runs[better](problem, target) then return false end
        end
        return runs[index](problem, target)
      end
      families[#families + 1] = screened(mainloop, metric, kind, kind.name and is_best or runs[index], for_integers)
    end
  end
  for index, mainloop in ipairs(for_integers and {} or MAINLOOPS) do
    if mainloop.tensor_cores then
      families[#families + 1] = quantised(screened(mainloop, metric, kinds.QUANTISED, runs[index], false),
        screened(mainloop, metric, kinds.GROUPED, runs[index], false))
    end
  end
  return families
end

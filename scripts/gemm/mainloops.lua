-- What the families of matrix products have in common: split-K, the error of their sums, and the
-- parameters of the kernel `product`.
local autotune = require("host.autotune")
local operands = require("gemm.operands")
local tables = require("host.table_tools")

local MANY_SMS = 132

local mainloops = { SPLITS = { 1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 20, 24, 32, 48, 64 }, MANY_SMS = MANY_SMS }

---@type Constraint
mainloops.FITS_SHARED = {
  name = "the stages fit in shared memory",
  holds = function(v) return v.shared <= v.target.shared_limit end,
}

---@param config { tile_m: integer, tile_n: integer }
---@param problem Problem
---@return integer
local function tile_count(config, problem)
  return autotune.ceil_div(problem.m, config.tile_m) * autotune.ceil_div(problem.n, config.tile_n)
end

---@type Constraint
mainloops.SPLITS_PAY = {
  name = "a sum is split only if it is long and the tiles are few",
  holds = function(v)
    return v.splits == 1 or v.problem.d >= 256 * v.splits and tile_count(v, v.problem) * v.splits <= 8 * MANY_SMS
  end,
}

---A family's parameters, with the values that its epilogue allows, and split-K last.
---@param epilogue Epilogue
---@param own Parameter[]
---@return Parameter[]
function mainloops.parameters(epilogue, own)
  return tables.map(tables.join(own, { { name = "splits" } }), function(parameter)
    local values = epilogue.values[parameter.name] or parameter.values
    return values and { name = parameter.name, values = values }
  end)
end

---The most splits that pay, and make no more than `blocks` blocks.
---@param config table
---@param problem Problem
---@param blocks integer
---@return integer
function mainloops.most_splits(config, problem, blocks)
  local most, limit = 1, math.min(problem.d // 256, math.min(blocks, 8 * MANY_SMS) // tile_count(config, problem))
  for _, splits in ipairs(mainloops.SPLITS) do
    if splits <= limit then most = splits end
  end
  return most
end

---`config`, with as many splits as give each SM `blocks` blocks.
---@param config table
---@param problem Problem
---@param blocks integer
---@return table
function mainloops.with_splits(config, problem, blocks)
  return tables.merge(config, { splits = mainloops.most_splits(config, problem, blocks * MANY_SMS) })
end

---Chooses the length of a chain of additions, and tells the epilogue how wrong a sum can then be,
---relative to the sum of its terms' magnitudes.
---@param v Product
---@param interval integer? on tensor cores that truncate: the terms summed there between promotions
function mainloops.derive_error(v, interval)
  local d, loss = v.problem.d, v.target.truncation
  if v.problem.real.is_integer then -- the sums are exact
    v.chain = d
    return v.epilogue.derive and v.epilogue.derive(v, 0)
  end
  local ulp = 2.0 ^ -v.problem.real.fraction_bits
  v.chain = v.longest_chain or interval and loss.chain or d > 2048 and 1024 or 2048
  if interval and v.promotes then v.chain = 1024 * interval end -- a promotion is one addition
  local terms = math.min(d, v.chain)
  -- Roundings to nearest add up like a random walk: the root is some eight standard deviations.
  -- Truncations all go one way.
  local ulps = math.sqrt(terms)
  if interval then
    local truncated = v.promotes and interval or terms + (v.adds_vectors and 16 or 0)
    ulps = loss.ulps * autotune.ceil_div(truncated, 16) + (v.promotes and math.sqrt(terms / interval) or 0)
    if v.parts > 1 then ulps = ulps + 6 + terms / 4096 end -- what the split drops; the low parts' own chain
  end
  if v.epilogue.derive then v.epilogue.derive(v, ulps * ulp) end
end

---Lists the parameters of `product` once, for its template and for its launch.
---@param v Product|{ signature: string, epilogue_arguments: string }
---@param own KernelArgument[] those of the mainloop itself, which come first
---@return string[] # the launch's arguments
function mainloops.arguments(v, own)
  local x, x_pitch = operands.source(v, "x")
  local y, y_pitch = operands.source(v, "y")
  local split, epilogue = v.splits > 1, v.epilogue.arguments(v)
  local all = tables.join(own, v.live_rows and { { "const unsigned *", "live_rows", "pointer $live_rows" } } or {}, {
    { "const Element *", "x", "pointer " .. x }, { "const Element *", "y", "pointer " .. y },
    { "long long ", "x_pitch", "long " .. x_pitch }, { "long long ", "y_pitch", "long " .. y_pitch },
    { "int ", "d", "int " .. v.depth }, { "int ", "splits", split and "int k_splits" or "int 1" },
  }, v.result and {
    { "Stored *", "out", split and "pointer partial_sums" or "pointer $out" },
    { "long long ", "out_pitch", split and "long $columns" or "long $out_pitch" },
  } or {}, { { "unsigned ", "rows", "int $rows" }, { "unsigned ", "columns", "int $columns" } }, epilogue)
  local declared = {}
  for index, argument in ipairs(all) do
    declared[index] = (index % 4 == 1 and "\n    " or " ") .. argument[1] .. argument[2]
  end
  v.signature = table.concat(declared, ",")
  v.epilogue_arguments = table.concat(tables.map(epilogue, function(argument) return ", " .. argument[2] end))
  return tables.map(all, function(argument) return argument[3] end)
end

---The plan of a mainloop that has a block for each tile (templates/gemm/grid.cuh).
---@param run Routine
---@param v Product
function mainloops.plan_grid(run, v)
  local own = v.pack.may_copy and {
    { "const int *", "copied", "pointer copied" },
    { "const Element *", "x_copy", "pointer x_packed" }, { "const Element *", "y_copy", "pointer y_packed" },
  } or {}
  v.epilogue.plan(run, v, { v.tile_m, v.tile_n }, function(overlap)
    run:launch({ kernel = "product", grid = "ceil_div($rows, $tile_m) * ceil_div($columns, $tile_n)",
      grid_y = v.splits > 1 and "k_splits" or 1, threads = v.threads, shared = v.shared, overlap = overlap,
      arguments = mainloops.arguments(v, own) })
  end)
end

---@param v Product
---@return string
function mainloops.tensor_method(v)
  if not v.emulated then return v.problem.precision .. " tensor cores" end
  return v.parts > 1 and "fp32 split onto fp16 tensor cores" or "TF32 rounding, fp16 tensor cores"
end

return mainloops

-- The two matrices of a product, as a mainloop sees them: x gives a tile its rows, and y its
-- columns. Also the pass that prepares them (templates/load/pack.cuh).
local autotune = require("autotune")

local PACK_THREADS = 256
local LOADS_IN_FLIGHT = 10

local operands = {}

---The most elements that fit in 16 bytes and divide `count`.
---@param count integer
---@param dtype Dtype
---@return integer
function operands.vector_width(count, dtype)
  return math.min(count & -count, 16 // dtype.size)
end

---Sets the values that name the operands and shape the pack pass.
---@param v table with `problem`, `epilogue` and `resident`
---@param copies boolean whether rows must be copied to an aligned pitch
function operands.derive(v, copies)
  local d = v.problem.d
  v.swapped = v.resident == "b"
  v.x, v.rows, v.y, v.columns = "a", "m", "b", "n"
  if v.swapped then v.x, v.rows, v.y, v.columns = "b", "n", "a", "m" end
  v.load_width = operands.vector_width(d, v.problem.input)
  local pitch = copies and autotune.round_up(d, d > 64 and 64 or 16) or d -- whole lines, or whole sectors
  local loads, lanes = autotune.ceil_div(pitch, v.load_width), 4
  while lanes < 32 and loads > lanes * LOADS_IN_FLIGHT do
    lanes = 2 * lanes
  end
  local batches = autotune.ceil_div(loads, lanes * LOADS_IN_FLIGHT)
  v.pack = { copies = copies, norms = v.epilogue.needs_norms, pitch = pitch, lanes = lanes, batches = batches,
    batch = autotune.ceil_div(loads, lanes * batches) }
end

---Plans the pack pass, and names `x_norms`, `y_norms`, `x_packed` and `y_packed` where they exist.
---@param run Routine
---@param v table
---@param tile integer[] the rows of x and of y that norms are padded to a multiple of
---@param flags string? a reserved region to zero, with its size in `NAME_bytes`
---@return boolean # whether there is a pass
function operands.prepare(run, v, tile, flags)
  local pack, input = v.pack, v.problem.input
  local alignment = v.load_width * input.size
  run:done("m == 0 || n == 0")
  run:require(("a %% %d == 0 && b %% %d == 0 && out %% %d == 0"):format(alignment, alignment, v.problem.output.size),
    "misaligned")
  if not (pack.copies or pack.norms) then return false end
  local arguments, rows_a_block = {}, PACK_THREADS // pack.lanes
  for index, side in ipairs({ "x", "y" }) do
    local rows, streamed = side == "x" and v.rows or v.columns, side == "y" or v.resident == "none"
    local packed, norms = streamed and pack.copies and side .. "_packed", streamed and pack.norms and side .. "_norms"
    run:size(side .. "_blocks", streamed and ("ceil_div(round_up(%s, %d), %d)"):format(rows, tile[index], rows_a_block) or 0)
    if packed then run:reserve(packed, ("%s * %d"):format(rows, pack.pitch * input.size)) end
    if norms then run:reserve(norms, ("%s_blocks * %d"):format(side, rows_a_block * v.problem.real.size)) end
    table.move({ "pointer " .. v[side], "int " .. rows, "pointer " .. (packed or 0), "pointer " .. (norms or 0) },
      1, 4, #arguments + 1, arguments)
  end
  table.move({ "int x_blocks", "pointer " .. (flags or 0), "long " .. (flags and flags .. "_bytes / 16" or 0) },
    1, 3, #arguments + 1, arguments)
  run:launch({ kernel = "pack", grid = "x_blocks + y_blocks", threads = PACK_THREADS, arguments = arguments })
  return true
end

return operands

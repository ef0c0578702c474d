-- The layout of the ops that compare rows: both matrices are dense and K-major, and d is a constant.
-- One pass (templates/gemm/pack.cuh) takes the norms, and makes any aligned or split copies. Where the
-- epilogue wants a centre, a small kernel ahead of that pass finds one, and the pass subtracts it.
local autotune = require("host.autotune")
local operands = require("gemm.operands")
local tables = require("host.table_tools")

local THREADS = 256
local CENTRE_HEADER_BYTES = 16

---@class RowsLayout: Layout
local layout = {}

function layout.derive(v, needs)
  local d, input = v.problem.d, v.problem.input
  v.x, v.rows, v.y, v.columns = "a", "m", "b", "n"
  if v.swapped then v.x, v.rows, v.y, v.columns = "b", "n", "a", "m" end
  v.x_mn_major, v.y_mn_major, v.x_step, v.y_step = false, false, "d", "d"
  v.x_is_input, v.dynamic_d = v.resident ~= "none", false
  v.out, v.out_rows, v.out_columns, v.out_pitch = "out", "m", "n", "n"
  v.load_width = operands.vector_width(d, input)
  local copies = v.emulated or needs.aligned == true and d * input.size % 16 ~= 0
  -- A copy's rows are whole cache lines, or whole sectors if they are short.
  local pitch = copies and autotune.round_up(d, (v.emulated or d > 64) and 64 or 16) or d
  local centres, length = v.wants_centre == true and not needs.uncentred, autotune.round_up(d, 64)
  v.pack = tables.merge(operands.row_sweep(autotune.ceil_div(pitch, v.load_width), 4), {
    copies = copies, norms = v.has_vectors, pitch = pitch, centres = centres, may_copy = centres and not copies,
    centre_length = length, centre_bytes = CENTRE_HEADER_BYTES + length * input.size,
    centre_threads = math.max(128, math.min(length, input.size == 8 and 512 or 1024)), -- as registers allow
  })
end

function layout.source(v, side)
  if side == "x" and v.resident ~= "none" then return v.x, v.x_step end
  return v.pack.copies and side .. "_packed" or v[side], v.pack.pitch * v.parts
end

---Reserves what the pass writes for one operand. A resident one is left to the mainloop.
---@param run Routine
---@param v Product
---@param side Side
---@param tile integer its rows in a tile
---@return string[] # its arguments for the kernel
local function reserve_side(run, v, side, tile)
  local rows, packed = operands.extent(v, side), side == "y" or v.resident == "none"
  local block_rows, blocks = THREADS // v.pack.lanes, side .. "_blocks"
  local function region(wanted, name, bytes)
    if not (packed and wanted) then return "pointer 0" end
    run:reserve(side .. name, bytes)
    return "pointer " .. side .. name
  end
  run:size(blocks, packed and ("ceil_div(round_up(%s, %d), %d)"):format(rows, tile, block_rows) or 0)
  return { "pointer " .. v[side], "int " .. rows,
    region(v.pack.copies or v.pack.may_copy, "_packed",
      ("%s * %d"):format(rows, v.pack.pitch * v.parts * v.element.size)),
    region(v.pack.norms, "_norms", ("%s * %d"):format(blocks, block_rows * v.problem.real.size)),
    region(v.emulated, "_scales", rows .. " * 4") }
end

function layout.prepare(run, v, tile, flags)
  operands.check(run, v, v.load_width)
  if not (v.pack.copies or v.pack.norms) then return false end
  local arguments = tables.join(reserve_side(run, v, "x", tile[1]), reserve_side(run, v, "y", tile[2]))
  if v.adds_vectors then
    run:reserve("addends", ("y_blocks * %d"):format(THREADS // v.pack.lanes * operands.ADDEND_BYTES))
    arguments[#arguments + 1] = "pointer addends"
  end
  if v.pack.centres then
    run:reserve("centre", v.pack.centre_bytes)
    run:launch({ kernel = "find_centre", grid = 1, threads = v.pack.centre_threads,
      arguments = { "pointer a", "pointer b", "int m", "int n", "pointer centre" } })
    arguments[#arguments + 1] = "pointer centre"
  end
  if v.pack.may_copy then run:let("copied", "centre") end -- the address of its first field
  run:launch({ kernel = "pack", grid = "x_blocks + y_blocks", threads = THREADS,
    overlap = v.pack.centres and v.target.has.dependent_launch, arguments = tables.join(arguments,
      { "int x_blocks", "pointer " .. (flags or 0), "long " .. (flags and flags .. "_bytes / 16" or 0) }) })
  return v.target.has.dependent_launch
end

return layout

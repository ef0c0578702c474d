-- BLAS's layouts: any transposition, order, pitch and d. A matrix that is aligned is read in place.
-- Any other is copied first, and fp32 is split for the tensor cores (templates/gemm/repack.cuh).
local operands = require("gemm.operands")
local tables = require("host.table_tools")

local THREADS = 256
local PIECE_LINES, PIECE_BYTES = 64, 512

---@class BlasLayout: Layout
local layout = {}

---A column-major product is the row-major one of the transposes, in the other order.
function layout.derive(v, needs)
  local by_columns, a_mn_major, b_mn_major = v.problem.options["col-major"], operands.mn_major(v.problem)
  v.x, v.rows, v.x_mn_major, v.y, v.columns, v.y_mn_major = "a", "m", a_mn_major, "b", "n", b_mn_major
  v.swapped = v.swapped and not by_columns -- by columns, x is b already
  if by_columns or v.swapped then
    v.x, v.rows, v.x_mn_major, v.y, v.columns, v.y_mn_major = "b", "n", b_mn_major, "a", "m", a_mn_major
  end
  v.x_step, v.y_step, v.x_is_input, v.dynamic_d = "ld" .. v.x, "ld" .. v.y, false, true
  v.out, v.out_rows, v.out_columns, v.out_pitch = "c", by_columns and "n" or "m", by_columns and "m" or "n", "ldc"
  v.load_width = 16 // v.problem.input.size
  v.pack = { copies = needs.aligned or false, norms = false }
end

function layout.source(v, side)
  if v.pack.copies then return side .. "_data", side .. "_pitch" end
  return v[side], v[side .. "_step"]
end

---Decides whether one matrix is copied, and names where the mainloop finds it.
---@param run Routine
---@param v Product
---@param side Side
---@return string[] # its arguments for the kernels
local function repack_side(run, v, side)
  local lines, length = operands.extent(v, side)
  local matrix, step, packed, in_place = v[side], v[side .. "_step"], side .. "_packed", side .. "_in_place"
  local pitch = ("round_up(%s, 64) * $parts"):format(length)
  local line_bytes = pitch .. " * " .. v.element.size
  run:reserve(packed, (v.pads and "round_up(%s, 8) * %s" or "%s * %s"):format(lines, line_bytes))
  if v.emulated then run:reserve(side .. "_scales", (side == "x" and v.rows or v.columns) .. " * 4") end

  local aligned = { matrix .. " % 16 == 0", step .. " % $load_width == 0" }
  if not v.clips then aligned[#aligned + 1] = length .. " % $load_width == 0" end
  if v.pads then aligned[#aligned + 1] = lines .. " % $load_width == 0" end
  run:let(in_place, v.emulated and 0 or table.concat(aligned, " && "))
  run:let(side .. "_data", ("%s ? %s : %s"):format(in_place, matrix, packed))
  run:let(side .. "_pitch", ("%s ? %s : %s"):format(in_place, step, pitch))
  run:let(side .. "_pieces", ("%s ? 0 : ceil_div(%s, %d) * ceil_div(%s, %d)"):format(in_place, lines, PIECE_LINES,
    length, PIECE_BYTES // v.problem.input.size))
  if v.pads then
    run:when(("!%s && %s %% $load_width != 0"):format(in_place, lines), function()
      run:clear(("%s + %s * %s"):format(packed, lines, line_bytes),
        ("($load_width - %s %% $load_width) * %s"):format(lines, line_bytes))
    end)
  end
  return tables.join({ "pointer " .. matrix, "int " .. lines, "int " .. length, "long " .. step, "pointer " .. packed },
    v.emulated and { "pointer " .. side .. "_ranges", "pointer " .. side .. "_scales" } or {})
end

function layout.prepare(run, v, _, flags)
  operands.check(run, v, 1)
  run:require(("$x_step >= %s && $y_step >= %s && ldc >= $out_columns"):format(select(2, operands.extent(v, "x")),
    select(2, operands.extent(v, "y"))), "invalid")
  if not v.pack.copies then return false end
  if v.emulated then -- straight after the flags, so that one step clears them all
    run:reserve("x_ranges", "$rows * 8")
    run:reserve("y_ranges", "$columns * 8")
  end
  local arguments = tables.join(repack_side(run, v, "x"), repack_side(run, v, "y"), { "int x_pieces" })
  local launch = { grid = "x_pieces + y_pieces", threads = THREADS, arguments = arguments }
  local overlap = v.target.has.dependent_launch
  if v.emulated then
    run:clear(flags --[[@as string]], "y_ranges + $columns * 8 - " .. flags)
    run:launch(tables.merge(launch, { kernel = "measure_operands" }))
  end
  run:launch(tables.merge(launch, { kernel = "copy_operands", overlap = v.emulated and overlap }))
  return overlap
end

return layout

-- Plans the passes that come before a product: norms, aligned copies, and the splitting of fp32.
local operands = require("operands")
local words = require("words")

local THREADS = 256
local PIECE_LINES, PIECE_BYTES = 64, 512
local SIDES = { "x", "y" }

---Rows of a fixed length, by templates/load/pack.cuh.
---@param run Routine
---@param v table
---@param tile integer[]
---@param flags string?
---@return boolean
local function pack(run, v, tile, flags)
  local shape, arguments = v.pack, {}
  run:require(("a %% %d == 0 && b %% %d == 0"):format(v.load_width * v.problem.input.size,
    v.load_width * v.problem.input.size), "misaligned")
  if not (shape.copies or shape.norms) then return false end
  local rows_a_block = THREADS // shape.lanes
  for index, side in ipairs(SIDES) do
    local rows, streamed = operands.extent(v, side), side == "y" or v.resident == "none"
    local function region(wanted, name, bytes)
      if not (streamed and wanted) then return "pointer 0" end
      run:reserve(side .. name, bytes)
      return "pointer " .. side .. name
    end
    local blocks = side .. "_blocks"
    run:size(blocks, streamed and ("ceil_div(round_up(%s, %d), %d)"):format(rows, tile[index], rows_a_block) or 0)
    arguments = words.join(arguments, { "pointer " .. v[side], "int " .. rows,
      region(shape.copies, "_packed", ("%s * %d"):format(rows, shape.pitch * v.parts * v.element.size)),
      region(shape.norms, "_norms", ("%s * %d"):format(blocks, rows_a_block * v.problem.real.size)),
      region(v.scaled, "_scales", rows .. " * 4") })
  end
  run:launch({ kernel = "pack", grid = "x_blocks + y_blocks", threads = THREADS, arguments = words.join(arguments,
    { "int x_blocks", "pointer " .. (flags or 0), "long " .. (flags and flags .. "_bytes / 16" or 0) }) })
  return true
end

---Matrices of any layout, by templates/load/repack.cuh. One that is aligned is read in place.
---@param run Routine
---@param v table
---@param flags string?
---@return boolean
local function repack(run, v, flags)
  if not v.pack.copies then return false end
  local arguments = {}
  if v.scaled then -- straight after the flags, so that one step clears them all
    run:reserve("x_ranges", "$rows * 8")
    run:reserve("y_ranges", "$columns * 8")
  end
  for _, side in ipairs(SIDES) do
    local lines, length = operands.extent(v, side)
    local function filled(text)
      return (text:gsub("%u+", { S = side, M = v[side], LINES = lines, LENGTH = length, STEP = v[side .. "_step"],
        ROWS = side == "x" and v.rows or v.columns, WIDTH = v.load_width, PIECE = PIECE_BYTES // v.problem.input.size }))
    end
    local line_bytes = filled("round_up(LENGTH, 64) * ") .. v.parts * v.element.size
    run:reserve(filled("S_packed"), filled(v.pads and "round_up(LINES, 8) * " or "LINES * ") .. line_bytes)
    if v.scaled then run:reserve(filled("S_scales"), filled("ROWS * 4")) end
    run:let(filled("S_in_place"),
      v.scaled and 0 or filled("M % 16 == 0 && STEP % WIDTH == 0" .. (v.clips and "" or " && LENGTH % WIDTH == 0")
        .. (v.pads and " && LINES % WIDTH == 0" or "")))
    if v.pads then
      run:when(filled("!S_in_place && LINES % WIDTH != 0"), function()
        run:clear(filled("S_packed + LINES * ") .. line_bytes, filled("(WIDTH - LINES % WIDTH) * ") .. line_bytes)
      end)
    end
    run:let(filled("S_data"), filled("S_in_place ? M : S_packed"))
    run:let(filled("S_pitch"), filled("S_in_place ? STEP : round_up(LENGTH, 64) * $parts"))
    run:let(filled("S_pieces"), filled("S_in_place ? 0 : ceil_div(LINES, " .. PIECE_LINES .. ") * ceil_div(LENGTH, PIECE)"))
    arguments = words.join(arguments, words.map({ "pointer M", "int LINES", "int LENGTH", "long STEP", "pointer S_packed",
      v.scaled and "pointer S_ranges" or nil, v.scaled and "pointer S_scales" or nil }, filled))
  end
  local launch = { grid = "x_pieces + y_pieces", threads = THREADS, arguments = words.join(arguments, { "int x_pieces" }) }
  if v.scaled then
    run:clear(flags --[[@as string]], "y_ranges + $columns * 8 - " .. flags)
    run:launch(words.merge(launch, { kernel = "survey_operands" }))
  end
  run:launch(words.merge(launch, { kernel = "copy_operands", overlap = v.scaled and v.target.capability >= 90 }))
  return true
end

---Checks the arguments and plans the passes. Names `x_norms`, `x_scales` and so on where they exist.
---@param run Routine
---@param v table
---@param tile integer[] the rows of x and of y that norms are padded to a multiple of
---@param flags string? the last region reserved, to be zeroed; its size is `NAME_bytes`
---@return boolean # whether the next kernel may start before they end
return function(run, v, tile, flags)
  run:done("m == 0 || n == 0")
  run:require("$out % " .. v.problem.output.size .. " == 0", "misaligned")
  if not v.any_depth then return pack(run, v, tile, flags) and v.target.capability >= 90 end
  run:require(("a %% %d == 0 && b %% %d == 0"):format(v.problem.input.size, v.problem.input.size), "misaligned")
  run:require(("$x_step >= %s && $y_step >= %s && ldc >= $columns"):format(select(2, operands.extent(v, "x")),
    select(2, operands.extent(v, "y"))), "invalid")
  return repack(run, v, flags) and v.target.capability >= 90
end

-- The two matrices of a product, as a mainloop sees them: x gives a tile its rows, and y its columns.
--
-- A Layout says how an op's own matrices become x and y. This file holds what all layouts share, and
-- the classes of the values that the templates in templates/gemm/ see.
local autotune = require("host.autotune")

local LOADS_IN_FLIGHT = 10

---@alias Side "x"|"y"

---@class Needs what a mainloop asks of its operands
---@field aligned boolean? lines that start on 16 bytes
---@field clips boolean? it stops at the end of a line, even within 16 bytes
---@field tensor boolean? it multiplies on tensor cores, so fp32 must be emulated
---@field uncentred boolean? the rows as the caller gave them, whatever the epilogue wants

---@class Layout
---@field derive fun(v: Product, needs: Needs) sets the fields of Operands
---@field source fun(v: Product, side: Side): string, Expression the address and pitch that the mainloop reads
---@field prepare (fun(run: Routine, v: Product, tile: integer[], flags: string?): boolean)? checks the arguments and
---plans the passes before the product, which pad vectors to whole tiles and zero the region `flags`. Returns whether
---the next kernel may start before they end.

---@class RowSweep how the lanes of a warp share the loads of a row
---@field lanes integer
---@field batches integer
---@field batch integer loads that a lane has in flight

---@class Packing the pass before a product
---@field copies boolean it writes aligned copies of the operands
---@field norms boolean it takes each row's norm
---@field pitch integer? of a copy, in elements, if d is a constant
---@field lanes integer? and the rest of a RowSweep, if it goes row by row
---@field centres boolean? it subtracts a centre, in the calls that need one (templates/epilogue/centre.cuh)
---@field may_copy boolean? it writes copies in those calls alone, as `x_packed` and `y_packed` at the matrices'
---own pitch. The int at `copied` then tells the mainloop, on the device, to read them
---@field centre_length integer? in elements, padded
---@field centre_bytes integer?
---@field centre_threads integer?

---@class Operands
---@field x string the plan's names for the matrices, their numbers of rows, and their pitches
---@field y string
---@field rows string
---@field columns string
---@field x_step Expression
---@field y_step Expression
---@field x_mn_major boolean it is stored with its rows as columns; otherwise it is K-major
---@field y_mn_major boolean
---@field x_is_input boolean no earlier kernel of the call writes x
---@field depth Expression the elements in a row, as the mainloop counts them
---@field dynamic_d boolean d is an argument of the call, and not a constant of the kernel
---@field out string the plan's names for the result as it lies in memory
---@field out_rows string
---@field out_columns string
---@field out_pitch string
---@field load_width integer the most elements that every row is aligned to
---@field pack Packing

---@class Product: Variant, Operands, Declared the values of any mainloop's variant
---@field epilogue Epilogue
---@field tile_m integer
---@field tile_n integer
---@field tile_d integer the terms in a k-tile
---@field threads integer
---@field stages integer
---@field order integer the rows of tiles in a raster group
---@field splits integer the blocks that share a tile's sum: split-K
---@field shared integer bytes of shared memory
---@field registers integer an estimate, for a thread
---@field blocks integer that should fit on an SM
---@field resident "none"|"a"|"b" the matrix that the mainloop reads in place, into registers
---@field swapped boolean x is b, so a tile is a piece of the result's transpose
---@field clips boolean
---@field pads boolean? for cuBLAS: copies gain lines of zeros, up to an aligned number
---@field emulated boolean fp32 is multiplied as fp16 parts (templates/gemm/split.cuh)
---@field parts integer of an element: 2 for a high and a low one
---@field element Dtype what is multiplied
---@field promotes boolean sums often leave the tensor cores, which truncate, for registers, which round
---@field totals_in_memory boolean those of finished chains are kept out of the registers
---@field chain integer the most terms that are added to one accumulator
---@field staged boolean results pass through shared memory
---@field realigns boolean lanes swap results, to store them in pairs at any pitch
---@field adds_vectors boolean the tensor cores add the epilogue's vectors (templates/gemm/wgmma/addends.cuh)

local operands = { ADDEND_BYTES = 16, SIDES = { "x", "y" } }
-- TMA stores a result whose pitch is a multiple of this; store warps copy any other.
operands.MAPPED_PITCH_BYTES = 16

---The most elements that fit in 16 bytes and divide `count`.
---@param count integer
---@param dtype Dtype
---@return integer
function operands.vector_width(count, dtype)
  return math.min(count & -count, 16 // dtype.size)
end

---@param problem Problem a `gemm`
---@return boolean # whether a is stored with its rows as columns
---@return boolean # and b, whose rows here are the result's columns
function operands.mn_major(problem)
  local trans, by_columns = problem.options.trans --[[@as string]], problem.options["col-major"]
  return (trans:sub(1, 1) == "t") ~= by_columns, (trans:sub(2, 2) == "n") ~= by_columns
end

---Shares a row's loads among as few lanes as keep them all in flight, else among a warp, in batches.
---@param loads integer
---@param lanes integer the fewest
---@param in_flight integer? the most for one lane
---@return RowSweep
function operands.row_sweep(loads, lanes, in_flight)
  in_flight = in_flight or LOADS_IN_FLIGHT
  while lanes < 32 and loads > lanes * in_flight do
    lanes = 2 * lanes
  end
  local batches = autotune.ceil_div(loads, lanes * in_flight)
  return { lanes = lanes, batches = batches, batch = autotune.ceil_div(loads, lanes * batches) }
end

---Sets the values that come before a mainloop's own, and gives the features that only some mainloops
---have their absent values.
---@param v Product
---@param epilogue Epilogue
---@param needs Needs
function operands.derive(v, epilogue, needs)
  local problem = v.problem
  v.epilogue, v.resident, v.splits = epilogue, v.resident or "none", v.splits or 1
  v.staged, v.realigns, v.adds_vectors, v.depth, v.live_rows = false, false, false, "d", false
  v.swapped, v.clips = v.resident == "b", needs.clips or false
  v.emulated = needs.tensor == true and problem.precision == "fp32"
  v.element = v.emulated and autotune.dtypes.fp16 or problem.input
  v.parts = v.emulated and problem.math ~= "tf32" and 2 or 1
  epilogue.declare(v)
  v.totals_in_memory = false
  v.promotes = v.parts > 1 or needs.tensor == true and v.needs_promotion
  epilogue.layout.derive(v, needs)
end

---How an operand lies in memory.
---@param v Product
---@param side Side
---@return Expression lines
---@return Expression length
function operands.extent(v, side)
  local rows = side == "x" and v.rows or v.columns
  if v[side .. "_mn_major"] then return v.depth, rows end
  return rows, v.depth
end

---Where the mainloop reads an operand, once it has been prepared.
---@param v Product
---@param side Side
---@return string address
---@return Expression pitch in elements
function operands.source(v, side)
  return v.epilogue.layout.source(v, side)
end

---Ends a call whose result is empty, and refuses matrices that are not aligned.
---@param run Routine
---@param v Product
---@param width integer the elements that a and b must be aligned to
function operands.check(run, v, width)
  local bytes = width * v.problem.input.size
  run:done("m == 0 || n == 0")
  run:require("$out % " .. v.problem.output.size .. " == 0", "misaligned")
  run:require(("a %% %d == 0 && b %% %d == 0"):format(bytes, bytes), "misaligned")
end

return operands

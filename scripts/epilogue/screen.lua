-- The screens of a nearest-neighbour search, as epilogues: x is the queries, and y the packed corpus.
-- One reduces the estimates to a record for each group of rows. The dense one stores them all.
local autotune = require("host.autotune")
local operands = require("gemm.operands")
local screening = require("knn.screening")
local tables = require("host.table_tools")

local LENT_BYTES = 176 << 20 -- of the workspace, that a small corpus can leave to the queries
local LONG_CHUNK = 1 << 15 -- queries
local MOST_SLOTS = 1024 -- each bit of a slot is a bit less of an estimate
local CELLS_IN_A_LINE = 8 -- each takes a register for each of a thread's rows

---@class ProductScreen: Screening, Product
---@field groups integer the least number of groups that is asked for
---@field least_groups integer
---@field group_columns integer a group's, in one tile
---@field span_groups integer the groups that share a span of tiles
---@field most_span integer

---@param mainloop Mainloop
---@return Layout
local function layout_of(mainloop)
  return {
    ---@param v ProductScreen
    derive = function(v)
      local pitch = v.problem.d
      v.query_pitch = pitch
      if mainloop.pitches then v.query_pitch, pitch = mainloop.pitches(v) end
      v.x, v.rows, v.x_step, v.y, v.columns, v.y_step = "queries", "count", v.query_pitch, "corpus", "columns", pitch
      if v.queries_in_place then v.x, v.x_step = "chunk_a", v.asked.d end
      if v.element.is_integer then v.depth = v.problem.d end
      v.x_mn_major, v.y_mn_major, v.x_is_input, v.dynamic_d = false, false, v.queries_in_place, false
      v.out, v.out_rows, v.out_columns, v.out_pitch = "records", "count", "columns", "columns"
      v.pack, v.packs_corpus = { copies = false, norms = false, pitch = pitch }, true
    end,
    source = function(v, side) return v[side], v[side .. "_step"] end,
  }
end

---Against a small corpus, a chunk of a few thousand queries leaves much of the GPU idle in every kernel.
---@param v ProductScreen
---@return boolean
local function has_short_chunks(v)
  if v.asked.is_prepared or v.is_quantised or v.follows or v.queries_in_place then return false end
  return v.queries_room // (v.query_pitch * v.problem.input.size) < math.min(v.asked.m, LONG_CHUNK)
end

---@param v ProductScreen
---@param mainloop Mainloop
local function derive(v, mainloop)
  v.group_columns = v.dense and 1 or math.max(1, mainloop.columns(v))
  v.line = math.min(CELLS_IN_A_LINE * v.bundle, v.group_columns)
  v.span_groups = v.tile_n // v.group_columns
  v.most_span = mainloop.spans and not v.dense and MOST_SLOTS // v.group_columns or 1
  v.least_groups = math.max(v.groups, 4 * v.asked.k)
  v.bias_bytes = v.adds_vectors and operands.ADDEND_BYTES or 4
  local row_bytes = screening.packed_row_bytes(v) + screening.DISTINCT_ROW_BYTES
  local unit = v.is_ordered and v.block_columns or v.most_span * v.tile_n
  local room = v.dense and screening.DENSE_CORPUS_BYTES or screening.CORPUS_BYTES
  if has_short_chunks(v) and autotune.round_up(v.asked.n, unit) * row_bytes <= room - LENT_BYTES then
    room, v.queries_room = room - LENT_BYTES, v.queries_room + LENT_BYTES
  end
  local most_rows = v.dense and screening.MOST_DENSE_ROWS or math.maxinteger
  v.slice_rows = math.min(room // row_bytes, most_rows) // unit * unit
end

---@param mainloop Mainloop
---@param dense boolean
---@return Epilogue
return function(mainloop, dense)
  return {
    template = dense and "epilogue/dense_screen.cuh" or "epilogue/screen.cuh",
    layout = layout_of(mainloop),
    values = {},
    consumers = 2,
    ---@param v ProductScreen
    declare = function(v)
      v.has_vectors, v.needs_promotion, v.longest_chain, v.precedes_gather = true, false, false, true
      v.live_rows = v.is_quantised and "coarse_frame" or v.follows and "coarse_overflow"
      v.addends = not v.element.is_integer and "biases" -- they are floats, which int32 sums cannot take
      v.result, v.span = dense and autotune.dtypes.fp32, dense and 1 or "span"
      v.band_registers = (dense or v.is_quantised) and 16 or 22
    end,
    derive = function(v) derive(v --[[@as ProductScreen]], mainloop) end,
    ---@param v ProductScreen
    arguments = function(v)
      local biases = { "const float *", "biases", "pointer biases" }
      if dense then return { biases } end
      return tables.join({ { "float *", "records", "pointer records" }, { "unsigned ", "groups", "int groups" },
        { "unsigned ", "span", "int span" }, biases },
        v.is_quantised and { { "const Query *", "facts", "pointer facts" }, { "unsigned ", "count", "int count" } }
          or {})
    end,
    plan = function(run, v, _, product)
      run:let("estimates", dense and "records" or 0)
      run:let("estimates_pitch", "columns")
      product(v.target.has.dependent_launch)
    end,
  }
end

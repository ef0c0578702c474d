-- The plan of a search by screen and refine (docs/exactness.md). It has one stage, or an 8-bit one and then an fp16
-- one for the queries that overflowed in that. The corpus is taken in slices and the queries in chunks, so that the
-- workspace never passes 512 MiB.
local calls = require("knn.calls")
local screening = require("knn.screening")
local sddmm = require("knn.sddmm")
local tables = require("host.table_tools")

local PACK_THREADS, RECORDS_BYTES = screening.PACK_THREADS, screening.RECORDS_BYTES
local KEYS_BYTES = 64 << 20 -- beside a dense screen's records; other screens' keys take the records' place
local FACTS_BYTES, OVERFLOW_BYTES, OVERFLOW_HEAD_BYTES = 32, 16, 32
local SCRATCH_ROW_BYTES = 16 -- what finding copies takes, which is more than a key
local FRAME_THREADS, SORT_THREADS, PROBES = 512, 1024, 32
local NEAREST_BUDGET_BYTES = 128 << 10

---@class Stage: Scope a screen, and the refining that follows it
---@field values Screening
---@field screen Screen

local stages = {}

---@param routine Routine
---@param list Stage[]
---@param body fun(v: Screening, screen: Screen, own: string) `own` starts the names of its parts of the packed corpus
local function each_stage(routine, list, body)
  for _, stage in ipairs(list) do
    routine:within(stage, function() body(stage.values, stage.screen, stage.prefix) end)
  end
end

---A prepared corpus takes none of the workspace, so its slices can be larger, and each query is refined fewer times.
---@param list Stage[]
---@param prepared boolean
---@return boolean
local function has_large_slices(list, prepared)
  local v = list[#list].values
  return prepared and v.asked.is_prepared and (v.most_span or 1) > 1
end

---@param routine Routine
---@param list Stage[]
---@param prepared boolean
local function size_slices(routine, list, prepared)
  local v, rows = list[1].values, list[1].values.slice_rows
  if list[2] then
    local bytes = screening.packed_row_bytes(v) + screening.packed_row_bytes(list[2].values)
    rows = screening.CORPUS_BYTES // (bytes + screening.DISTINCT_ROW_BYTES) // v.block_columns * v.block_columns
  end
  if has_large_slices(list, prepared) then rows = math.max(rows, screening.PREPARED_SLICE_ROWS) end
  routine:define("slice_rows", rows)
end

---@param routine Routine
---@param list Stage[]
local function choose_frames(routine, list)
  each_stage(routine, list, function(v, _, own)
    if v.is_integer then return end -- they are multiplied as they are
    routine:launch({ kernel = "choose_frame", grid = 1, threads = FRAME_THREADS,
      arguments = { "pointer b", "int n", "pointer " .. own .. "frame" } })
  end)
end

---@param v Screening
---@param pitch integer
---@return integer
local function packed_bytes(v, pitch)
  return pitch * v.problem.input.size
end

---Runs `body` for each slice, having named its `rows`, `slice_b` and groups, and where it is packed.
---@param routine Routine
---@param list Stage[]
---@param whole boolean every slice has a place of its own
---@param body fun()
---@param biases string? in a search, the name for the address of its biases
local function each_slice(routine, list, whole, body, biases)
  local asked = list[1].values.asked
  routine:times("slice", "max(1, ceil_div(n, $slice_rows))", function()
    routine:let("first_row", "slice * $slice_rows")
    routine:let("rows", "min(n - first_row, $slice_rows)")
    routine:let("slice_b", "b + first_row * " .. asked.d * asked.input.size)
    each_stage(routine, list, function(v, screen, own)
      local function part(name, bytes) return own .. name .. (whole and " + first_row * " .. bytes or "") end
      if v.is_ordered and not biases then -- packing knows nothing of its groups, so that all can share the result
        routine:let("columns", screen.columns(routine, v, "rows"))
      else
        screen.divide(routine, v)
      end
      if not v.packs_corpus then return end
      routine:let("corpus", part("all_corpus", packed_bytes(v, v.pack.pitch)))
      routine:let(biases or "biases", part("all_biases", v.bias_bytes))
      if v.is_ordered then routine:let("order", part("all_order", 4)) end
    end)
    body()
  end)
end

---@class Packed what one launch of `pack` takes
---@field queries boolean
---@field corpus Expression|false when it takes the corpus too; "" for always
---@field overlap boolean

---@param routine Routine
---@param v Screening
---@param own string
---@param packed Packed
local function pack(routine, v, own, packed)
  local frame = "pointer " .. own .. "frame"
  local function for_corpus(count)
    return not packed.corpus and 0 or packed.corpus == "" and count or ("%s ? %s : 0"):format(packed.corpus, count)
  end
  if v.sorts and packed.corpus then
    routine:launch({ kernel = "sort_rows", grid = for_corpus("ceil_div(columns, $sorted_rows)"), threads = SORT_THREADS,
      shared = 16 * v.sorted_rows,
      arguments = { frame, "pointer slice_b", "int rows", "int columns", "pointer order" } })
  end
  local count = not packed.queries and 0 or v.queries_in_place and 1 or "count" -- a block must empty the overflow list
  local queries = packed.queries and { "pointer chunk_a", "int " .. count, "pointer queries", "pointer facts",
    "pointer overflow" } or { "pointer 0", "int 0", "pointer 0", "pointer 0", "pointer 0" }
  local corpus = tables.join({ "pointer slice_b", "int rows" },
    v.is_ordered and { "int columns", "pointer order" } or { "int groups", "int slots" },
    { "pointer corpus", "pointer biases" },
    { v.follows and (packed.queries and "pointer coarse_overflow" or "pointer 0") or nil })
  local corpus_rows = for_corpus(v.is_ordered and "columns" or "groups * slots")
  routine:launch({ kernel = "pack", threads = PACK_THREADS, overlap = packed.overlap,
    grid = ("ceil_div(%s + (%s), %d)"):format(count, corpus_rows, PACK_THREADS // v.rounding.lanes),
    arguments = tables.join({ frame }, queries, v.packs_corpus and corpus or {}) })
  if v.is_quantised and packed.corpus then
    routine:launch({ kernel = "probe", grid = for_corpus(("(slice == 0) * %d"):format(PROBES)), threads = PACK_THREADS,
      overlap = v.target.has.dependent_launch, arguments = { "pointer corpus", frame } })
  end
end

---How many candidates a query's own threads score. Past that, the whole GPU does it sooner, although it
---must then read the corpus or the estimates again.
---@param v Screening
---@return Expression
local function budget(v)
  local row_bytes = v.asked.d * v.asked.input.size
  if v.nearest then return math.max(128, NEAREST_BUDGET_BYTES // math.max(row_bytes, 128)) end
  -- The fallback reads the slice again for each 32 queries. So where there are blocks enough to fill the GPU, and
  -- rows are long enough for bytes to be what counts, a block may read a thirty-second of it.
  local share = row_bytes >= 1024 and "rows * min(max(count, 128), 1024) / 32768" or "rows / 256"
  return ("(estimates ? min(rows / 256, %d) : %s) + 8 * k * $bundle + 4 * slots + 64")
    :format((256 << 10) // row_bytes, share)
end

---Once for each slice, unless the slice itself is packed again.
---@param routine Routine
---@param v Screening
---@param unmasked string
local function mask_biases(routine, v, unmasked)
  local blocks = ("ceil_div(columns, %d)"):format(PACK_THREADS)
  routine:launch({ kernel = "mask_biases", grid = v.follows and blocks or ("chunk == 0 ? %s : 0"):format(blocks),
    threads = PACK_THREADS, arguments = tables.join({ "pointer allow + first_row" },
      v.is_ordered and { "pointer order" } or { "int rows", "int groups", "int slots" },
      { "pointer " .. unmasked, "pointer biases" }, { v.follows and "pointer coarse_overflow" or nil }) })
end

---@param routine Routine
---@param v Screening
---@param own string
local function refine(routine, v, own)
  if v.asked.collector then return v.asked.collector.refine(routine, v) end
  local overlap = v.target.has.dependent_launch
  local search = { "pointer chunk_a", "pointer slice_b", "pointer chunk_scores", "pointer chunk_indices", "int k",
    "int first_row", "int rows", "pointer " .. own .. "frame", "pointer overflow" }
  routine:let("budget", budget(v))
  if v.shortlists then sddmm.launch(routine, v --[[@as Sddmm]]) end
  routine:launch({ kernel = "refine", threads = v.refine_threads, shared = v.search_shared, overlap = overlap,
    grid = v.nearest and "ceil_div(count, $refine_threads / 8 * $team_queries)" or "count",
    arguments = tables.join(search, { "pointer facts", "pointer records", "int groups", "int slots", "int budget" },
      v.nearest and { "int count" } or {}, screening.allow_argument(v),
      { v.is_ordered and "pointer order" or v.follows and "pointer coarse_overflow" or nil },
      { v.shortlists and "pointer scratch" or nil }) })
  if v.is_quantised then return end
  routine:launch({ kernel = "fallback", grid = "2 * sm_count", threads = PACK_THREADS, shared = v.fallback_shared,
    overlap = overlap, arguments = tables.join(search, { "pointer estimates", "long estimates_pitch", "pointer queries",
      "int most_packed", "pointer distinct", "pointer scratch", "long scratch_bytes" }, screening.allow_argument(v)) })
end

---The stages take turns with the room for records.
---@param routine Routine
---@param list Stage[]
---@param prepared boolean
local function reserve(routine, list, prepared)
  local last = list[#list].values
  local most_packed = last.queries_room // (packed_bytes(last, last.query_pitch) + FACTS_BYTES + OVERFLOW_BYTES)
  -- Queries that are read in place are packed only if they overflow, so a chunk can have many more.
  routine:size("most_queries", ("min(m, %d)"):format(last.queries_in_place and 1 << 20 or most_packed))
  routine:size("most_packed", ("min(m, %d)"):format(last.queries_in_place and most_packed // 2 or most_packed))
  routine:size("most_rows", "round_up(max(1, min(n, $slice_rows)), 32)")
  each_stage(routine, list, function(v, screen)
    routine:size("record_bytes", ("(%s) * %d"):format(screen.most_groups(routine, v), v.dense and 4 or 12))
  end)
  routine:size("records_bytes", ("min(most_queries * %s, %d)")
    :format(list[2] and "max(record_bytes, coarse_record_bytes)" or "record_bytes", RECORDS_BYTES))
  -- Half a byte for each key is room to say where its run is (templates/knn/batch.cuh).
  routine:size("keys_bytes", ("max(most_rows * %d, min(min(most_queries, %d) * most_rows / 2 * %d, %d))")
    :format(SCRATCH_ROW_BYTES, KEYS_BYTES // 128, 2 * last.asked.real.size + 1,
      last.dense and KEYS_BYTES or RECORDS_BYTES))
  -- The fallback has no use for records, unless they are the estimates themselves.
  routine:size("scratch_bytes", last.dense and "keys_bytes" or "max(keys_bytes, records_bytes)")
  routine:reserve("scratch", "scratch_bytes")
  if last.dense then routine:reserve("records", "records_bytes") else routine:let("records", "scratch") end
  routine:reserve("distinct", "most_rows * " .. screening.DISTINCT_ROW_BYTES)
  each_stage(routine, list, function(v, screen, own)
    routine:reserve("queries", "most_packed * " .. packed_bytes(v, v.query_pitch))
    routine:reserve("facts", "most_packed * " .. FACTS_BYTES)
    routine:reserve("overflow", ("%d + most_queries * %d"):format(OVERFLOW_HEAD_BYTES, OVERFLOW_BYTES))
    if screen.reserve then screen.reserve(routine) end
    -- A search only reads a prepared corpus, so a mask goes on a copy of its biases.
    if prepared and v.asked.is_filtered and v.packs_corpus then
      routine:reserve("biases", ("min(%spacked_rows, $slice_rows) * $bias_bytes"):format(own))
    end
  end)
end

---@param routine Routine
---@param list Stage[]
---@param prepared boolean
local function search(routine, list, prepared)
  local first = list[1].values
  local masks = first.asked.is_filtered and first.packs_corpus
  local unmasked = masks and prepared and "prepared_biases" or "biases"
  reserve(routine, list, prepared)
  if not prepared then choose_frames(routine, list) end
  each_slice(routine, list, prepared, function()
    local most = ("min(most_queries, %d / %s)")
      :format(RECORDS_BYTES // (first.dense and 4 or 12), list[2] and "max(groups, coarse_groups)" or "groups")
    if first.shortlists then most = ("min(%s, %s)"):format(most, sddmm.most_queries(first, KEYS_BYTES)) end
    calls.each_chunk(routine, first, most, function()
      each_stage(routine, list, function(v, screen, own)
        -- A call's first kernel must not overlap the caller's last, which may still be writing the queries.
        local is_first = (prepared or v.is_integer) and not v.follows
        pack(routine, v, own, { queries = true, overlap = not is_first and v.target.has.dependent_launch,
          corpus = v.packs_corpus and not prepared and (v.follows and "" or "chunk == 0") })
        if masks then mask_biases(routine, v, unmasked) end
        screen.launch(routine, v)
        refine(routine, v, own)
      end)
    end)
  end, unmasked)
end

---@param routine Routine
---@param list Stage[]
---@param whole boolean
---@return Region[]
local function regions(routine, list, whole)
  local found = {}
  size_slices(routine, list, whole)
  each_stage(routine, list, function(v, screen, own)
    local function add(name, bytes) found[#found + 1] = { name = own .. name, bytes = bytes } end
    add("frame", v.frame_bytes)
    if not screen.columns then return end
    local before_last = whole and "max(n - 1, 0) / $slice_rows * $slice_rows" or 0
    routine:size("last_rows", whole and "n - " .. before_last or "min(n, $slice_rows)")
    routine:size("packed_rows", before_last .. " + " .. screen.columns(routine, v, "last_rows"))
    add("all_biases", own .. "packed_rows * " .. v.bias_bytes)
    if v.is_ordered then add("all_order", own .. "packed_rows * 4") end
    add("all_corpus", own .. "packed_rows * " .. packed_bytes(v, v.pack.pitch))
  end)
  return found
end

---@param screen Screen
---@return function # a family's plan
function stages.plan(screen)
  ---@param v Screening
  ---@return Stage[]
  local function of(v) return { { prefix = v.finer and "coarse_" or "", values = v, screen = screen }, v.finer } end
  return calls.plan({
    regions = function(routine, v, whole) return regions(routine, of(v --[[@as Screening]]), whole) end,
    ---@param v Screening
    prepare = function(routine, v)
      choose_frames(routine, of(v))
      if not screen.columns then return end
      each_slice(routine, of(v), true, function()
        each_stage(routine, of(v), function(values, _, own)
          pack(routine, values, own, { queries = false, corpus = "", overlap = false })
        end)
      end)
    end,
    search = function(routine, v, prepared) search(routine, of(v --[[@as Screening]]), prepared) end,
  })
end

return stages

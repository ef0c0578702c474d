-- Search by screen and refine (docs/exactness.md): the parameters, constraints and values of all but the screen itself.
local autotune = require("host.autotune")
local operands = require("gemm.operands")
local scoring = require("knn.scoring")

local PACK_THREADS = 256
local FALLBACK_STATIC_BYTES = 8 * 1024 + 64
local MOST_LOADS = 10 -- of one row, in flight
local LOAD_REGISTERS = { 32, 48, [4] = 80, [8] = 64 } -- that a refining thread can spare, for each refine_batch
local MOST_BINS, MOST_K = 16384, 8192
local BLOCK_COLUMNS = 4096
local QUERIES_BYTES = 32 << 20

---@class Screening: Scoring the values that templates/knn/ needs round any screen
---@field dense boolean a group is one row, so the records are all the estimates
---@field shortlists boolean its first round is scored ahead, for all the queries together (knn/sddmm.lua)
---@field nearest boolean k is 1, and a thread refines each query
---@field queries_in_place boolean the screen reads the caller's own queries
---@field follows boolean it takes only the queries that overflowed in an 8-bit screen
---@field finer Stage? the one that follows this
---@field packs_corpus boolean
---@field is_ordered boolean a table says which row each column of the packed corpus holds (templates/knn/order.cuh)
---@field sorts boolean by norm, to fill that table
---@field sharers integer rows that share a bias
---@field block_columns integer
---@field sorted_rows integer
---@field most_span integer? tiles that a group can span
---@field pack Packing
---@field adds_vectors boolean
---@field bias_bytes integer
---@field query_pitch integer of the packed queries
---@field slice_rows integer
---@field queries_room integer the bytes for a chunk of packed queries
---@field bundle integer rows that share a cell of a group's table
---@field line integer slots in a line of that table
---@field refine_threads integer
---@field refine_batch integer
---@field refine_unroll integer
---@field refine_blocks integer
---@field bins integer a refining thread's
---@field capacity integer of the entries that a refining block selects from
---@field listed integer the candidates that it has room for
---@field search_shared integer
---@field fallback_capacity integer
---@field fallback_shared integer
---@field frame_bytes integer
---@field rounding RowSweep
---@field tensor_cores boolean the screen multiplies on them
---@field step_ulps number that 16 terms may cost the screen's sum
---@field team_queries integer that a team refines, if k is 1

---@class Screen gives each query a record for each group of a slice's rows
---@field most_groups fun(routine: Routine, v: Screening): Expression of any slice; it must not fall as n rises
---@field reserve fun(routine: Routine)? any workspace of its own
---@field divide fun(routine: Routine, v: Screening) names the `groups` and `slots` of a slice of `rows` rows
---@field launch fun(routine: Routine, v: Screening) also names `estimates`, if it keeps all or else 0, and their pitch
---@field columns (fun(routine: Routine, v: Screening, rows: Expression): Expression)? that so many rows pack to

local screening = {
  PACK_THREADS = PACK_THREADS,
  DISTINCT_ROW_BYTES = 4,
  RECORDS_BYTES = 160 << 20,
  CORPUS_BYTES = 300 << 20, -- of one packed slice
  DENSE_CORPUS_BYTES = 240 << 20, -- the same, for the dense screen
  MOST_DENSE_ROWS = 1 << 19, -- in a slice, so that a chunk still has many queries
  PREPARED_SLICE_ROWS = 1 << 20, -- with more, the fallback would have room for too few queries' keys
}

---@type Parameter[]
screening.parameters = {
  { name = "refine_threads", values = { 32, 64, 128, 256, 512, 1024 } },
  { name = "refine_batch", values = { 1, 2, 4, 8 } },
}

---@type Constraint
screening.pool_fits = {
  name = "the best so far fit in shared memory",
  own = screening.parameters,
  holds = function(v)
    return math.max(v.search_shared, v.fallback_shared + FALLBACK_STATIC_BYTES) <= v.target.shared_limit
  end,
}

---@type Constraint
screening.bins_fit = {
  name = "a refining thread has at most 16 bins, and the largest blocks are for k in the thousands",
  own = screening.parameters,
  holds = function(v) return v.bins <= 16 and (v.refine_threads < 1024 or v.asked.k > 1024 and v.refine_batch < 4) end,
}

---@type Constraint
screening.batch_fits = {
  name = "only short rows are refined eight at a time",
  own = screening.parameters,
  holds = function(v) return v.refine_batch < 8 or v.chain_pieces <= 2 end,
}

---A screen is of use while its error is small, and groups of several rows far outnumber neighbours.
---@param problem Problem
---@param slots integer rows to a group, at the least
---@return boolean
function screening.suits(problem, slots)
  local k = problem.k
  return problem.d <= 16000 and k <= MOST_K and (slots == 1 or k <= 128 or 4 * k * slots <= problem.n)
end

---The most queries whose estimates a scan keeps: they are then a thirty-second of the bytes that it reads.
---@param problem Problem
---@return integer
function screening.most_kept(problem)
  return problem.d * problem.input.size // 128
end

---The rows that one block sorts by norm. More make a cell's norms closer, but leave too few blocks
---to a search that must sort.
---@param problem Problem
---@param target Target
---@param sharers integer
---@return integer
function screening.sorted_rows(problem, target, sharers)
  local most = target.shared_limit >= 140 << 10 and 8192 or 4096 -- each takes 16 bytes of it
  return problem.is_prepared and most or math.min(most, 1024 * sharers)
end

---@param problem Problem
---@return table
function screening.defaults(problem)
  local function each(threads, batch) return { refine_threads = threads, refine_batch = batch } end
  if problem.k > 2048 then return each(1024, 1) end
  if problem.m < 512 then return each(512, problem.k > 64 and 2 or 1) end -- too few to fill the GPU with small blocks
  if problem.k > 256 then return each(problem.k > 1024 and 512 or 256, problem.d <= 8 and 8 or 4) end
  if problem.k > 32 then return each((problem.k > 128 or problem.m < 1024) and 128 or 64, 4) end
  if problem.m >= 8192 and problem.n <= 8192 then return each(32, 4) end -- a warp to a query waits least at barriers
  return each(128, 1)
end

---@param v Screening
---@param threads integer
---@return integer capacity of a block's Selector
---@return integer bytes of its pool
local function pool_for(v, threads)
  local k = v.asked.k
  local capacity = autotune.round_up(math.max(2 * threads, (k > 512 and 2 or 4) * k), 128)
  return capacity, capacity * 2 * v.asked.real.size + (capacity < 4096 and 1024 or 2048) + 128
end

---As many as a refining thread's registers allow.
---@param v Screening
---@param rows integer that are scored together
---@return integer # of each row
local function loads_in_flight(v, rows)
  local piece_registers = math.max(1, v.width * v.asked.input.size // 4)
  local most = math.max(1, math.min(MOST_LOADS, LOAD_REGISTERS[v.refine_batch] // (rows * piece_registers)))
  return scoring.loads_in_flight(v, most)
end

---@param v Screening
---@param tensor_cores boolean
function screening.derive(v, tensor_cores)
  local asked, threads = v.asked, v.refine_threads
  v.tensor_cores, v.queries_room = tensor_cores, QUERIES_BYTES
  v.bins = autotune.ceil_div(math.min(4 * asked.k, MOST_BINS), threads)
  v.listed = math.max(v.is_quantised and math.max(2048, 32 * asked.k) or 1024, v.bins * threads)
  v.follows, v.is_ordered, v.shortlists = v.follows or false, v.is_ordered or false, v.shortlists or false
  v.sharers, v.block_columns = v.is_ordered and v.bundle or 1, BLOCK_COLUMNS
  v.sorted_rows = screening.sorted_rows(asked, v.target, v.sharers)
  v.sorts = v.sharers > 1 and not (v.is_integer and v.metric == "dot") -- whose biases are all 0
  v.capacity, v.search_shared = pool_for(v, threads)
  v.search_shared = v.search_shared + 4 * v.listed
  v.fallback_capacity, v.fallback_shared = pool_for(v, PACK_THREADS)
  if v.nearest then v.search_shared, v.fallback_shared = 0, 0 end
  v.refine_unroll = loads_in_flight(v, v.nearest and v.bundle or v.refine_batch)
  v.refine_blocks = math.max(1, math.min(16, ({ 1024, 768, [4] = 512, [8] = 512 })[v.refine_batch] // threads))
  -- Exactness rests on this, so any arithmetic that has not been measured may lose an ulp a term.
  v.step_ulps = tensor_cores and v.target.truncation.is_measured and v.target.truncation.ulps or 16
  local row_bytes = asked.d * asked.input.size -- a team takes its queries in turn, so long ones need more teams
  v.team_queries = row_bytes <= 256 and 8 or row_bytes <= 512 and 4 or row_bytes <= 1024 and 2 or 1
  v.frame_bytes = (v.is_quantised and 32 or 16) + asked.d * asked.input.size
  local pieces = autotune.ceil_div(v.problem.d * (v.problem.input.is_integer and v.problem.input.size or 1), v.width)
  v.rounding = v.rounding or operands.row_sweep(pieces, pieces > 64 and 16 or 8)
end

---@param v Screening
---@return integer # of a packed row, its bias, and its place in any table
function screening.packed_row_bytes(v)
  return v.pack.pitch * v.problem.input.size + v.bias_bytes + (v.is_ordered and 4 or 0)
end

---@param v Screening
---@return string[] # what a kernel that reads a slice's own rows takes
function screening.allow_argument(v)
  return v.asked.is_filtered and { "pointer allow + first_row" } or {}
end

return screening

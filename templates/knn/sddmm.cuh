@include "common/prefix_sum.cuh"
// Scores the first round of every query ahead of `refine`. Where k is a large part of the corpus, many queries want
// each row, and gathering it from L2 for each of them costs far more than the screen. So a block stages a few rows
// in shared memory, and the queries come to them: this is a sampled dense-dense product, or SDDMM.
constexpr unsigned SDDMM_THREADS = ${sddmm_threads}, SDDMM_WARPS = SDDMM_THREADS / 32;
constexpr unsigned STAGED_ROWS = ${staged_rows}, TEAM_ROWS = ${team_rows};
using RowSet = unsigned long long; // a bit for each staged row
static_assert(STAGED_ROWS <= 8 * sizeof(RowSet), "each staged row needs a bit");

// A query's shortlist is the rows whose estimates are at most its limit. Only their keys are ever written.
struct Shortlists {
    struct Head {
        float limit;
        unsigned is_scored; // not if so many rows tie that the query will overflow
    };

    Head *heads;
    Key *all_keys;
    unsigned rows;

    __device__ Shortlists(unsigned *scratch, unsigned count, unsigned rows)
        : heads(reinterpret_cast<Head *>(scratch)), all_keys(reinterpret_cast<Key *>(heads + count)), rows(rows)
    {
    }

    __device__ Key *keys(size_t query) const { return all_keys + query * rows; }
};

// Sets each query's limit, a block for each.
extern "C" __global__ void __launch_bounds__(SEARCH_THREADS)
shortlist(float *estimates, unsigned rows, unsigned columns, int k, unsigned budget, unsigned *scratch)
{
    extern __shared__ __align__(16) unsigned char search_memory[];
    SearchMemory &memory = *reinterpret_cast<SearchMemory *>(search_memory);
    let_next_kernel_start();
    wait_for_last_kernel();
    Candidates candidates{estimates, {rows, columns, 1}, blockIdx.x};
    float limit = first_limit(memory, candidates.bests, columns, k);
    unsigned count = candidates.list(-4 * FAR, limit, memory);
    if (threadIdx.x == 0)
        Shortlists(scratch, gridDim.x, rows).heads[blockIdx.x] = {limit, count <= budget};
}

// For a whole warp, whose first `count` lanes each have a query. Gives each the staged rows that are on its shortlist.
__device__ __forceinline__ RowSet shortlisted(const Shortlists &lists, unsigned query, unsigned count, const float *estimates, size_t pitch, unsigned staged)
{
    unsigned lane = threadIdx.x % 32;
    Shortlists::Head head = lane < count ? lists.heads[query] : Shortlists::Head{};
    RowSet own = 0;
#pragma unroll 8
    for (unsigned owner = 0; owner < count; owner++) {
        const float *theirs = estimates + __shfl_sync(~0u, query, owner) * pitch;
        float limit = __shfl_sync(~0u, head.limit, owner);
        RowSet found = 0;
#pragma unroll
        for (unsigned top = 0; top < STAGED_ROWS; top += 32)
            found |= RowSet(__ballot_sync(~0u, (theirs[min(top + lane, staged - 1)] <= limit) & (top + lane < staged))) << top;
        own = lane == owner ? found : own;
    }
    return head.is_scored ? own : 0;
}

// For a whole warp. Each lane's rows are cut into tasks of TEAM_ROWS, which are dealt out to the teams in order.
__device__ __forceinline__ void score_staged(const Coordinate *a, unsigned query, const Coordinate *staged, RowSet wanted, Key *keys, size_t pitch)
{
    unsigned lane = threadIdx.x % 32, tasks = (__popcll(wanted) + TEAM_ROWS - 1) / TEAM_ROWS, before = sum_through_lane(tasks) - tasks;
    unsigned total = __shfl_sync(~0u, before + tasks, 31);
#pragma unroll 1
    for (unsigned first = 0; first < total; first += 32 / TEAM) {
        unsigned task = min(first + lane / TEAM, total - 1), owner = 0;
#pragma unroll
        for (unsigned step = 16; step > 0; step /= 2)
            owner += __shfl_sync(~0u, before, owner + step) <= task ? step : 0;
        RowSet left = __shfl_sync(~0u, wanted, owner);
        for (unsigned skipped = (task - __shfl_sync(~0u, before, owner)) * TEAM_ROWS; skipped > 0; skipped--)
            left &= left - 1;
        unsigned places[TEAM_ROWS], theirs = __shfl_sync(~0u, query, owner);
        const Coordinate *rows[TEAM_ROWS];
#pragma unroll
        for (unsigned i = 0; i < TEAM_ROWS; i++, left &= left - 1) {
            places[i] = i == 0 || left != 0 ? __ffsll(left) - 1 : places[0];
            rows[i] = staged + places[i] * TERMS;
        }
        // A score is the same bits either way round, and this way the loads that are kept in flight are the query's.
        Score scores[TEAM_ROWS];
        measure<TEAM_ROWS, 1, ${sddmm_unroll}>(rows, a, theirs, scores);
#pragma unroll
        for (unsigned i = 0; i < TEAM_ROWS; i++)
            if (lane % TEAM == 0 && first + lane / TEAM < total)
                keys[theirs * pitch + places[i]] = key_of_score(scores[i]);
    }
}

// A block takes STAGED_ROWS rows and `batch` queries, at most one for each thread. It does not let `refine` start
// early, which would leave that with as little L1 as this has.
extern "C" __global__ void __launch_bounds__(SDDMM_THREADS, 1)
score_shortlists(const Coordinate *a, unsigned count, unsigned batch, const Coordinate *b, unsigned rows, const float *estimates, unsigned columns,
                 unsigned *scratch)
{
    extern __shared__ __align__(16) unsigned char search_memory[];
    unsigned top = blockIdx.x * STAGED_ROWS, staged = min(rows - top, STAGED_ROWS + 0u);
    const Piece *from = reinterpret_cast<const Piece *>(b + (size_t)top * TERMS);
#pragma unroll 8
    for (unsigned i = threadIdx.x; i < staged * (TERMS / WIDTH); i += SDDMM_THREADS)
        reinterpret_cast<Piece *>(search_memory)[i] = from[i];
    __syncthreads();
    wait_for_last_kernel();

    Shortlists lists(scratch, count, rows);
    unsigned first = blockIdx.y * batch + threadIdx.x / 32, end = min((blockIdx.y + 1) * batch, count);
    unsigned query = first + threadIdx.x % 32 * SDDMM_WARPS, owners = first < end ? (end - first - 1) / SDDMM_WARPS + 1 : 0;
    RowSet wanted = shortlisted(lists, query, owners, estimates + top, columns, staged);
    score_staged(a, query, reinterpret_cast<const Coordinate *>(search_memory), wanted, lists.all_keys + top, rows);
}


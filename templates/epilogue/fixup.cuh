@include "epilogue/flags.cuh"
@include "epilogue/fixup_sums.cuh"
@local function finished(x, at) return expression and ("job.finished(%s, %s)"):format(x, at) or x end
// The fix-up pass recomputes the results that the product could not get right. Usually no patch is
// flagged, and it only looks. Otherwise a block takes a batch of patches, and its warps find which results
// of the flagged ones are due. They are recomputed in the cheapest of three ways that the Recompute offers:
//
//     by the pair    the few of a patch join one list for the block, and PAIR_LANES lanes call `sum_pair` for each
//     by the patch   where many are due, the block shares the loads, and sums with `add_term`
//     at_any_scale   a whole warp works out any that is left, such as one whose sum was not `in_range`
//
// `sum_pair` gives 0 only where that is exact. `result_of` turns a sum into a result, given what was stored; pairs
// must not need that. Which way a result takes depends on its own patch alone, so the order in which threads fill
// the lists cannot change any bits.
constexpr int BATCH_PATCHES = 16;

template <class Recompute> struct Batch {
    static constexpr int MOST_PAIRS = Recompute::BY_THE_PAIR ? 8 * PATCH : 2 * PATCH; // beyond so many, sharing the loads pays
    static_assert(PATCH == 32, "a lane looks after a column, and a word has a bit for each row");

    Coord patches[BATCH_PATCHES];       // their rows and columns in the grid of patches
    unsigned due[BATCH_PATCHES][PATCH]; // for each column, the rows that have yet to be recomputed
    unsigned crowded, unfinished;       // a bit for each patch: it has too many pairs to list; a pair's sum was out of range
    unsigned pair_count;
    unsigned short pairs[BATCH_PATCHES * MOST_PAIRS]; // patch, row and column, as digits in base PATCH

    __device__ Coord place(int patch, unsigned row, unsigned column) const { return {patches[patch].row * PATCH + row, patches[patch].column * PATCH + column}; }

    // For a whole warp. Columns past the end repeat the last, so that no load waits on a branch.
    __device__ __forceinline__ void inspect(const Recompute &recompute, const Matrices &job, int patch)
    {
        unsigned lane = threadIdx.x % 32, rows = 0;
        Coord top = place(patch, 0, lane);
        unsigned column = min(top.column, job.size.columns - 1), height = job.size.rows - top.row;
        const Output *stored = &job.result({top.row, column});
        auto look_at = [&](unsigned i) {
            if (recompute.is_due({top.row + i, column}, widen(stored[i * job.pitch])))
                rows |= 1u << i;
        };
        if (LIKELY(height >= PATCH))
#pragma unroll${has_vectors and "" or " 8"}
            for (unsigned i = 0; i < PATCH; i++)
                look_at(i);
        else
#pragma unroll 4
            for (unsigned i = 0; i < height; i++)
                look_at(i);
        rows = column == top.column ? rows : 0;
        due[patch][lane] = rows;
        if (sum_over_lanes<32>(__popc(rows)) > MOST_PAIRS && lane == 0)
            atomicOr(&crowded, 1u << patch);
    }

    // Each warp lists a few rows of all the `sparse` patches, row by row, so that pairs which share a row of `a`
    // are summed together and find it in L1.
    __device__ __forceinline__ void list_pairs(unsigned sparse)
    {
        static_assert(BATCH_PATCHES * FIXUP_ROWS == 64 && FIXUP_ROWS == 4, "a hexadecimal digit holds a patch's rows");
        unsigned top = threadIdx.x / 32 * FIXUP_ROWS, lane = threadIdx.x % 32;
        unsigned long long own = 0;
#pragma unroll
        for (int patch = 0; patch < BATCH_PATCHES; patch++)
            own |= (sparse >> patch & 1 ? due[patch][lane] >> top & 0xfull : 0) << patch * FIXUP_ROWS;
#pragma unroll 1
        for (unsigned row = top; own; row++, own = own >> 1 & 0x7777777777777777) {
            unsigned long long left = own & 0x1111111111111111;
            for (unsigned place = atomicAdd(&pair_count, __popcll(left)); left; left &= left - 1)
                pairs[place++] = ((__ffsll(left) - 1) / FIXUP_ROWS * PATCH + row) * PATCH + lane;
        }
    }

    // Lanes that have no pair repeat the last one, because a whole warp takes part in the shuffles.
    __device__ __forceinline__ void fix_pairs(const Recompute &recompute, const Matrices &job)
    {
        constexpr int LANES = Recompute::PAIR_LANES;
#pragma unroll 1
        for (unsigned first = threadIdx.x / 32 * (32 / LANES); first < pair_count; first += FIXUP_THREADS / LANES) {
            unsigned index = first + threadIdx.x % 32 / LANES, pair = pairs[min(index, pair_count - 1)];
            unsigned patch = pair / (PATCH * PATCH), row = pair / PATCH % PATCH, column = pair % PATCH;
            Coord at = place(patch, row, column);
            Real sum = recompute.sum_pair(job, at);
            if (index >= pair_count || threadIdx.x % LANES != 0)
                continue;
            if (sum == 0 || recompute.in_range(sum)) {
                job.result(at) = narrow(${finished("recompute.result_of(sum, 0)", "at")});
                atomicAnd(&due[patch][column], ~(1u << row));
            } else {
                atomicOr(&unfinished, 1u << patch);
            }
        }
    }

    // Each thread looks after one column of the patch, in a few of its rows.
    __device__ __forceinline__ void fix_rest(const Recompute &recompute, const Matrices &job, int patch)
    {
        unsigned warp = threadIdx.x / 32, lane = threadIdx.x % 32, rows = due[patch][lane];
        if constexpr (Recompute::BY_THE_PATCH) {
            if (crowded >> patch & 1) {
                double sums[FIXUP_ROWS] = {};
                sum_patch<Recompute>(job, place(patch, 0, 0), sums);
#pragma unroll
                for (int i = 0; i < FIXUP_ROWS; i++)
                    if (unsigned row = warp + i * FIXUP_WARPS; rows >> row & 1 && recompute.in_range((Real)sums[i])) {
                        Output &result = job.result(place(patch, row, lane));
                        result = narrow(${finished("recompute.result_of((Real)sums[i], widen(result))", "place(patch, row, lane)")});
                        rows ^= 1u << row;
                    }
            }
        }
        if (!__any_sync(~0u, rows != 0))
            return;
#pragma unroll 1
        for (unsigned row = warp; row < PATCH; row += FIXUP_WARPS)
            for (unsigned lanes = __ballot_sync(~0u, rows >> row & 1); lanes; lanes &= lanes - 1) {
                Coord at = place(patch, row, __ffs(lanes) - 1);
                bool own = lane == __ffs(lanes) - 1;
                Real fixed = recompute.at_any_scale(job, at, own ? widen(job.result(at)) : 0);
                if (own)
                    job.result(at) = narrow(${finished("fixed", "at")});
            }
    }

    // For the whole block. `flagged` has a bit for each patch, and a thread whose `own` is one of them knows `where` that is.
    __device__ __forceinline__ void fix(const Recompute &recompute, const Matrices &job, unsigned flagged, unsigned own, Coord where)
    {
        __syncthreads();
        if (own < BATCH_PATCHES)
            patches[own] = where;
        if (own == 0)
            crowded = unfinished = pair_count = 0;
        __syncthreads();
#pragma unroll 1
        for (int patch = threadIdx.x / 32; patch < BATCH_PATCHES; patch += FIXUP_WARPS)
            if (flagged >> patch & 1)
                inspect(recompute, job, patch);
        __syncthreads();
        if constexpr (Recompute::BY_THE_PAIR) {
            list_pairs(flagged & ~crowded);
            __syncthreads();
            fix_pairs(recompute, job);
            __syncthreads();
            flagged = crowded | unfinished;
        }
#pragma unroll 1
        for (; flagged; flagged &= flagged - 1)
            fix_rest(recompute, job, __ffs(flagged) - 1);
    }
};

// Patches are dealt out to all the blocks, because flags come in clumps. Where there are enough, they go in
// runs along the rows, whose pairs share their rows of `a`. Runs are numbered down the result, so that
// blocks which work together share their rows of `b` in L2.
template <class Recompute> __device__ __forceinline__ void fix_patches(Recompute recompute, const Matrices &job, const unsigned char *flags)
{
    __shared__ Batch<Recompute> batch;
    __shared__ unsigned flagged_lanes[FIXUP_WARPS];
    unsigned down = (job.size.rows + PATCH - 1) / PATCH, across = (job.size.columns + PATCH - 1) / PATCH;
    unsigned longest = Recompute::BY_THE_PAIR ? min(min(down * across / (2 * gridDim.x), across), BATCH_PATCHES + 0u) : 1;
    unsigned run = 1u << (31 - __clz(longest | 1)), runs = (across + run - 1) / run * down;
    for (unsigned first = 0; first < runs; first += FIXUP_THREADS / run * gridDim.x) {
        unsigned number = first + threadIdx.x / run * gridDim.x + blockIdx.x;
        Coord patch{number % down, number / down * run + threadIdx.x % run};
        wait_for_last_kernel(); // as late as it can be, so that all the setting up comes before it
        bool is_flagged = patch.column < across && flags[patch.row * across + patch.column];
        if (!__syncthreads_or(is_flagged))
            continue;
        recompute.load();
        if (unsigned lanes = __ballot_sync(~0u, is_flagged); threadIdx.x % 32 == 0)
            flagged_lanes[threadIdx.x / 32] = lanes;
        __syncthreads();
#pragma unroll 1
        for (unsigned start = 0; start < FIXUP_THREADS; start += BATCH_PATCHES)
            if (unsigned flagged = flagged_lanes[start / 32] >> start % 32 & ((1u << BATCH_PATCHES) - 1))
                batch.fix(recompute, job, flagged, threadIdx.x - start, patch);
    }
}


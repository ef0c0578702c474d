@include "epilogue/flags.cuh"
@include "epilogue/fixup_sums.cuh"
@local function finished(x, at) return expression and ("job.finished(%s, %s)"):format(x, at) or x end
// The fix-up pass recomputes the results that the product could not get right. Usually no patch is
// flagged, and it only looks. Otherwise a block takes a batch of flagged patches, and each warp finds
// which results of one are due. They are recomputed in the cheapest of three ways that the Recompute offers:
//
//     by the pair    the few of a patch join one list for the block, and PAIR_LANES lanes call `sum_pair` for each
//     by the patch   where many are due, the block shares the loads, and sums with `add_term`
//     at_any_scale   a whole warp works out any that is left, such as one whose sum was not `in_range`
//
// `result_of` turns a sum into a result, given what was stored; pairs must not need that. Which way a result
// takes depends on its own patch alone, so the order in which threads fill the lists cannot change any bits.
template <class Recompute> struct Batch {
    static constexpr int MOST_PAIRS = Recompute::BY_THE_PAIR ? 8 * PATCH : 2 * PATCH; // beyond so many, sharing the loads pays
    static_assert(PATCH == 32, "a lane looks after a column, and a word has a bit for each row");

    Coord corners[FIXUP_WARPS];
    unsigned due[FIXUP_WARPS][PATCH]; // for each column, the rows that have yet to be recomputed
    bool crowded[FIXUP_WARPS];
    unsigned pair_count;
    unsigned short pairs[FIXUP_WARPS * MOST_PAIRS]; // patch, row and column, as digits in base PATCH

    // For warp number `patch`. Rows and columns past the end repeat the last, so that no load waits on a branch.
    __device__ __forceinline__ void inspect(const Recompute &recompute, const Matrices &job, int patch, Coord corner)
    {
        unsigned lane = threadIdx.x % 32, column = min(corner.column + lane, job.size.columns - 1), rows = 0;
        unsigned last = min(job.size.rows - corner.row, PATCH) - 1;
#pragma unroll ${(problem.output.size == 8 or not has_vectors) and 8 or 16} // as many loads in flight as there are registers for
        for (unsigned i = 0; i < PATCH; i++) {
            Coord at{corner.row + min(i, last), column};
            rows |= (unsigned)recompute.is_due(at, widen(job.result(at))) << i;
        }
        rows &= column == corner.column + lane ? ~0u >> (31 - last) : 0;
        int count = sum_over_lanes<32>(__popc(rows));
        due[patch][lane] = rows;
        if (lane == 0)
            corners[patch] = corner, crowded[patch] = count > MOST_PAIRS;
        if (Recompute::BY_THE_PAIR && rows && count <= MOST_PAIRS)
            for (unsigned place = atomicAdd(&pair_count, __popc(rows)); rows; rows &= rows - 1)
                pairs[place++] = (patch * PATCH + __ffs(rows) - 1) * PATCH + lane;
    }

    __device__ Coord place(int patch, unsigned row, unsigned column) const { return {corners[patch].row + row, corners[patch].column + column}; }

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
            if (index < pair_count && threadIdx.x % LANES == 0 && recompute.in_range(sum)) {
                job.result(at) = narrow(${finished("recompute.result_of(sum, 0)", "at")});
                atomicAnd(&due[patch][column], ~(1u << row));
            }
        }
    }

    // Each thread looks after one column of the patch, in a few of its rows.
    __device__ __forceinline__ void fix_rest(const Recompute &recompute, const Matrices &job, int patch)
    {
        unsigned warp = threadIdx.x / 32, lane = threadIdx.x % 32, rows = due[patch][lane];
        if constexpr (Recompute::BY_THE_PATCH) {
            if (crowded[patch]) {
                double sums[FIXUP_ROWS] = {};
                sum_patch<Recompute>(job, corners[patch], sums);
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

    // For the whole block: fixes `count` patches, of which the i-th starts at corner_of(i).
    template <class CornerOf> __device__ __forceinline__ void fix(const Recompute &recompute, const Matrices &job, int count, CornerOf corner_of)
    {
        if (threadIdx.x == 0)
            pair_count = 0;
        __syncthreads();
        if (int warp = threadIdx.x / 32; warp < count)
            inspect(recompute, job, warp, corner_of(warp));
        __syncthreads();
        if constexpr (Recompute::BY_THE_PAIR) {
            fix_pairs(recompute, job);
            __syncthreads();
        }
#pragma unroll 1
        for (int patch = 0; patch < count; patch++)
            fix_rest(recompute, job, patch);
    }
};

// Patches are dealt out to all the blocks, because flags come in clumps. Where there are enough, they
// go in runs of four, whose pairs then find the rows that they share in L1.
template <class Recompute> __device__ __forceinline__ void fix_patches(Recompute recompute, const Matrices &job, const unsigned char *flags)
{
    __shared__ Batch<Recompute> batch;
    __shared__ unsigned listed;
    __shared__ unsigned char finders[FIXUP_THREADS]; // the threads that found a flag
    unsigned across = (job.size.columns + PATCH - 1) / PATCH;
    size_t patches = (size_t)((job.size.rows + PATCH - 1) / PATCH) * across;
    unsigned run = Recompute::BY_THE_PAIR && patches >= 4 * gridDim.x ? 4 : 1;
    auto dealt_to = [&](unsigned thread) { return (thread & -run) * gridDim.x + blockIdx.x * run + (thread & (run - 1)); };
    for (size_t first = 0; first < patches; first += (size_t)FIXUP_THREADS * gridDim.x) {
        size_t mine = first + dealt_to(threadIdx.x);
        wait_for_last_kernel(); // as late as it can be, so that all the setting up comes before it
        bool flagged = mine < patches && flags[mine];
        if (threadIdx.x == 0)
            listed = 0;
        int count = __syncthreads_count(flagged);
        if (count == 0)
            continue;
        recompute.load();
        if (flagged)
            finders[atomicAdd(&listed, 1u)] = threadIdx.x;
#pragma unroll 1
        for (int done = 0; done < count; done += FIXUP_WARPS)
            batch.fix(recompute, job, min(count - done, FIXUP_WARPS), [&](int i) {
                size_t patch = first + dealt_to(finders[done + i]);
                return Coord{(unsigned)(patch / across) * PATCH, (unsigned)(patch % across) * PATCH};
            });
    }
}


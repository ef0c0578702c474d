@include "common/prefix_sum.cuh"
@include "ptx/launch.cuh"
@include "select/rows.cuh"
@include "select/sample_sort.cuh"
@include "select/selector.cuh"
// Top-k for long lists from few rows, in three launches that each overlap the one before:
//
//   sample_rows      estimates from a random sample a threshold that somewhat more than k elements pass
//   compact_rows     reads the matrix once, with the whole GPU, and lists the candidates that pass
//   sort_candidates  sorts each list with several blocks, each of which writes a range of the results
//
// A row's candidates are always a prefix of its sorted order, so the result is exact if there are at
// least k. If there are too few, or too many for the list, the row is selected again without them.
// The threshold is an entry, with an index as well as a key, so equal elements are no special case.
namespace rows {

constexpr int BLOCK = ${selection.sort_threads}; // the threads that sample a row, or sort a part of its list
constexpr unsigned LIST_CAPACITY = ${selection.list_capacity};
static_assert(GUESS, "the prefilter must not pass NaNs that the threshold rejects");

struct alignas(16) RowState {
    Ranked threshold;
    unsigned count; // of the candidates, including any that found no room in the list
};
static_assert(sizeof(RowState) == ${selection.state_bytes}, "the plan must reserve every row's state");

// The sample has one element, at a random place, from every `stride` columns. However a row is ordered,
// the number of its k best in such a stratified sample varies no more than a Poisson variable does.
extern "C" __global__ void __launch_bounds__(BLOCK)
sample_rows(const Element *matrix, long long pitch, unsigned n, int k, unsigned stride, RowState *states)
{
    constexpr int BATCH = 4;
    constexpr float DEVIATIONS = 4;
    constexpr int MOST_EXPECTED = ${selection.most_expected};
    static_assert(4 * MOST_EXPECTED <= BLOCK, "the threshold must be well inside the threads' best samples");
    using SampleBest = Selector<Key, BLOCK, BLOCK>;
    __shared__ SampleBest::Pool pool;

    // Each thread keeps only its best sample, which can only loosen the threshold.
    const Element *row = matrix + blockIdx.x * pitch;
    Ranked mine = Ranked::none();
    for (unsigned first = 0, strata = n / stride; first < strata; first += BATCH * BLOCK) {
        unsigned columns[BATCH];
        Element samples[BATCH];
#pragma unroll
        for (int i = 0; i < BATCH; i++) {
            // The rotation keeps a periodic row from giving all its peaks to the same threads.
            unsigned start = first + i * BLOCK, stratum = start + (threadIdx.x + random_below(BLOCK, start)) % BLOCK;
            columns[i] = stratum < strata ? stratum * stride + random_below(stride, stratum) : n;
            samples[i] = columns[i] < n ? __ldg(row + columns[i]) : 0;
        }
#pragma unroll
        for (int i = 0; i < BATCH; i++)
            if (Ranked entry = rank(samples[i], columns[i]); columns[i] < n && entry < mine)
                mine = entry;
    }

    float expected = float(k) / stride;
    int place = int(expected + DEVIATIONS * sqrtf(expected)) + 4;
    SampleBest best(pool, place, n - 1, Ranks::OF_NAN);
    best.start_with(mine);
    let_next_kernel_start(); // not sooner, or its loads would delay the sample's
    best.keep_best(place + place / 16);
    if (threadIdx.x == 0)
        states[blockIdx.x] = {best.threshold, 0};
}

// For a whole warp. Claims `count` slots of a list for each lane with one atomic, and returns the lane's first.
__device__ __forceinline__ unsigned claim_slots(unsigned *counter, unsigned count)
{
    unsigned through = sum_through_lane(count), first = 0;
    if (threadIdx.x % 32 == 31 && through > 0)
        first = atomicAdd(counter, through);
    return __shfl_sync(~0u, first, 31) + through - count;
}

// Like tile.entry(i), for an `i` that is not a constant. It masks, since an index, or
// a choice that the compiler turns into one, would move the tile from registers to local memory.
__device__ __forceinline__ Ranked pick_entry(const Tile &tile, unsigned i)
{
    uint4 vector = {0, 0, 0, 0};
#pragma unroll
    for (int load = 0; load < LOADS; load++) {
        unsigned mask = i / WIDTH == load ? ~0u : 0;
        uint4 other = tile.vectors[load];
        vector.x |= other.x & mask, vector.y |= other.y & mask, vector.z |= other.z & mask, vector.w |= other.w & mask;
    }
    return rank(bits_of(vector, i % WIDTH), tile.first + Tile::distance(i));
}

// A block takes one tile; the grid's y is the row. Beside what passes the threshold, the prefilter may
// pass its ties in the rest of its vector. Those come next in the sorted order, so they do no harm.
extern "C" __global__ void __launch_bounds__(THREADS)
compact_rows(const Element *matrix, long long pitch, unsigned n, RowState *states, Ranked *lists)
{
    let_next_kernel_start();
    Slice slice(matrix + blockIdx.y * pitch, n, 0, 1);
    Tile tile = slice.load(blockIdx.x);
    Ranked peeled = blockIdx.x == 0 ? slice.peeled() : Ranked::none();
    RowState &state = states[blockIdx.y];
    Ranked *list = lists + (size_t)blockIdx.y * LIST_CAPACITY;

    wait_for_last_kernel();
    Ranked threshold = state.threshold;
    unsigned passed = prefilter(tile, threshold);
    unsigned slot = claim_slots(&state.count, __popc(passed) + (peeled <= threshold));
    if (peeled <= threshold && slot < LIST_CAPACITY)
        list[slot++] = peeled;
#pragma unroll 1
    for (; passed != 0 && slot < LIST_CAPACITY; passed &= passed - 1)
        list[slot++] = pick_entry(tile, __ffs(passed) - 1);
}

using Sort = SampleSort<Key, BLOCK, LIST_CAPACITY>;
using FallbackBest = Selector<Key, BLOCK, 2 * Sort::MOST_PLACES>;
static_assert(Sort::MOST_PLACES == ${selection.most_places}, "the plan must launch enough blocks for k places");

union SortShared {
    Sort sort;
    FallbackBest::Pool pool;
};
static_assert(sizeof(SortShared) <= ${selection.shared}, "the plan must give a block enough shared memory");

// The fallback, for one block: it reads the whole row once for every MOST_PLACES results. That is slow,
// but its chance is under 1 in 10,000 for a row that was not made to defeat the sample.
__device__ __forceinline__ void select_from_row(Results results, unsigned n, unsigned wanted, FallbackBest::Pool &pool)
{
    constexpr int BATCH = 4;
    Ranked last_written = Ranked::of(0, 0); // ranks before every real entry
    for (unsigned done = 0; done < wanted; done += Sort::MOST_PLACES) {
        FallbackBest best(pool, min(wanted - done, Sort::MOST_PLACES), n - 1, Ranks::OF_NAN);
        for (unsigned first = 0; first < n; first += BATCH * BLOCK) {
            Ranked batch[BATCH];
            unsigned passed = 0;
#pragma unroll
            for (int i = 0; i < BATCH; i++) {
                unsigned column = first + i * BLOCK + threadIdx.x;
                batch[i] = rank(__ldg(results.row + min(column, n - 1)), column);
                passed |= unsigned(column < n && last_written < batch[i] && batch[i] <= best.threshold) << i;
            }
            best.offer<BATCH>(passed, [&](int i) { return batch[i]; });
        }
        int found = best.sort();
        for (int place = threadIdx.x; place < found; place += BLOCK)
            results.write(done + place, pool.entries[place]);
        last_written = pool.entries[found - 1];
        __syncthreads();
    }
}

// The grid's y is the row, and each block along x is given `places` of its k results.
extern "C" __global__ void __launch_bounds__(BLOCK)
sort_candidates(const Element *matrix, long long pitch, unsigned n, unsigned k, Element *values, long long *indices,
                unsigned places, const RowState *states, const Ranked *lists)
{
    extern __shared__ uint4 shared[];
    SortShared &memory = *(SortShared *)shared;
    size_t row = blockIdx.y;
    Results results{matrix + row * pitch, values + row * k, indices + row * k};
    unsigned begin = blockIdx.x * places, end = min(begin + places, k), wanted = min(k, n);

    wait_for_last_kernel();
    for (unsigned place = max(begin, n) + threadIdx.x; place < end; place += BLOCK)
        results.write_absent(place);
    unsigned count = states[row].count;
    auto write = [&](unsigned place, Ranked entry) {
        if (place < k)
            results.write(place, entry);
    };
    bool sorted = count >= wanted && count <= LIST_CAPACITY &&
                  memory.sort.sort_part(lists + row * LIST_CAPACITY, count, begin, end, write);
    if (!sorted && blockIdx.x == 0)
        select_from_row(results, n, wanted, memory.pool);
}

} // namespace rows

using rows::sample_rows, rows::compact_rows, rows::sort_candidates;

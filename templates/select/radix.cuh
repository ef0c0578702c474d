@include "select/bin_sort.cuh"
@include "select/rows.cuh"
@include "select/sort.cuh"
// Top-k for any k, by radix select. Each round reads a row and narrows its Bracket, until no more
// than `most` entries are left in or before it. Those are gathered, sorted in runs, and merged.
namespace rows {

using Range = Bracket<Key, ${selection.digit_bits}>;
constexpr int RUN = ${selection.run};

// What the blocks of one row share. It starts as zeros, and each round leaves zeros for the next.
struct alignas(16) Search {
    unsigned bins[Range::BINS];
    Range bracket;
    Key inverted_least, greatest; // of all the keys that the round counted
    unsigned arrived, gathered;
};
static_assert(sizeof(Search) == ${selection.search_bytes}, "the plan must reserve and clear whole searches");

// For the one warp that ends a round. Equal keys would otherwise take a round for every digit.
__device__ inline void conclude(Search &search, Range bracket, const unsigned *bins)
{
    if (!bracket.narrow(bins))
        return;
    bracket.low.key = max(bracket.low.key, ~atomicExch(&search.inverted_least, Key(0)));
    bracket.high.key = min(bracket.high.key, atomicExch(&search.greatest, Key(0)));
    bracket.fit_bins();
    search.bracket = bracket;
    search.arrived = 0;
}

__device__ __forceinline__ void count_slice(Slice slice, Range bracket, unsigned *bins, Search &search)
{
    KeySpan<Key> span;
    auto count = [&](Ranked entry) {
        if (bracket.count(entry, bins))
            span.take(entry.key);
    };
    count(slice.loose());
    for (unsigned number = 0; number < slice.tiles(); number++) {
        unsigned first = slice.aligned + number * THREADS * SHARE;
        if (first > bracket.high.index || first + THREADS * SHARE <= bracket.low.index)
            continue;
        Tile tile = slice.load(number);
#pragma unroll
        for (int i = 0; i < SHARE; i++)
            if (tile.present >> i & 1)
                count(tile.entry(i));
    }
    span.join_across_warp();
    if (threadIdx.x % 32 == 0 && span.least <= span.greatest)
        atomicMax(&search.inverted_least, ~span.least), atomicMax(&search.greatest, span.greatest);
}

// Adds this block's bins to its row's. The last block to do so gets the totals, and true.
__device__ inline bool pool_bins(Search &search, unsigned *bins, unsigned slices)
{
    for (int bin = threadIdx.x; bin < Range::BINS; bin += THREADS)
        if (bins[bin])
            atomicAdd(&search.bins[bin], bins[bin]);
    __threadfence();
    __syncthreads();
    if (!__syncthreads_or(threadIdx.x == 0 && atomicAdd(&search.arrived, 1u) == slices - 1))
        return false;
    __threadfence();
    for (int bin = threadIdx.x; bin < Range::BINS; bin += THREADS) {
        bins[bin] = __ldcg(&search.bins[bin]);
        search.bins[bin] = 0;
    }
    __syncthreads();
    return true;
}

extern "C" __global__ void __launch_bounds__(THREADS)
narrow_rows(const Element *matrix, long long pitch, unsigned n, int k, unsigned most, unsigned slices, Search *searches,
            int round)
{
    alignas(16) __shared__ unsigned bins[Range::BINS];
    size_t row = blockIdx.x / slices;
    Search &search = searches[row];
    Range bracket = round == 0 ? Range::around(k, 0, Ranks::OF_NAN, n - 1) : search.bracket;
    if (bracket.through <= most)
        return;
    for (int bin = threadIdx.x; bin < Range::BINS; bin += THREADS)
        bins[bin] = 0;
    __syncthreads();
    count_slice(Slice(matrix + row * pitch, n, blockIdx.x % slices, slices), bracket, bins, search);
    __syncthreads();
    if ((slices == 1 || pool_bins(search, bins, slices)) && threadIdx.x < 32)
        conclude(search, bracket, bins);
}

extern "C" __global__ void __launch_bounds__(THREADS)
gather_rows(const Element *matrix, long long pitch, unsigned n, unsigned most, unsigned slices, Search *searches,
            Ranked *lists)
{
    size_t row = blockIdx.x / slices;
    Search &search = searches[row];
    Ranked bar = n <= most ? Ranked::of(Ranks::OF_NAN, n) : search.bracket.high, *list = lists + row * most;
    Slice slice(matrix + row * pitch, n, blockIdx.x % slices, slices);
    if (Ranked entry = slice.loose(); entry <= bar)
        list[atomicAdd(&search.gathered, 1u)] = entry;
    for (unsigned number = 0; number < slice.tiles(); number++) {
        Tile tile = slice.load(number);
        unsigned passed = screen(tile, bar);
        if (passed == 0)
            continue;
#pragma unroll
        for (int i = 0; i < SHARE; i++)
            if (bar < tile.entry(i))
                passed &= ~(1u << i);
        unsigned slot = atomicAdd(&search.gathered, unsigned(__popc(passed)));
#pragma unroll
        for (int i = 0; i < SHARE; i++)
            if (passed >> i & 1)
                list[slot++] = tile.entry(i);
    }
}

extern "C" __global__ void __launch_bounds__(THREADS) sort_runs(unsigned most, const Search *searches, Ranked *lists)
{
    __shared__ Ranked entries[RUN];
    int first = blockIdx.y * RUN, count = min(int(searches[blockIdx.x].gathered) - first, RUN);
    Ranked *run = lists + (size_t)blockIdx.x * most + first;
    for (int i = threadIdx.x; i < count; i += THREADS)
        entries[i] = run[i];
    __syncthreads();
    sort_entries<THREADS>(entries, count);
    for (int i = threadIdx.x; i < count; i += THREADS)
        run[i] = entries[i];
}

__device__ inline int count_before(Ranked entry, const Ranked *run, int length)
{
    int before = 0;
    for (int step = RUN; step; step /= 2)
        if (before + step <= length && run[before + step - 1] < entry)
            before += step;
    return before;
}

// An entry's place is the number of entries before it, in its own run and in the others.
extern "C" __global__ void __launch_bounds__(THREADS)
merge_runs(const Element *matrix, long long pitch, int k, Element *values, long long *indices, unsigned most,
           const Search *searches, const Ranked *lists)
{
    size_t row = blockIdx.x;
    Results results{matrix + row * pitch, values + row * k, indices + row * k};
    const Ranked *list = lists + row * most;
    int mine = blockIdx.y * THREADS + threadIdx.x, count = searches[row].gathered;
    if (mine >= count) {
        if (mine < k)
            results.write_absent(mine);
        return;
    }
    Ranked entry = list[mine];
    int place = mine % RUN;
    for (int first = 0; first < count; first += RUN)
        if (first != mine - mine % RUN)
            place += count_before(entry, list + first, min(count - first, RUN));
    if (place < k)
        results.write(place, entry);
}

} // namespace rows

using rows::narrow_rows, rows::gather_rows, rows::sort_runs, rows::merge_runs;


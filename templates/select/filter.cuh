@include "ptx/launch.cuh"
@include "select/rows.cuh"
@include "select/selector.cuh"
@include "select/short.cuh"
// Top-k in one read. A block streams a slice of a row past a Selector, whose bar soon stops nearly
// every element. Where a row has several slices, each leaves a list of its k best to be merged.
namespace rows {

using Best = Selector<Key, THREADS, ${selection.capacity}>;

struct Shared {
    uint4 staged[LOADS * THREADS]; // registers cannot be indexed, so each thread copies its share here
    Best::Pool pool;
};
static_assert(sizeof(Shared) <= ${selection.shared}, "the plan must give a block enough shared memory");

// The order in which tiles are read: the first, the last, and then ever finer steps between them.
// So the bar rises early in a row that is sorted, or has a trend of any shape.
struct Tour {
    unsigned tiles, step = 0;

    // Returns `tiles` after the last one. Tile 0 comes before any call.
    __device__ unsigned next()
    {
        for (int bits = 32 - __clz(tiles - 1); tiles > 1 && step < 1u << bits;)
            if (unsigned from_end = __brev(step++) >> (32 - bits); from_end < tiles - 1)
                return tiles - 1 - from_end;
        return tiles;
    }
};

// Offers the whole slice, given its first tile.
__device__ __forceinline__ void stream(const Slice &slice, Tile tile, Best &best, uint4 *staged)
{
    best.start_with(slice.loose());
    Tour tour{slice.tiles()};
    for (bool more = true; more;) {
        unsigned passed = screen(tile, best.bar), first = tile.first;
        if (passed != 0)
#pragma unroll
            for (int i = 0; i < LOADS; i++)
                staged[i * THREADS] = tile.vectors[i];
        unsigned number = tour.next();
        more = number < tour.tiles;
        if (more)
            tile = slice.load(number); // on its way while this one's survivors are dealt with
        auto entry_at = [&](int i) { return rank(((Element *)staged)[Tile::distance(i)], first + Tile::distance(i)); };
        best.offer_sparse(passed, entry_at, [&] {
            Tile again{{}, first, passed};
#pragma unroll
            for (int i = 0; i < LOADS; i++)
                again.vectors[i] = staged[i * THREADS];
            return screen(again, best.bar);
        });
    }
}

@if selection.guess then
@  include "select/guess.cuh"
@end
// Gives the row its results if this block is the only one left at work on it, and else leaves a list.
__device__ __forceinline__ void deliver(Best &best, bool last, Results results, Ranked *list)
{
    int found = last ? best.sort() : best.keep_best(best.k);
    for (int place = threadIdx.x; place < best.k; place += THREADS)
        if (!last)
            list[place] = place < found ? best.pool.entries[place] : Ranked::none();
        else if (place < found)
            results.write(place, best.pool.entries[place]);
        else
            results.write_absent(place);
}

extern "C" __global__ void __launch_bounds__(THREADS, ${selection.blocks})
filter_slices(const Element *matrix, long long pitch, unsigned n, int k, Element *values, long long *indices,
              unsigned slices, Ranked *lists)
{
    extern __shared__ uint4 shared[];
    Shared &memory = *(Shared *)shared;
    let_next_kernel_start();
    size_t row = blockIdx.x / slices;
    Slice slice(matrix + row * pitch, n, blockIdx.x % slices, slices);
    Tile first = slice.load(0);
    Best best(memory.pool, k, n - 1, ${selection.guess and "guess_last_key(slice, memory.pool, k)" or "Ranks::OF_NAN"});
    stream(slice, first, best, memory.staged + threadIdx.x);
@if selection.guess then
    if (best.bar.key != Ranks::OF_NAN && memory.pool.count < k) { // the guess let too few in
        __syncthreads();
        best.restart(Ranks::OF_NAN);
        stream(slice, slice.load(0), best, memory.staged + threadIdx.x);
    }
@end
    deliver(best, slices == 1, {slice.row, values + row * k, indices + row * k}, lists + (size_t)blockIdx.x * k);
}

// Merges each row's `count` lists into `groups` lists.
extern "C" __global__ void __launch_bounds__(THREADS)
merge_lists(const Element *matrix, long long pitch, unsigned n, int k, Element *values, long long *indices,
            const Ranked *lists, unsigned count, unsigned groups, Ranked *merged)
{
    constexpr int BATCH = 8;
    extern __shared__ uint4 shared[];
    let_next_kernel_start();
    size_t row = blockIdx.x / groups;
    unsigned group = blockIdx.x % groups, end = (group + 1) * count / groups * k;
    Best best(((Shared *)shared)->pool, k, n - 1, Ranks::OF_NAN);
    wait_for_last_kernel();
    for (unsigned first = group * count / groups * k; first < end; first += BATCH * THREADS) {
        Ranked batch[BATCH];
        unsigned passed = 0;
#pragma unroll
        for (int i = 0; i < BATCH; i++) {
            unsigned at = first + i * THREADS + threadIdx.x;
            batch[i] = at < end ? lists[row * count * k + at] : Ranked::none();
        }
#pragma unroll
        for (int i = 0; i < BATCH; i++)
            passed |= unsigned(batch[i] <= best.bar) << i;
        best.offer<BATCH>(passed, [&](int i) { return batch[i]; });
    }
    Results results{matrix + row * pitch, values + row * k, indices + row * k};
    deliver(best, groups == 1, results, merged + (size_t)blockIdx.x * k);
}

} // namespace rows

using rows::filter_slices, rows::merge_lists;


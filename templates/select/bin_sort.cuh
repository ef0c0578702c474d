@include "select/bracket.cuh"
// A block's quickest sort for a few hundred to a few thousand entries whose keys are well spread:
// deal them into bins, and then count what beats each in its own bin.

template <class Key> struct KeySpan {
    Key least = ~Key(0), greatest = 0;

    __device__ void take(Key key) { least = min(least, key), greatest = max(greatest, key); }

    __device__ void join_across_warp()
    {
        for (int distance = 16; distance; distance /= 2) {
            least = min(least, __shfl_xor_sync(~0u, least, distance));
            greatest = max(greatest, __shfl_xor_sync(~0u, greatest, distance));
        }
    }
};

// For a whole warp. Turns each bin's count into its first place, and says if a bin of this lane's is crowded.
template <int BINS> __device__ __forceinline__ bool lay_out_bins(unsigned *bins)
{
    constexpr unsigned CROWD = 128; // counting past this many costs more than a bitonic sort
    LaneBins<BINS> mine(bins);
    bool crowded = false;
#pragma unroll
    for (int i = 0; i < mine.COUNT; i++) {
        unsigned count = bins[mine.first + i];
        bins[mine.first + i] = mine.before;
        mine.before += count;
        crowded |= count > CROWD;
    }
    return crowded;
}

// For all THREADS threads, after a barrier; it ends with one. `bins` has 2^BITS zeros, and `entries`
// has room for twice `count`. Returns false, with the entries as they were, if they are too alike.
template <int THREADS, int BITS, class Key>
__device__ __forceinline__ bool sort_by_bins(Entry<Key> *entries, int count, unsigned last_index, unsigned *bins)
{
    __shared__ Key least[THREADS / 32], greatest[THREADS / 32];
    KeySpan<Key> span;
    for (int i = threadIdx.x; i < count; i += THREADS)
        span.take(entries[i].key);
    span.join_across_warp();
    if (threadIdx.x % 32 == 0)
        least[threadIdx.x / 32] = span.least, greatest[threadIdx.x / 32] = span.greatest;
    __syncthreads();
    for (int warp = 0; warp < THREADS / 32; warp++)
        span.least = min(span.least, least[warp]), span.greatest = max(span.greatest, greatest[warp]);

    auto range = Bracket<Key, BITS>::around(count, span.least, span.greatest, last_index);
    for (int i = threadIdx.x; i < count; i += THREADS)
        range.count(entries[i], bins);
    __syncthreads();
    if (__syncthreads_or(threadIdx.x < 32 && lay_out_bins<1 << BITS>(bins)))
        return false;

    Entry<Key> *dealt = entries + count;
    for (int i = threadIdx.x; i < count; i += THREADS)
        dealt[atomicAdd(&bins[range.bin_of(entries[i])], 1u)] = entries[i];
    __syncthreads();
    for (int i = threadIdx.x; i < count; i += THREADS) {
        Entry<Key> mine = dealt[i];
        int bin = range.bin_of(mine), place = bin ? bins[bin - 1] : 0; // each bin now says where it ends
        for (int other = place, end = bins[bin]; other < end; other++)
            place += dealt[other] < mine;
        entries[place] = mine;
    }
    __syncthreads();
    return true;
}


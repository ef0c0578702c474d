@include "common/lanes.cuh"
@include "select/radix_range.cuh"
// A block-wide bucket sort, the quickest for a few hundred to a few thousand entries whose keys are
// well spread. It scatters the entries into buckets by key, and then ranks each within its bucket.
// No two entries may be equal. Where a bucket is too large it gives up, and the caller sorts.

// The least and greatest of some keys.
template <class Key> struct KeySpan {
    Key least = ~Key(0), greatest = 0;

    __device__ void take(Key key) { least = min(least, key), greatest = max(greatest, key); }
    __device__ void join_across_warp() { least = least_over_lanes<32>(least), greatest = greatest_over_lanes<32>(greatest); }
};

// For all THREADS threads. It has a barrier, and another must come before the next call.
template <int THREADS, class Key> __device__ __forceinline__ KeySpan<Key> span_of(const Entry<Key> *entries, int count)
{
    __shared__ Key least[THREADS / 32], greatest[THREADS / 32];
    KeySpan<Key> span;
#pragma unroll 1
    for (int i = threadIdx.x; i < count; i += THREADS)
        span.take(entries[i].key);
    span.join_across_warp();
    if (threadIdx.x % 32 == 0)
        least[threadIdx.x / 32] = span.least, greatest[threadIdx.x / 32] = span.greatest;
    __syncthreads();
    span = {least[threadIdx.x % (THREADS / 32)], greatest[threadIdx.x % (THREADS / 32)]};
    span.join_across_warp();
    return span;
}

// For a whole warp. An exclusive scan of the counts, in place. Returns whether this lane saw too large a one.
template <int BINS, unsigned LARGEST_BUCKET> __device__ __forceinline__ bool scan_buckets(unsigned *bins)
{
    HistogramScan<BINS> mine(bins);
    bool too_large = false;
#pragma unroll
    for (int i = 0; i < mine.COUNT; i++) {
        unsigned count = bins[mine.first + i];
        bins[mine.first + i] = mine.before;
        mine.before += count;
        too_large |= count > LARGEST_BUCKET;
    }
    return too_large;
}

// For all THREADS threads, after a barrier; it ends with one. `bins` has 2^BITS zeros, and `entries`
// has room for twice `count`. Returns false, with the entries as they were, if they are too alike.
template <int THREADS, int BITS, class Key>
__device__ __forceinline__ bool bucket_sort(Entry<Key> *entries, int count, unsigned last_index, unsigned *bins)
{
    constexpr unsigned LARGEST_BUCKET = 128; // ranking within more than this costs more than a bitonic sort
    KeySpan<Key> span = span_of<THREADS>(entries, count);
    auto range = RadixRange<Key, BITS>::around(count, span.least, span.greatest, last_index);
    for (int i = threadIdx.x; i < count; i += THREADS)
        range.count(entries[i], bins);
    __syncthreads();
    if (__syncthreads_or(threadIdx.x < 32 && scan_buckets<1 << BITS, LARGEST_BUCKET>(bins)))
        return false;

    Entry<Key> *scattered = entries + count;
    for (int i = threadIdx.x; i < count; i += THREADS)
        scattered[atomicAdd(&bins[range.bin_of(entries[i])], 1u)] = entries[i];
    __syncthreads();
    for (int i = threadIdx.x; i < count; i += THREADS) {
        Entry<Key> mine = scattered[i];
        int bin = range.bin_of(mine), place = bin ? bins[bin - 1] : 0; // each bin now says where it ends
        for (int other = place, end = bins[bin]; other < end; other++)
            place += scattered[other] < mine;
        entries[place] = mine;
    }
    __syncthreads();
    return true;
}


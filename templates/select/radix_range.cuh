@include "common/prefix_sum.cuh"
@include "select/keys.cuh"
// The state of a radix select: a range of entries that always holds the k-th best. Each pass counts
// the entries inside the range into a histogram of 2^BITS bins, and narrows the range to the bin that
// holds the k-th. The bins divide the keys until one key is left, and then the indices, so the range
// ends at a single entry however many keys are equal.

// A warp's exclusive scan of a histogram, in which each lane takes BINS / 32 consecutive bins.
template <int BINS> struct HistogramScan {
    static_assert(BINS % 32 == 0, "every lane takes the same number of bins");
    static constexpr int COUNT = BINS / 32;
    int first = threadIdx.x % 32 * COUNT;
    unsigned before = 0, total = 0; // what the earlier lanes' bins hold, and this one's

    __device__ explicit HistogramScan(const unsigned *bins)
    {
#pragma unroll
        for (int i = 0; i < COUNT; i++)
            total += bins[first + i];
        before = sum_through_lane(total) - total;
    }
};

template <class Key, int BITS> struct RadixRange {
    static constexpr int BINS = 1 << BITS;
    Entry<Key> low, high; // both are inside
    unsigned k;
    unsigned before;  // how many entries rank before `low`
    unsigned through; // how many rank no later than `high`; unknown, so ~0, until a pass has counted
    int shift;        // a bin spans 2^shift keys or indices

    __device__ static RadixRange around(unsigned k, Key least, Key most, unsigned last_index)
    {
        RadixRange range{Entry<Key>::of(least, 0), Entry<Key>::of(most, last_index), k, 0, ~0u, 0};
        range.fit_bins();
        return range;
    }

    __device__ bool has_one_key() const { return low.key == high.key; }
    __device__ Key measure(Entry<Key> entry) const { return has_one_key() ? entry.index : entry.key; }
    __device__ Key offset(Entry<Key> entry) const { return measure(entry) - measure(low); }
    __device__ int bin_of(Entry<Key> entry) const { return int(offset(entry) >> shift); }
    __device__ void fit_bins() { shift = max(0, 64 - __clzll(offset(high)) - BITS); }

    // Returns whether the entry is inside.
    __device__ bool count(Entry<Key> entry, unsigned *bins) const
    {
        bool inside = (offset(entry) <= offset(high)) & (!has_one_key() | (entry.key == low.key));
        if (inside)
            atomicAdd(&bins[bin_of(entry)], 1u);
        return inside;
    }

    template <class Word> __device__ void keep_bin(Word &from, Word &to, int bin) const
    {
        from += Word(bin) << shift;
        to = from + min(to - from, (Word(1) << shift) - 1);
    }

    // For a whole warp, once `bins` is complete. Returns true in the one lane that narrowed its copy.
    __device__ bool narrow(const unsigned *bins)
    {
        HistogramScan<BINS> mine(bins);
        if (before + mine.before >= k || before + mine.before + mine.total < k)
            return false;
        int bin = mine.first;
        for (before += mine.before; (through = before + bins[bin]) < k; bin++)
            before = through;
        if (has_one_key())
            keep_bin(low.index, high.index, bin);
        else
            keep_bin(low.key, high.key, bin);
        fit_bins();
        return true;
    }
};


@include "select/keys.cuh"
// The heart of a radix select: a range of entries that holds the k-th best. Each round counts the
// entries inside it into 2^BITS bins, and narrows it to one of them. The bins divide the keys
// until one key is left, and then the indices.
template <class Key, int BITS> struct Bracket {
    static constexpr int BINS = 1 << BITS;
    Entry<Key> low, high; // both are inside
    unsigned before;      // how many entries rank before `low`
    unsigned through;     // how many rank no later than `high`; unknown, so ~0, until a round has counted
    int shift;            // a bin spans 2^shift keys or indices

    __device__ static Bracket around(Key least, Key most, unsigned last_index)
    {
        Bracket bracket{Entry<Key>::of(least, 0), Entry<Key>::of(most, last_index), 0, ~0u, 0};
        bracket.fit_bins();
        return bracket;
    }

    __device__ bool has_one_key() const { return low.key == high.key; }

    __device__ void fit_bins()
    {
        Key span = has_one_key() ? high.index - low.index : high.key - low.key;
        shift = max(0, 64 - __clzll(span) - BITS);
    }

    // Returns whether the entry is inside.
    __device__ bool count(Entry<Key> entry, unsigned *bins) const
    {
        Key above = has_one_key() ? entry.index - low.index : entry.key - low.key;
        bool inside = has_one_key() ? entry.key == low.key && above <= high.index - low.index
                                    : above <= high.key - low.key;
        if (inside)
            atomicAdd(&bins[above >> shift], 1u);
        return inside;
    }

    template <class Word> __device__ void keep_bin(Word &from, Word &to, int bin) const
    {
        from += Word(bin) << shift;
        to = from + min(to - from, (Word(1) << shift) - 1);
    }

    // For a whole warp, once `bins` is complete. Returns true in the one lane that narrowed its copy.
    __device__ bool narrow(const unsigned *bins, unsigned k)
    {
        constexpr int SHARE = BINS / 32;
        int lane = threadIdx.x % 32, bin = lane * SHARE;
        unsigned mine = 0;
#pragma unroll
        for (int i = 0; i < SHARE; i++)
            mine += bins[bin + i];
        unsigned sum = mine;
#pragma unroll
        for (int distance = 1; distance < 32; distance *= 2) {
            unsigned below = __shfl_up_sync(~0u, sum, distance);
            sum += lane >= distance ? below : 0;
        }
        if (before + sum - mine >= k || before + sum < k)
            return false;
        for (before += sum - mine; (through = before + bins[bin]) < k; bin++)
            before = through;
        if (has_one_key())
            keep_bin(low.index, high.index, bin);
        else
            keep_bin(low.key, high.key, bin);
        fit_bins();
        return true;
    }
};


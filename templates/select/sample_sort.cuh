@include "select/bucket_sort.cuh"
// A sample sort of a list in global memory, shared among blocks that never communicate. Every block
// draws the same splitters from the list and counts the same buckets between them. It then ranks only
// the buckets that start in its own range of places. Since the splitters are entries, and no two
// entries are equal, the buckets' sizes do not depend on how the keys are distributed.

// A fixed hash of `seed`, uniform below `limit`.
__device__ __forceinline__ unsigned random_below(unsigned limit, unsigned seed)
{
    unsigned bits = (seed + 1) * 0x9e3779b9u;
    bits = (bits ^ bits >> 15) * 0x85ebca6bu;
    return __umulhi((bits ^ bits >> 13) * 0xc2b2ae35u, limit);
}

// A block's shared memory, for lists of up to CAPACITY entries. All THREADS threads call sort_part.
template <class Key, int THREADS, int CAPACITY> class SampleSort {
public:
    static constexpr unsigned MOST_PLACES = 1024; // in one block's range

    // Calls write(place, entry) for each entry of the buckets that start at a place from `begin` up to
    // `end`. If a bucket is too large, every block writes nothing and returns false, after a barrier.
    template <class Write>
    __device__ __forceinline__ bool sort_part(const Entry<Key> *list, unsigned count, unsigned begin, unsigned end,
                                              Write write)
    {
        draw_splitters(list, count);
        count_buckets(list, count);
        if (__syncthreads_or(threadIdx.x < 32 && scan_buckets<BUCKETS, LARGEST_BUCKET>(starts)))
            return false;
        gather_buckets(list, count, begin, end);
        for (unsigned slot = threadIdx.x; slot < SLOTS; slot += THREADS)
            if (int bucket = bucket_of_slot[slot]; bucket != EMPTY)
                write(place_of(slots[slot], bucket, begin), slots[slot]);
        return true;
    }

private:
    static constexpr unsigned BUCKETS = 256, LARGEST_BUCKET = 1024;
    static constexpr unsigned SLOTS = MOST_PLACES + LARGEST_BUCKET; // a block's last bucket may overhang its range
    static constexpr int EMPTY = -1, BATCH = 4;
    static_assert(THREADS % BUCKETS == 0 && THREADS / BUCKETS <= 32, "a few lanes of one warp rank each splitter");
    static_assert(BUCKETS <= 256, "an entry's bucket is kept in a byte");

    Entry<Key> slots[SLOTS]; // this block's buckets; before that, the unsorted splitters
    Entry<Key> splitters[BUCKETS];
    unsigned starts[BUCKETS]; // each bucket's size, and after the scan its first place
    unsigned filled[BUCKETS];
    short bucket_of_slot[SLOTS];
    unsigned char bucket_of_entry[CAPACITY];

    // Takes one entry from each of BUCKETS equal parts of the list, and sorts those by rank.
    __device__ __forceinline__ void draw_splitters(const Entry<Key> *list, unsigned count)
    {
        constexpr int LANES = THREADS / BUCKETS;
        if (unsigned part = threadIdx.x; part < BUCKETS) {
            unsigned from = part * count / BUCKETS, length = (part + 1) * count / BUCKETS - from;
            // An empty part gets a splitter of its own that ranks after every real entry.
            slots[part] = length ? list[from + random_below(length, part)] : Entry<Key>::of(~Key(0), part);
            starts[part] = filled[part] = 0;
        }
        for (unsigned slot = threadIdx.x; slot < SLOTS; slot += THREADS)
            bucket_of_slot[slot] = EMPTY;
        __syncthreads();
        Entry<Key> mine = slots[threadIdx.x / LANES];
        unsigned place = 0;
#pragma unroll 16
        for (unsigned i = 0; i < BUCKETS / LANES; i++)
            place += slots[i * LANES + threadIdx.x % LANES] < mine;
        place = sum_over_lanes<LANES>(place);
        if (threadIdx.x % LANES == 0)
            splitters[tree_position(place)] = mine;
        __syncthreads();
    }

    // The splitters are stored as a binary search tree in breadth-first order, with its root at 1. In
    // sorted order, the upper levels of a search would all fall in one bank. The last splitter goes
    // to position 0, and is not used.
    __device__ __forceinline__ static unsigned tree_position(unsigned place)
    {
        return place == BUCKETS - 1 ? 0 : (BUCKETS + place + 1) >> __ffs(place + 1);
    }

    __device__ __forceinline__ void count_buckets(const Entry<Key> *list, unsigned count)
    {
        for (unsigned first = threadIdx.x; first < count; first += BATCH * THREADS) {
            Entry<Key> batch[BATCH];
            unsigned nodes[BATCH];
#pragma unroll
            for (int i = 0; i < BATCH; i++)
                batch[i] = list[min(first + i * THREADS, count - 1)], nodes[i] = 1;
#pragma unroll
            for (unsigned width = 1; width < BUCKETS; width *= 2)
#pragma unroll
                for (int i = 0; i < BATCH; i++)
                    nodes[i] = 2 * nodes[i] + (splitters[nodes[i]] < batch[i]);
#pragma unroll
            for (int i = 0; i < BATCH; i++)
                if (first + i * THREADS < count) {
                    bucket_of_entry[first + i * THREADS] = nodes[i] - BUCKETS;
                    atomicAdd(&starts[nodes[i] - BUCKETS], 1u);
                }
        }
        __syncthreads();
    }

    __device__ __forceinline__ void gather_buckets(const Entry<Key> *list, unsigned count, unsigned begin, unsigned end)
    {
#pragma unroll 4
        for (unsigned i = threadIdx.x; i < count; i += THREADS)
            if (unsigned bucket = bucket_of_entry[i], start = starts[bucket]; start >= begin && start < end) {
                unsigned slot = start - begin + atomicAdd(&filled[bucket], 1u);
                slots[slot] = list[i];
                bucket_of_slot[slot] = bucket;
            }
        __syncthreads();
    }

    __device__ __forceinline__ unsigned place_of(Entry<Key> entry, int bucket, unsigned begin) const
    {
        unsigned place = starts[bucket], size = filled[bucket];
        const Entry<Key> *others = slots + (place - begin);
#pragma unroll 8
        for (unsigned i = 0; i < size; i++)
            place += others[i] < entry;
        return place;
    }
};

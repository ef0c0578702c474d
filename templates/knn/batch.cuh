// Some of the overflowed queries, against the rows that are left, and the keys that the fallback finds for them.
//
// Each query has a line with room for every row's key. A line is made of runs, each for RUN_ROWS adjacent rows.
@if asked.collector then
// A run lies at its rows' own place in the line, so that the line is in their order.
@else
// Most runs have no pair that matters, so only the others are kept, in any order, at the front of the line.
@end
constexpr unsigned RUN_ROWS = 16, TILE_QUERIES = 32;
constexpr Key NO_KEY = ~Key(0); // of a pair that cannot matter

struct Batch {
    const Search &search;
    Overflow::Item *items;
    unsigned count;
    const unsigned *distinct; // the rows, or null for all of them
    unsigned rows;
    Key *keys;

    static __device__ unsigned pitch_for(unsigned rows) { return (max(rows, 1u) + 31) / 32 * 32; }

    // The queries that a scratch has room for, in whole tiles if it can.
    static __device__ unsigned most_for(unsigned rows, size_t scratch_bytes, unsigned wanted)
    {
        size_t pitch = pitch_for(rows), room = scratch_bytes / (pitch * sizeof(Key) + (pitch / RUN_ROWS + 1) * sizeof(unsigned));
        return room >= wanted ? wanted : room > TILE_QUERIES ? room / TILE_QUERIES * TILE_QUERIES : room;
    }

    __device__ unsigned row_at(unsigned place) const { return distinct ? distinct[place] : place; }
    __device__ const Coordinate *query_at(unsigned i) const { return search.query(items[min(i, count - 1)].query); }
    __device__ Key *line(unsigned i) const { return keys + (size_t)i * pitch_for(rows); }
@if not asked.collector then

    // The lines are followed by each one's number of runs, and then its runs' first places.
    __device__ unsigned *runs(unsigned i) const { return reinterpret_cast<unsigned *>(line(count)) + (size_t)i * (pitch_for(rows) / RUN_ROWS + 1); }
    __device__ unsigned row_of_key(unsigned i, unsigned key) const { return row_at(runs(i)[1 + key / RUN_ROWS] + key % RUN_ROWS); }
@end

    // Makes a run of NO_KEYs in line i for the rows from `place` on, and returns where in the line that is.
    __device__ __forceinline__ unsigned add_run(unsigned i, unsigned place) const
    {
@if asked.collector then
        unsigned start = place;
@else
        unsigned start = atomicAdd(runs(i), 1u) * RUN_ROWS;
        runs(i)[1 + start / RUN_ROWS] = place;
@end
#pragma unroll
        for (int part = 0; part < RUN_ROWS * sizeof(Key) / sizeof(uint4); part++)
            reinterpret_cast<uint4 *>(line(i) + start)[part] = {~0u, ~0u, ~0u, ~0u};
        return start;
    }
};

// The estimates that the screen kept, if it did.
struct KeptEstimates {
    const float *all;
    size_t pitch;
};

// For all blocks: packs a batch's queries, and turns their scores into limits on the estimates.
__device__ __forceinline__ void pack_batch(const Batch &batch, unsigned block, KeptEstimates kept, ${problem.input.cuda} *packed, const Frame *frame)
{
    for (unsigned top = block * PACK_ROWS; top < batch.count; top += gridDim.x * PACK_ROWS) {
        unsigned i = top + threadIdx.x / PACK_LANES;
        Query query = pack_query(batch.query_at(i), i < batch.count, frame, packed + (size_t)i * QUERY_PITCH);
        if (i < batch.count && threadIdx.x % PACK_LANES == 0) {
            batch.items[i].limit = limit_for(query, *frame, batch.items[i].score, kept.all ? estimate_unit(*frame) : 1);
@if not asked.collector then
            *batch.runs(i) = 0;
@end
        }
    }
}


@-- A screen of integers without tensor cores must also run on GPUs that lack the instruction for them.
@local multiplies, Packed = asked.math ~= "ieee" and not dense and (tensor_cores or not is_integer), problem.input.cuda
@if multiplies then include(is_integer and "knn/integer/estimates.cuh" or "knn/estimates.cuh") end
@include "knn/batch.cuh"
// The fallback's main phase. A warp takes a tile of pairs of an overflowed query and a row. It finds those
// whose estimates are under their queries' limits, and scores them.
constexpr int TILE_PAIRS = RUN_ROWS * TILE_QUERIES, LANE_PAIRS = TILE_PAIRS / 32;

// A tile is 32 queries by 16 rows, as the tensor cores like it. If a few queries' estimates need only be
// read, it is 512 rows of one query's line of keys (`is_line`). Its pairs are numbered along the rows, and each lane
// has 16. Either way it has 32 runs, and lane r looks after the r-th.
struct Tile {
    unsigned query, place; // its first
    bool is_line;
    unsigned run_start = NO_ROW; // in its line, if this lane's run is kept

    __device__ unsigned query_of(unsigned pair) const { return query + (is_line ? 0 : pair / RUN_ROWS); }
    __device__ unsigned place_of(unsigned pair) const { return place + (is_line ? pair : pair % RUN_ROWS); }

    __device__ __forceinline__ unsigned pair_of_lane(int i) const
    {
        unsigned lane = threadIdx.x % 32;
        return is_line ? i * 32 + lane : (i / 4 * 8 + lane % 4 * 2 + i % 2) * RUN_ROWS + lane / 4 + i / 2 % 2 * 8;
    }

    // For a whole warp. Null if that pair's run is not kept.
    __device__ __forceinline__ Key *key_of(const Batch &batch, unsigned pair) const
    {
        unsigned start = __shfl_sync(~0u, run_start, pair / RUN_ROWS);
        return start == NO_ROW ? nullptr : batch.line(query_of(pair)) + start + pair % RUN_ROWS;
    }
};

// A bit for each of this lane's pairs that must be scored.
__device__ __forceinline__ unsigned screen_tile(const Batch &batch, Tile tile, KeptEstimates kept, const ${Packed} *packed, const Frame &frame)
{
    auto item_of = [&](int i) -> const Overflow::Item & { return batch.items[min(tile.query_of(tile.pair_of_lane(i)), batch.count - 1)]; };
    auto row_of = [&](int i) { return batch.row_at(min(tile.place_of(tile.pair_of_lane(i)), batch.rows - 1)); };
    float estimates[LANE_PAIRS];
#pragma unroll
    for (int i = 0; i < LANE_PAIRS; i++)
        estimates[i] = kept.all ? kept.all[item_of(i).query * kept.pitch + row_of(i)] : -FAR;
@if multiplies then
    if (!kept.all) {
        const ${Packed} *queries[TILE_QUERIES / 8];
#pragma unroll
        for (int q = 0; q < TILE_QUERIES / 8; q++)
            queries[q] = packed + (size_t)min(tile.query + q * 8 + threadIdx.x % 32 / 4, batch.count - 1) * QUERY_PITCH;
        const Coordinate *from[] = {batch.search.row(row_of(0)), batch.search.row(row_of(2))};
        WarpEstimates<TILE_QUERIES, ${math.max(1, width // (is_integer and 4 or 2))}, false> made(from, {true, true}, queries, frame, frame.scale);
#pragma unroll
        for (int i = 0; i < LANE_PAIRS; i++)
            estimates[i] = made[i];
    }
@end
    unsigned due = 0;
#pragma unroll
    for (int i = 0; i < LANE_PAIRS; i++) {
        unsigned query = tile.query_of(tile.pair_of_lane(i)), place = tile.place_of(tile.pair_of_lane(i));
        due |= unsigned(!(estimates[i] > item_of(i).limit) & (query < batch.count) & (place < batch.rows)) << i;
    }
    return due;
}

__device__ __forceinline__ unsigned union_over_lanes(unsigned bits)
{
    return combine_over_lanes<32>(bits, [](unsigned x, unsigned y) { return x | y; });
}

// Lists the pairs that are due, in the warp's own `list`, and adds their runs to the lines.
__device__ __forceinline__ void list_pairs(const Batch &batch, Tile &tile, unsigned due, unsigned short (&list)[TILE_PAIRS])
{
    unsigned lane = threadIdx.x % 32, count = 0, runs = ${asked.collector and "~0u" or 0};
#pragma unroll 1
    for (unsigned any = union_over_lanes(due); any != 0; any &= any - 1) {
        unsigned i = __ffs(any) - 1, lanes = __ballot_sync(~0u, due >> i & 1), pair = tile.pair_of_lane(i);
        if (due >> i & 1)
            list[count + __popc(lanes & ((1u << lane) - 1))] = pair, runs |= 1u << pair / RUN_ROWS;
        count += __popc(lanes);
    }
    runs = union_over_lanes(runs);
    if (unsigned query = tile.query_of(lane * RUN_ROWS), place = tile.place_of(lane * RUN_ROWS); runs >> lane & 1 && query < batch.count && place < batch.rows)
        tile.run_start = batch.add_run(query, place);
    __syncwarp();
}

// Scores the pairs that are listed, a team for each.
__device__ __forceinline__ void score_pairs(const Batch &batch, Tile tile, const unsigned short *list, unsigned count)
{
    unsigned lane = threadIdx.x % 32;
    for (unsigned first = 0; first < count; first += 32 / TEAM) {
        unsigned pair = list[min(first + lane / TEAM, count - 1)];
        const Coordinate *queries[] = {batch.query_at(tile.query_of(pair))};
        Score score[1];
        measure<1, 1, ${math.min(refine_unroll, 5)}>(queries, batch.search.b, batch.row_at(tile.place_of(pair)), score);
        if (Key *key = tile.key_of(batch, pair); lane % TEAM == 0 && first + lane / TEAM < count)
            *key = key_of_score(score[0]);
    }
    __syncwarp();
}

// Scores every pair of a tile of 16 rows, which shares the loads of both rows and queries.
__device__ __forceinline__ void score_tile(const Batch &batch, Tile tile)
{
    constexpr int QUERIES = ${tile_queries};
    unsigned place = tile.place + threadIdx.x % 32 / TEAM * 4 + threadIdx.x % 4, row = batch.row_at(min(place, batch.rows - 1));
#pragma unroll 1
    for (unsigned first = tile.query; first < min(tile.query + TILE_QUERIES, batch.count); first += QUERIES) {
        const Coordinate *queries[QUERIES];
#pragma unroll
        for (int r = 0; r < QUERIES; r++)
            queries[r] = batch.query_at(first + r);
        Score scores[QUERIES];
        measure<QUERIES, 4, 1>(queries, batch.search.b, row, scores);
#pragma unroll
        for (int r = 0; r < QUERIES; r++)
            if (Key *key = tile.key_of(batch, (first + r - tile.query) * RUN_ROWS + place - tile.place); key && threadIdx.x % TEAM < 4 && place < batch.rows)
                *key = key_of_score(scores[r]);
    }
}

// A block's warps share their queries in L1, and blocks that run together share their rows in L2. Blocks take turns
// along the rows, because the copies that stay are all near the start.
__device__ __forceinline__ void rescreen(const Batch &batch, unsigned block, KeptEstimates kept, const ${Packed} *packed, const Frame &frame)
{
    constexpr int WARPS = FALLBACK_THREADS / 32;
    __shared__ unsigned short lists[WARPS][TILE_PAIRS];
    bool is_line = kept.all && batch.count < FEW_OVERFLOWED;
    unsigned height = is_line ? 1 : TILE_QUERIES, width = TILE_PAIRS / height;
    unsigned down = (batch.count + height - 1) / height, along = (batch.rows + WARPS * width - 1) / (WARPS * width);
    for (unsigned number = block; number < down * along; number += gridDim.x) {
        Tile tile{number % down * height, (number / down * WARPS + threadIdx.x / 32) * width, is_line};
        if (tile.place >= batch.rows)
            break;
        unsigned due = screen_tile(batch, tile, kept, packed, frame), count = sum_over_lanes<32>(__popc(due));
@if not asked.collector then
        if (count == 0)
            continue;
@end
        list_pairs(batch, tile, due, lists[threadIdx.x / 32]);
        if (!is_line && count > 8 * max(min(batch.count - tile.query, TILE_QUERIES + 0u), 2u))
            score_tile(batch, tile);
        else
            score_pairs(batch, tile, lists[threadIdx.x / 32], count);
    }
}


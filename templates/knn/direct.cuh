@include "knn/score.cuh"
@include(selector.template)
@if asked.is_filtered and not asked.collector then include "knn/mask_scores.cuh" end
// Scores every pair. A team takes a few rows and a few queries at a time, and the warps of a block
// share their rows through L1.
extern "C" __global__ void __launch_bounds__(${threads})
score_pairs(const Coordinate *a, unsigned count, const Coordinate *b, unsigned n, size_t pitch, Score *all_scores)
{
    constexpr int QUERIES = ${tile_m}, ROWS = ${team_rows}, WARPS = ${threads} / 32;
    unsigned batches = (count + QUERIES - 1) / QUERIES;
    size_t job = (size_t)blockIdx.x * WARPS + threadIdx.x / 32, top = job / batches * (32 / TEAM * ROWS);
    if (top >= n)
        return;
    unsigned first = job % batches * QUERIES, row = top + threadIdx.x % 32 / TEAM * ROWS + threadIdx.x % ROWS;
    const Coordinate *queries[QUERIES];
#pragma unroll
    for (int r = 0; r < QUERIES; r++)
        queries[r] = a + (size_t)min(first + r, count - 1) * TERMS;
    if (top == 0) // or all warps would wait together for each piece of a query to come from memory
#pragma unroll
        for (const Coordinate *query : queries)
            prefetch_row<32>(query);
    Score scores[QUERIES];
    measure<QUERIES, ROWS, ${unroll}>(queries, b, min(row, n - 1), scores);
#pragma unroll
    for (int r = 0; r < QUERIES; r++)
        if (first + r < count && row < n && threadIdx.x % TEAM < ROWS)
            all_scores[(first + r) * pitch + row] = score_of_key(key_of_score(scores[r]));
}


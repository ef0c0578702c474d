@include "knn/search.cuh"
@include(is_integer and "knn/integer/estimates.cuh" or "knn/estimates.cuh")
@if prefetch == 1 then include "ptx/prefetch_range.cuh" end
// A screen for few queries, which is bound by memory: it reads the caller's corpus once, and makes no
// copy of it. A block has 16 groups, whose slots its warps share.
constexpr int THREADS = ${threads}, WARPS = THREADS / 32, QUERIES = ${tile_m};
using Estimates = WarpEstimates<QUERIES, ${tile_d} / ${is_integer and 64 or 32}, true>;

// Memory need not idle while the queries are packed.
__device__ __forceinline__ void prefetch_start(const Coordinate *row)
{
    constexpr int CACHE_LINE = 128 / sizeof(Coordinate);
#pragma unroll
    for (int p = 0; p < 4 * CACHE_LINE && p < TERMS; p += CACHE_LINE)
        prefetch_to_l2(row + p);
}

// Unless `all_estimates` is null it keeps every estimate there too, which spares the fallback a read of the corpus.
extern "C" __global__ void __launch_bounds__(THREADS, ${blocks})
scan(const ${problem.input.cuda} *packed, unsigned count, const Coordinate *b, unsigned rows, unsigned group_count, unsigned slots,
     const Frame *frame, float *records, float *all_estimates${asked.is_filtered and ", const unsigned char *allow" or ""})
{
    __shared__ __align__(8) Lowest<2> kept[WARPS][QUERIES][16];
    let_next_kernel_start();
    Groups groups{rows, group_count, slots};
    unsigned warp = threadIdx.x / 32, g = threadIdx.x % 32 / 4;
    unsigned first_query = blockIdx.y * QUERIES, first_group = blockIdx.x * 16;
    const ${problem.input.cuda} *queries[QUERIES / 8];
#pragma unroll
    for (int q = 0; q < QUERIES / 8; q++)
        queries[q] = packed + (size_t)min(first_query + q * 8 + g, count - 1) * QUERY_PITCH;
    auto record = [&](int i) -> Lowest<2> & { return kept[warp][Estimates::query_of(i)][g + Estimates::row_of(i) * 8]; };
#pragma unroll
    for (int i = 0; i < Estimates::COUNT; i++)
        record(i) = {FAR, FAR};
    unsigned early = groups.row(first_group + threadIdx.x % 16, warp);
    if (threadIdx.x % 32 < 16 && early < rows)
        prefetch_start(b + (size_t)early * TERMS);
    wait_for_last_kernel();

    Score scale = frame->scale;
    for (unsigned slot = warp; slot < slots && rows > 0; slot += WARPS) {
        unsigned row[] = {groups.row(first_group + g, slot), groups.row(first_group + g + 8, slot)};
@if asked.is_filtered then
        bool allowed[] = {row[0] < rows && allow[row[0]], row[1] < rows && allow[row[1]]};
        if (!__any_sync(~0u, allowed[0] || allowed[1]))
            continue;
@end
        const Coordinate *from[] = {b + (size_t)min(row[0], rows - 1) * TERMS, b + (size_t)min(row[1], rows - 1) * TERMS};
@if prefetch == 1 then
        if (threadIdx.x % 32 == 0 && row[0] + 16 <= rows) // in the order of their addresses, which suits memory best
            prefetch_range(from[0], 16 * TERMS * sizeof(Coordinate));
@end
        Estimates estimates(from, ${asked.is_filtered and "allowed" or "{row[0] < rows, row[1] < rows}"}, queries, *frame, scale);
#pragma unroll
        for (int i = 0; i < Estimates::COUNT; i++)
            record(i).add(tagged(estimates[i], groups.slot_mask(), slot));
        if (all_estimates)
#pragma unroll
            for (int i = 0; i < Estimates::COUNT; i++)
                if (size_t query = first_query + Estimates::query_of(i); query < count && row[Estimates::row_of(i)] < rows)
                    all_estimates[query * rows + row[Estimates::row_of(i)]] = estimates[i];
    }

    __syncthreads();
    for (unsigned i = threadIdx.x; i < QUERIES * 16 && first_query + i / 16 < count; i += THREADS) {
        Lowest<2> merged{FAR, FAR};
        for (int other = 0; other < WARPS; other++)
            merged.add(kept[other][i / 16][i % 16].at[0]), merged.add(kept[other][i / 16][i % 16].at[1]);
        Records(records, group_count, first_query + i / 16).store(first_group + i % 16, {merged.at[0], merged.at[1], merged.at[1]});
    }
}

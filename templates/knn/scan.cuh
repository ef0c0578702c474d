@include "knn/search.cuh"
@include "ptx/prefetch.cuh"
@include "ptx/warp_product.cuh"
// A screen for few queries, which is bound by memory: it reads the caller's corpus once, and rounds
// it in registers on its way to the tensor cores. A block has 16 groups, whose slots its warps share.
// Four lanes take a row, 32 terms a step. A sum's terms may come in any order, so each lane just
// takes whole pieces, of the queries and of the rows alike.
constexpr int THREADS = ${threads}, WARPS = THREADS / 32, QUERIES = ${tile_m};
constexpr int PIECES = 8 / WIDTH, STEPS = ${tile_d} / 32; // a lane's in a step; steps whose loads are in flight together

__device__ __forceinline__ int first_of(int start, int piece) { return start + (piece * 4 + threadIdx.x % 4) * WIDTH; }

// Memory need not idle while the queries are packed.
__device__ __forceinline__ void prefetch_start(const Coordinate *row)
{
    constexpr int CACHE_LINE = 128 / sizeof(Coordinate);
#pragma unroll
    for (int p = 0; p < 4 * CACHE_LINE && p < TERMS; p += CACHE_LINE)
        prefetch_to_l2(row + p);
}

// Two rows' progress against all the queries.
struct Products {
    float sums[QUERIES / 8][4], norms[2];

    __device__ __forceinline__ void add_step(const Piece (&pieces)[2][PIECES], int start, const Frame &frame, Score scale,
                                             const Half *const (&queries)[QUERIES / 8])
    {
        Vector<Half, WIDTH> y[2][PIECES];
#pragma unroll
        for (int i = 0; i < 2 * PIECES; i++)
            y[i % 2][i / 2] = round_piece(pieces[i % 2][i / 2], frame.middles(first_of(start, i / 2)), scale, norms[i % 2]);
#pragma unroll
        for (int q = 0; q < QUERIES / 8; q++) {
            Vector<Half, WIDTH> x[PIECES];
#pragma unroll
            for (int i = 0; i < PIECES; i++)
                x[i] = load_vector<WIDTH>(queries[q] + first_of(start, i));
#pragma unroll
            for (int p = 0; p < 8; p += 4)
                warp_product(sums[q], (const Half *)y[0] + p, (const Half *)y[1] + p, (const Half *)x + p);
        }
    }

    template <int COUNT, bool RAGGED>
    __device__ __forceinline__ void add_steps(const Coordinate *const (&rows)[2], int start, const Frame &frame, Score scale,
                                              const Half *const (&queries)[QUERIES / 8])
    {
        Piece pieces[COUNT][2][PIECES];
#pragma unroll
        for (int i = 0; i < COUNT * 2 * PIECES; i++) {
            int step = i / PIECES % COUNT, r = i / PIECES / COUNT, first = first_of(start + step * 32, i % PIECES);
            pieces[step][r][i % PIECES] = !RAGGED || first < TERMS ? load_once(reinterpret_cast<const Piece *>(rows[r] + first)) : Piece{};
        }
        __syncwarp(); // or the compiler puts off these loads, to make room for nearer ones
#pragma unroll
        for (int step = 0; step < COUNT; step++)
            add_step(pieces[step], start + step * 32, frame, scale, queries);
    }
};

// A row's estimate is bias + weight * sum.
struct Estimator {
    float bias, weight;

    __device__ __forceinline__ Estimator(float norm, bool exists)
    {
@if metric == "cosine" then
        bool fits = norm >= 0x1p-8f * TERMS && norm < FAR; // so that underflow has barely turned it
        bias = exists ? bias_for(fits ? RADIUS * RADIUS : norm + FAR) : FAR;
        weight = -2 * RADIUS / sqrtf(norm);
@else
        bias = exists ? bias_for(norm) : FAR;
        weight = -2;
@end
    }

    __device__ __forceinline__ float operator()(float sum) const { return fabsf(bias) < FAR ? fmaf(sum, weight, bias) : bias; }
};

extern "C" __global__ void __launch_bounds__(THREADS, ${blocks})
scan(const Half *packed, unsigned count, const Coordinate *b, unsigned rows, unsigned group_count, unsigned slots,
     const Frame *frame, float *records)
{
    __shared__ __align__(8) Lowest<2> kept[WARPS][QUERIES][16];
    let_next_kernel_start();
    Groups groups{rows, group_count, slots};
    unsigned warp = threadIdx.x / 32, g = threadIdx.x % 32 / 4, t = threadIdx.x % 4;
    unsigned first_query = blockIdx.y * QUERIES, first_group = blockIdx.x * 16;
    const Half *queries[QUERIES / 8];
#pragma unroll
    for (int q = 0; q < QUERIES / 8; q++)
        queries[q] = packed + (size_t)min(first_query + q * 8 + g, count - 1) * D;
    auto record = [&](int i) -> Lowest<2> & { return kept[warp][i / 4 * 8 + t * 2 + i % 2][g + i / 2 % 2 * 8]; };
#pragma unroll
    for (int i = 0; i < QUERIES / 2; i++)
        record(i) = {FAR, FAR};
    unsigned early = groups.row(first_group + threadIdx.x % 16, warp);
    if (threadIdx.x % 32 < 16 && early < rows)
        prefetch_start(b + (size_t)early * TERMS);
    wait_for_last_kernel();

    Score scale = frame->scale;
    for (unsigned slot = warp; slot < slots && rows > 0; slot += WARPS) {
        unsigned row[] = {groups.row(first_group + g, slot), groups.row(first_group + g + 8, slot)};
        const Coordinate *from[] = {b + (size_t)min(row[0], rows - 1) * TERMS, b + (size_t)min(row[1], rows - 1) * TERMS};
@if prefetch == 1 then
        if (threadIdx.x % 32 == 0 && row[0] + 16 <= rows) // in the order of their addresses, which suits memory best
            prefetch_range(from[0], 16 * TERMS * sizeof(Coordinate));
@end
        Products products = {};
        constexpr int WHOLE = TERMS / (32 * STEPS) * (32 * STEPS);
#pragma unroll 1
        for (int start = 0; start < WHOLE; start += 32 * STEPS)
            products.add_steps<STEPS, false>(from, start, *frame, scale, queries);
@if asked.d % tile_d ~= 0 then
        products.add_steps<(D - WHOLE) / 32, true>(from, WHOLE, *frame, scale, queries);
@end
        Estimator estimators[] = {{sum_over_lanes<4>(products.norms[0]), row[0] < rows},
                                  {sum_over_lanes<4>(products.norms[1]), row[1] < rows}};
#pragma unroll
        for (int i = 0; i < QUERIES / 2; i++)
            record(i).add(tagged(estimators[i / 2 % 2](products.sums[i / 4][i % 4]), groups.slot_mask(), slot));
    }

    __syncthreads();
    for (unsigned i = threadIdx.x; i < QUERIES * 16 && first_query + i / 16 < count; i += THREADS) {
        Lowest<2> merged{FAR, FAR};
        for (int other = 0; other < WARPS; other++)
            merged.add(kept[other][i / 16][i % 16].at[0]), merged.add(kept[other][i / 16][i % 16].at[1]);
        Records(records, group_count, first_query + i / 16).store(first_group + i % 16, {merged.at[0], merged.at[1], merged.at[1]});
    }
}

// Recomputes the results that the product could not get right. The result is divided into square
// patches, each with a flag; usually none is set, and the kernel that mends them only looks.
//
// A Remedy says which results it `doubts`, and works one out with a whole warp, at any scale, in
// `careful`. If it can go BY_THE_PATCH it also has `add_term`, `in_range` and `result_of`.
constexpr int PATCH = 32, MEND_THREADS = 256, MEND_WARPS = MEND_THREADS / 32, MEND_ROWS = PATCH / MEND_WARPS;

// Flags what one row of a tile lies in, given any of its columns.
__device__ __forceinline__ void flag_patches(unsigned char *flags, Extent result, unsigned row, unsigned column)
{
    unsigned first = column / TILE_N * TILE_N, stop = row < result.rows ? min(first + TILE_N, result.columns) : 0;
#pragma unroll 1
    for (column = first; column < stop; column += PATCH)
@if swapped then
        flags[(size_t)(column / PATCH) * ((result.rows + PATCH - 1) / PATCH) + row / PATCH] = 1;
@else
        flags[(size_t)(row / PATCH) * ((result.columns + PATCH - 1) / PATCH) + column / PATCH] = 1;
@end
}

struct Mending {
    struct Rows {
        const Input *data;
        long long row_step, term_step;

        __device__ Real at(unsigned row, int p) const { return widen(data[row * row_step + p * term_step]); }
    } a, b;
    int d;
    Output *out;
    long long pitch;
    Extent size;
};

template <class Term> __device__ __forceinline__ double warp_sum(int d, Term term)
{
    double sum = 0;
#pragma unroll 4
    for (int p = threadIdx.x % 32; p < d; p += 32)
        sum += term(p);
    for (int distance = 16; distance; distance /= 2)
        sum += __shfl_xor_sync(~0u, sum, distance);
    return sum;
}

// A power of two that the terms can be divided by, so that their squares fit in fp64.
template <class Term> __device__ __forceinline__ double safe_unit(int d, Term term)
{
@if problem.real.size == 8 then
    double size = warp_sum(d, [&](int p) { return fabs(term(p)); });
    return size > 0x1p400 ? 0x1p600 : size < 0x1p-400 ? 0x1p-600 : 1;
@else
    return 1;
@end
}

// A whole patch's sums, by the block. Rows past the end repeat the last one.
template <class Remedy> __device__ __forceinline__ void sum_patch(const Mending &job, Place corner, double (&totals)[MEND_ROWS])
{
    __shared__ __align__(16) Real a_slab[PATCH][32], b_slab[PATCH][32 + 1];
    int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
#pragma unroll 1
    for (int p = lane; p - lane < job.d; p += 32) {
        __syncthreads();
        for (int i = warp; i < PATCH; i += MEND_WARPS) {
            a_slab[i][lane] = p < job.d ? job.a.at(min(corner.row + i, job.size.rows - 1), p) : 0;
            b_slab[i][lane] = p < job.d ? job.b.at(min(corner.column + i, job.size.columns - 1), p) : 0;
        }
        __syncthreads();
        Real sums[MEND_ROWS] = {};
#pragma unroll 8
        for (int q = 0; q < 32; q++)
#pragma unroll
            for (int i = 0; i < MEND_ROWS; i++)
                sums[i] = Remedy::add_term(sums[i], a_slab[warp + i * MEND_WARPS][q], b_slab[lane][q]);
#pragma unroll
        for (int i = 0; i < MEND_ROWS; i++)
            totals[i] += sums[i];
    }
}

// Each thread looks after one column of the patch, in a few of its rows.
template <class Remedy> __device__ __forceinline__ void mend_patch(Remedy remedy, const Mending &job, Place corner)
{
    auto place = [&](int i) { return Place{corner.row + threadIdx.x / 32 + i * MEND_WARPS, corner.column + threadIdx.x % 32}; };
    auto result = [&](Place at) -> Output & { return job.out[at.row * job.pitch + at.column]; };
    unsigned doubted = 0, count = 0; // a bit for each of this thread's rows; how many in the patch
#pragma unroll
    for (int i = 0; i < MEND_ROWS; i++)
        if (place(i).row < job.size.rows && place(i).column < job.size.columns)
            doubted |= remedy.doubts(place(i), widen(result(place(i)))) << i;
    if constexpr (Remedy::BY_THE_PATCH) {
        for (int i = 0; i < MEND_ROWS; i++)
            count += __syncthreads_count(doubted >> i & 1);
        if (count > 2 * PATCH) { // as for data far from the origin: sharing the loads now pays
            double sums[MEND_ROWS] = {};
            sum_patch<Remedy>(job, corner, sums);
#pragma unroll
            for (int i = 0; i < MEND_ROWS; i++)
                if (doubted >> i & 1 && remedy.in_range((Real)sums[i])) {
                    result(place(i)) = narrow(remedy.result_of((Real)sums[i], widen(result(place(i)))));
                    doubted ^= 1u << i;
                }
        }
    }
#pragma unroll 1
    for (int i = 0; i < MEND_ROWS; i++)
        for (unsigned lanes = __ballot_sync(~0u, doubted >> i & 1); lanes; lanes &= lanes - 1) {
            Place at{place(i).row, corner.column + __ffs(lanes) - 1};
            bool own = at.column == place(i).column;
            Real mended = remedy.careful(job, at, own ? widen(result(at)) : 0);
            if (own)
                result(at) = narrow(mended);
        }
}

// Neighbouring patches go to different blocks, because doubts come in clumps.
template <class Remedy> __device__ __forceinline__ void mend_patches(Remedy remedy, const Mending &job, const unsigned char *flags)
{
    __shared__ bool flagged[MEND_THREADS];
    size_t across = (job.size.columns + PATCH - 1) / PATCH, patches = (job.size.rows + PATCH - 1) / PATCH * across;
    wait_for_last_kernel();
    for (size_t first = blockIdx.x; first < patches; first += (size_t)MEND_THREADS * gridDim.x) {
        size_t mine = first + (size_t)threadIdx.x * gridDim.x;
        flagged[threadIdx.x] = mine < patches && flags[mine];
        if (!__syncthreads_or(flagged[threadIdx.x]))
            continue;
#pragma unroll 1
        for (int i = 0; i < MEND_THREADS; i++)
            if (flagged[i]) {
                size_t patch = first + (size_t)i * gridDim.x;
                mend_patch(remedy, job, {(unsigned)(patch / across) * PATCH, (unsigned)(patch % across) * PATCH});
            }
        __syncthreads();
    }
}


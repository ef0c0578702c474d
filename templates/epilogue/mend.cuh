// Recomputes, from the differences themselves, the distances that cannot be trusted. The result is
// divided into square patches, each with a flag; usually none is set, and this kernel only looks.
constexpr int PATCH = 32, MEND_THREADS = 256, MEND_WARPS = MEND_THREADS / 32, MEND_ROWS = PATCH / MEND_WARPS;

__device__ __forceinline__ size_t patch_of(unsigned row, unsigned column, unsigned n)
{
    return (size_t)(row / PATCH) * ((n + PATCH - 1) / PATCH) + column / PATCH;
}

// One distance, by a whole warp, at any scale.
__device__ inline Real careful_distance(const Input *a_row, const Input *b_row)
{
    auto difference = [&](int p) { return (double)widen(a_row[p]) - (double)widen(b_row[p]); };
    double sum = 0;
@if problem.real.size == 8 then
    double unit = 0; // there is no wider type for the squares, so they are scaled into range
    for (int p = threadIdx.x % 32; p < D; p += 32)
        unit = fmax(unit, fabs(difference(p)));
    for (int distance = 16; distance; distance /= 2)
        unit = fmax(unit, __shfl_xor_sync(~0u, unit, distance));
    unit = unit > 0x1p400 ? 0x1p600 : unit < 0x1p-400 ? 0x1p-600 : 1;
@else
    constexpr double unit = 1;
@end
    for (int p = threadIdx.x % 32; p < D; p += 32) {
        double scaled = difference(p) * (1 / unit);
        sum += scaled * scaled;
    }
    for (int distance = 16; distance; distance /= 2)
        sum += __shfl_xor_sync(~0u, sum, distance);
    return (Real)(${epilogue.squared and "sum * unit * unit" or "sqrt(sum) * unit"});
}

// A whole patch's squared distances, by the block. Rows past the end repeat the last one.
__device__ inline void patch_squares(const Input *a, const Input *b, Extent size, Place corner, Real (&squares)[MEND_ROWS])
{
    __shared__ __align__(16) Real a_slab[PATCH][32], b_slab[PATCH][32 + 1];
    int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    double totals[MEND_ROWS] = {};
    for (int p = lane; p - lane < D; p += 32) {
        __syncthreads();
        for (int i = warp; i < PATCH; i += MEND_WARPS) {
            a_slab[i][lane] = p < D ? widen(a[(size_t)min(corner.row + i, size.rows - 1) * D + p]) : 0;
            b_slab[i][lane] = p < D ? widen(b[(size_t)min(corner.column + i, size.columns - 1) * D + p]) : 0;
        }
        __syncthreads();
#pragma unroll
        for (int i = 0; i < MEND_ROWS; i++) {
            Real sum = 0;
#pragma unroll
            for (int q = 0; q < 32; q++) {
                Real difference = a_slab[warp + i * MEND_WARPS][q] - b_slab[lane][q];
                sum = fma(difference, difference, sum);
            }
            totals[i] += sum;
        }
    }
    for (int i = 0; i < MEND_ROWS; i++)
        squares[i] = (Real)totals[i];
}

// Each thread looks after one column of the patch, in a few of its rows.
__device__ inline void mend_patch(const Input *a, const Input *b, Output *out, Extent size, const Real *norms, Place corner)
{
    unsigned top = corner.row + threadIdx.x / 32, column = corner.column + threadIdx.x % 32;
    auto result = [&](int i) -> Output & { return out[(size_t)(top + i * MEND_WARPS) * size.columns + column]; };
    bool doubted[MEND_ROWS] = {};
    int count = 0;
#pragma unroll
    for (int i = 0; i < MEND_ROWS; i++) {
        if (top + i * MEND_WARPS < size.rows && column < size.columns) {
            Real stored = widen(result(i)), square = ${epilogue.squared and "stored" or "stored * stored"};
            doubted[i] = !(square >= trusted_from(norms[${swapped and "top + i * MEND_WARPS" or "column"}]) && square < PADDING_NORM);
        }
        count += __syncthreads_count(doubted[i]);
    }
    if (count > 2 * PATCH) { // as for data far from the origin: sharing the loads now pays
        Real squares[MEND_ROWS];
        patch_squares(a, b, size, corner, squares);
#pragma unroll
        for (int i = 0; i < MEND_ROWS; i++)
            if (doubted[i] && squares[i] >= trusted_from(0) && squares[i] < PADDING_NORM) {
                result(i) = narrow(${epilogue.squared and "squares[i]" or "quick_sqrt(squares[i])"});
                doubted[i] = false;
            }
    }
#pragma unroll
    for (int i = 0; i < MEND_ROWS; i++)
        for (unsigned lanes = __ballot_sync(~0u, doubted[i]); lanes; lanes &= lanes - 1) {
            unsigned chosen = corner.column + __ffs(lanes) - 1;
            Real distance = careful_distance(a + (size_t)(top + i * MEND_WARPS) * D, b + (size_t)chosen * D);
            if (column == chosen)
                result(i) = narrow(distance);
        }
}

// Neighbouring patches go to different blocks, because doubts come in clumps.
extern "C" __global__ void __launch_bounds__(MEND_THREADS)
mend(const Input *a, const Input *b, Output *out, unsigned m, unsigned n, const Real *norms, const unsigned char *doubts)
{
    __shared__ bool flagged[MEND_THREADS];
    size_t across = (n + PATCH - 1) / PATCH, patches = (m + PATCH - 1) / PATCH * across;
    wait_for_last_kernel();
    for (size_t first = blockIdx.x; first < patches; first += (size_t)MEND_THREADS * gridDim.x) {
        size_t mine = first + (size_t)threadIdx.x * gridDim.x;
        flagged[threadIdx.x] = mine < patches && doubts[mine];
        if (!__syncthreads_or(flagged[threadIdx.x]))
            continue;
        for (int i = 0; i < MEND_THREADS; i++)
            if (flagged[i]) {
                size_t patch = first + (size_t)i * gridDim.x;
                mend_patch(a, b, out, {m, n}, norms, {(unsigned)(patch / across) * PATCH, (unsigned)(patch % across) * PATCH});
            }
        __syncthreads();
    }
}


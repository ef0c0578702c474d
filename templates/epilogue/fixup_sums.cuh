@include "common/lanes.cuh"
// The sums with which the fix-up pass recomputes a result: by a warp in fp64, or by a block for a whole patch.
constexpr int FIXUP_THREADS = 256, FIXUP_WARPS = FIXUP_THREADS / 32, FIXUP_ROWS = PATCH / FIXUP_WARPS;
constexpr int FIXUP_BLOCKS = 4; // that the plan launches for each SM

struct Matrices {
    struct Rows {
        const Input *data;
        long long row_step, term_step;

        __device__ Real at(unsigned row, int p) const { return widen(data[row * row_step + p * term_step]); }
    } a, b;
    int d;
    Output *out;
    long long pitch;
    Extent size;

    __device__ Output &result(Coord at) const { return out[at.row * pitch + at.column]; }
@if expression then

    Expression expression;

    __device__ Real finished(Real x, Coord at) const { return expression.at(x, {at, size.columns}); }
@end
};

template <class Term> __device__ __forceinline__ double warp_sum(int d, Term term)
{
    double sum = 0;
#pragma unroll 4
    for (int p = threadIdx.x % 32; p < d; p += 32)
        sum += term(p);
    return sum_over_lanes<32>(sum);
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
template <class Recompute> __device__ __forceinline__ void sum_patch(const Matrices &job, Coord corner, double (&totals)[FIXUP_ROWS])
{
    __shared__ __align__(16) Real a_tile[PATCH][32], b_tile[PATCH][32 + 1];
    int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
#pragma unroll 1
    for (int p = lane; p - lane < job.d; p += 32) {
        __syncthreads();
        for (int i = warp; i < PATCH; i += FIXUP_WARPS) {
            a_tile[i][lane] = p < job.d ? job.a.at(min(corner.row + i, job.size.rows - 1), p) : 0;
            b_tile[i][lane] = p < job.d ? job.b.at(min(corner.column + i, job.size.columns - 1), p) : 0;
        }
        __syncthreads();
        Real sums[FIXUP_ROWS] = {};
#pragma unroll 8
        for (int q = 0; q < 32; q++)
#pragma unroll
            for (int i = 0; i < FIXUP_ROWS; i++)
                sums[i] = Recompute::add_term(sums[i], a_tile[warp + i * FIXUP_WARPS][q], b_tile[lane][q]);
#pragma unroll
        for (int i = 0; i < FIXUP_ROWS; i++)
            totals[i] += sums[i];
    }
}


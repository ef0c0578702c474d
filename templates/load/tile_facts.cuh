@include "ptx/prefetch_near.cuh"
// Norms, scales and biases have a number for each row or column. Where no registers are free for a
// tile's while it is multiplied, they wait in L1.
__device__ __forceinline__ void prefetch_columns(const float *facts, const Fragment &at)
{
    prefetch_to_l1(facts + at.column(0) / TILE_N * TILE_N + threadIdx.x % 32 * (TILE_N / 32));
}

@if resident == "none" and not epilogue.reduces then
__device__ __forceinline__ void prefetch_rows(const float *facts, const Fragment &at)
{
#pragma unroll
    for (int r = 0; r < Fragment::ROWS; r++)
        prefetch_to_l1(facts + at.row(r));
}

@end

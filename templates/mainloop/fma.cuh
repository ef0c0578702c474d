@include "common/types.cuh"
@include "ptx/launch.cuh"
@include "mainloop/tiles.cuh"
// The product by fused multiply-adds, for any GPU. A thread's rows and columns come in runs of 16
// bytes, and a warp is 4 x 8 threads, so that reads of shared memory are wide and mostly shared.
constexpr int RUN = 16 / sizeof(Real);
constexpr int THREADS_DOWN = TILE_M / ${thread_m}, THREADS_ACROSS = TILE_N / ${thread_n};

struct Fragment {
    static constexpr int ROWS = ${thread_m}, COLUMNS = ${thread_n}, ADJACENT = RUN;
    Place first;
    Real sums[ROWS][COLUMNS];

    __device__ unsigned row(int r) const { return first.row + r / RUN * (THREADS_DOWN * RUN) + r % RUN; }
    __device__ unsigned column(int c) const { return first.column + c / RUN * (THREADS_ACROSS * RUN) + c % RUN; }
    __device__ Real &at(int r, int c) { return sums[r][c]; }
};

@include "load/slab.cuh"
@if chain < problem.d then include "mainloop/chains.cuh" end
@if not epilogue.reduces then include "epilogue/store_direct.cuh" end
@include(epilogue.template)
template <int COUNT, int SPREAD> __device__ __forceinline__ void read_runs(Real (&to)[COUNT], const Real *from)
{
#pragma unroll
    for (int i = 0; i < COUNT; i += RUN) {
        Vector<Real, RUN> run = load_vector<RUN>(from + i * SPREAD);
#pragma unroll
        for (int j = 0; j < RUN; j++)
            to[i + j] = run.at[j];
    }
}

__device__ __forceinline__ void multiply_slab(Fragment &sums, const Real *x_slab, const Real *y_slab)
{
#pragma unroll ${unroll}
    for (int p = 0; p < TILE_D; p++) {
        Real x[Fragment::ROWS], y[Fragment::COLUMNS];
        read_runs<Fragment::ROWS, THREADS_DOWN>(x, x_slab + p * Slab<TILE_M>::STRIDE);
        read_runs<Fragment::COLUMNS, THREADS_ACROSS>(y, y_slab + p * Slab<TILE_N>::STRIDE);
#pragma unroll
        for (int r = 0; r < Fragment::ROWS; r++)
#pragma unroll
            for (int c = 0; c < Fragment::COLUMNS; c++)
                sums.at(r, c) = fma(x[r], y[c], sums.at(r, c));
    }
}

extern "C" __global__ void __launch_bounds__(THREADS, ${blocks})
product(const Input *x, const Input *y, unsigned rows, unsigned columns${epilogue.reduces and "" or ", Output *out"} EPILOGUE_PARAMETERS)
{
    extern __shared__ __align__(16) unsigned char shared[];
    constexpr int X_SIZE = Slab<TILE_M>::SIZE, STAGE_SIZE = X_SIZE + Slab<TILE_N>::SIZE;
    Real *stages = reinterpret_cast<Real *>(shared);

    Place tile = place_in_grid(blockIdx.x, {(rows + TILE_M - 1) / TILE_M, (columns + TILE_N - 1) / TILE_N});
    unsigned warp = threadIdx.x / 32, lane = threadIdx.x % 32, warps_across = THREADS_ACROSS / 8;
    Place within{(warp / warps_across * 4 + lane / 8) * RUN, (warp % warps_across * 8 + lane % 8) * RUN};
    Fragment sums{{tile.row * TILE_M + within.row, tile.column * TILE_N + within.column}, {}};
@if chain < problem.d then
    ChainTotals chains;
@end

@if epilogue.reduces then
    wait_for_last_kernel();
@end
    // While one slab is multiplied, the next is on its way into registers.
    Slab<TILE_M> next_x(x, rows, tile.row * TILE_M);
    Slab<TILE_N> next_y(y, columns, tile.column * TILE_N);
    next_x.fetch(0);
    next_y.fetch(0);
    for (int slab = 0; slab < SLABS; slab++) {
        Real *stage = stages + slab % STAGES * STAGE_SIZE;
@if stages == 1 then
        __syncthreads();
@end
        next_x.put(stage);
        next_y.put(stage + X_SIZE);
        __syncthreads();
        next_x.fetch(slab + 1);
        next_y.fetch(slab + 1);
@if chain < problem.d then
        if (slab > 0 && slab % CHAIN_SLABS == 0)
            chains.put_aside(sums, slab == CHAIN_SLABS);
@end
        multiply_slab(sums, stage + within.row, stage + X_SIZE + within.column);
    }
@if chain < problem.d then
    chains.add_to(sums);
@end

    Epilogue epilogue{{rows, columns} EPILOGUE_ARGUMENTS};
@if epilogue.reduces then
    epilogue.begin(sums);
    epilogue.finish(sums);
@else
    wait_for_last_kernel();
    DirectStore store{out, {rows, columns}};
    epilogue.begin(sums);
    epilogue.finish(sums, store);
@end
}

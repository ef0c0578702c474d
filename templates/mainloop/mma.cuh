@include "common/types.cuh"
@include "ptx/launch.cuh"
@include "ptx/async_copy.cuh"
@include "ptx/mma.cuh"
@include "mainloop/tiles.cuh"
// The product on the tensor cores of any GPU from sm_80 on, a warp at a time.
constexpr int WARP_M = ${warp_m}, WARP_N = ${warp_n};
constexpr int STEP = ${step}, WORDS = ${step == 4 and 2 or 4}; // terms an instruction; registers for 16 rows of them
using Word = ${element.size == 8 and "double" or "unsigned"};

struct Fragment {
    static constexpr int ROWS = WARP_M / 8, COLUMNS = WARP_N / 4, ADJACENT = 2;
    Place first;
    Real sums[WARP_M / 16][WARP_N / 8][4];

    __device__ unsigned row(int r) const { return first.row + r * 8; }
    __device__ unsigned column(int c) const { return first.column + c / 2 * 8 + c % 2; }
    __device__ Real &at(int r, int c) { return sums[r / 2][c / 2][r % 2 * 2 + c % 2]; }
};

@include "load/operand.cuh"
@include "load/panel.cuh"
@include "mainloop/chains.cuh"
// One step of 16 rows of x by the first or second 8 of 16 rows of y.
__device__ __forceinline__ void add_step(Real (&sums)[4], const Word (&x)[${parts}][WORDS], const Word (&y)[${parts}][WORDS], int half)
{
    auto multiply = [&](Real (&to)[4], int x_part, int y_part) { mma(to, x[x_part], {${step == 4 and "y[y_part][half]" or "y[y_part][2 * half], y[y_part][2 * half + 1]"}}); };
@if folds then
    float high[4] = {}${parts > 1 and ", low[4] = {}" or ""}; // tensor cores truncate as they add; these additions round
    multiply(high, 0, 0);
@  if parts > 1 then
    multiply(low, 0, 1);
    multiply(low, 1, 0);
@  end
#pragma unroll
    for (int i = 0; i < 4; i++)
        sums[i] += ${parts > 1 and "fma(low[i], LOW_UNIT, high[i])" or "high[i]"};
@else
    multiply(sums, 0, 0);
@end
}

__device__ __forceinline__ void multiply_slab(Fragment &sums, const Element *stage, Place warp)
{
#pragma unroll
    for (int p = 0; p < TILE_D; p += STEP) {
        Word x[WARP_M / 16][${parts}][WORDS], y[${parts}][WORDS];
#pragma unroll
        for (int i = 0; i < WARP_M / 16 * ${parts}; i++)
            XPanel::read(x[i / ${parts}][i % ${parts}], stage + i % ${parts} * XPanel::PART_SIZE, warp.row + i / ${parts} * 16, p);
#pragma unroll
        for (int j = 0; j < WARP_N / 16; j++) {
#pragma unroll
            for (int part = 0; part < ${parts}; part++)
                YPanel::read(y[part], stage + XPanel::SIZE + part * YPanel::PART_SIZE, warp.column + j * 16, p);
#pragma unroll
            for (int i = 0; i < WARP_M / 8; i++)
                add_step(sums.sums[i / 2][2 * j + i % 2], x[i / 2], y, i % 2);
        }
    }
}

__device__ __forceinline__ Fragment multiply_tile(Operand x, Operand y, int d, Place tile, Span slabs)
{
    extern __shared__ __align__(128) unsigned char shared[];
    auto stage = [&](int slab) { return reinterpret_cast<Element *>(shared) + (unsigned)slab % STAGES * (XPanel::SIZE + YPanel::SIZE); };
    auto fetch = [&](int slab) {
        if (slab < slabs.count) {
            XPanel::fetch(stage(slab), x, d, tile.row, (slabs.first + slab) * TILE_D);
            YPanel::fetch(stage(slab) + XPanel::SIZE, y, d, tile.column, (slabs.first + slab) * TILE_D);
        }
        copy_commit(); // even if empty, so that the count of those pending stays the same
    };
    Place warp{threadIdx.x / 32 / (TILE_N / WARP_N) * WARP_M, threadIdx.x / 32 % (TILE_N / WARP_N) * WARP_N};
    Fragment sums{{tile.row + warp.row + threadIdx.x % 32 / 4, tile.column + warp.column + threadIdx.x % 4 * 2}, {}};
#pragma unroll
    for (int slab = 0; slab < STAGES - 1; slab++)
        fetch(slab);
    sum_in_chains(sums, slabs.count, [&](int first, int stop) {
#pragma unroll 1
        for (int slab = first; slab < stop; slab++) {
            copy_wait<STAGES - 2>();
            __syncthreads(); // this slab has arrived, and the last one's stage is free
            fetch(slab + STAGES - 1);
            multiply_slab(sums, stage(slab), warp);
        }
    });
    return sums;
}

@include "mainloop/grid.cuh"

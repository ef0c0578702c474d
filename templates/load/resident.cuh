@include "ptx/prefetch.cuh"
// A consumer's rows of x, held in registers while many tiles of y stream past. They come straight
// from the caller's matrix, however it is aligned, so x is never packed.
struct Resident {
    static constexpr int STEPS = (D + 15) / 16;
    unsigned pairs[BANDS][STEPS][4]; // as wgmma wants them: two rows, by two pairs of columns

    static __device__ __forceinline__ unsigned load_pair(const Input *from, int left)
    {
@if load_width > 1 then
        return left > 0 ? __ldg(reinterpret_cast<const unsigned *>(from)) : 0;
@else
        return (left > 0 ? from[0].bits : 0) | (left > 1 ? (unsigned)from[1].bits << 16 : 0);
@end
    }

    // Rows past the end are masked to zeros. That use also makes the loads end here: otherwise the wait
    // for them lands before each tile's first product, where it waits for the epilogue's loads too.
    __device__ __forceinline__ void load(const Input *x, unsigned rows, const Fragment &at)
    {
#pragma unroll
        for (int r = 0; r < Fragment::ROWS; r++) {
            int first = threadIdx.x % 4 * 2;
            unsigned mask = (int)(at.row(r) - rows) >> 31;
            const Input *from = x + (size_t)min(at.row(r), rows - 1) * D + first;
#pragma unroll
            for (int i = 0; i < 2 * STEPS; i++)
                pairs[r / 2][i / 2][i % 2 * 2 + r % 2] = load_pair(from + i * 8, D - first - i * 8) & mask;
        }
#pragma unroll
        for (int i = 0; i < BANDS * STEPS * 4; i++)
            pin(pairs[i / 4 / STEPS][i / 4 % STEPS][i % 4]);
    }

    // Brings this thread's rows of the tile that starts at `top` nearer, a line at a time.
    static __device__ __forceinline__ void prefetch(const Input *x, unsigned rows, unsigned top)
    {
#pragma unroll
        for (int r = 0; r < Fragment::ROWS; r++) {
            const Input *row = x + (size_t)min(top + Fragment::offset(r), rows - 1) * D;
            for (int column = threadIdx.x % 4 * 64; column < D; column += 4 * 64)
                prefetch_to_l2(row + column);
        }
    }
@if pack.norms then

    template <class AddSquare> __device__ __forceinline__ float squared_norm(int r, AddSquare add_square) const
    {
        float sum = 0;
#pragma unroll
        for (int i = 0; i < 2 * STEPS; i++) {
            unsigned pair = pairs[r / 2][i / 2][i % 2 * 2 + r % 2];
            float low = widen(Input{(unsigned short)pair}), high = widen(Input{(unsigned short)(pair >> 16)});
            sum += add_square(add_square(0, low), high);
        }
        sum += __shfl_xor_sync(~0u, sum, 1);
        return sum + __shfl_xor_sync(~0u, sum, 2);
    }
@end
};


@include "ptx/matrices.cuh"
@include "ptx/prefetch_range.cuh"
// A consumer's rows of x, held in registers while many tiles of y stream past. They come straight
// from the caller's matrix, however it is aligned, so x is never packed.
//
// In wgmma's layout a load would touch eight rows, and L1 takes a cycle for each line. So a warp reads
// along its rows instead, and puts them in order through a little shared memory, 64 terms at a time.
struct Resident {
    static constexpr int STEPS = (D + 15) / 16, WARP_BYTES = 16 * 128, BYTES = 4 * WARP_BYTES;
    static constexpr int WIDTH = LOAD_WIDTH > 1 ? LOAD_WIDTH : 2, LANES = 64 / WIDTH; // lanes to a row
    static constexpr int BOXES = (D + 63) / 64, LOADS = 16 * LANES / 32;            // a lane's loads in a box
    using Words = Vector<unsigned, WIDTH / 2>;

    unsigned pairs[BANDS][STEPS][4]; // as wgmma wants them: two rows, by two pairs of columns

    // Zeros follow the end of a row.
    static __device__ __forceinline__ Words load_words(const Input *row, int first)
    {
@if load_width > 1 then
        return first < D ? *reinterpret_cast<const Words *>(row + first) : Words{};
@else
        return {(first < D ? row[first].bits : 0u) | (first + 1 < D ? (unsigned)row[first + 1].bits << 16 : 0u)};
@end
    }

    // `top` is the warp's first row. Rows past the end repeat the last one.
    __device__ __forceinline__ void load(const Input *x, unsigned rows, unsigned top, unsigned char *scratch)
    {
        unsigned lane = threadIdx.x % 32, first = lane % LANES * WIDTH;
        auto line = [&](int i) { return i * (32 / LANES) + lane / LANES; };
#pragma unroll
        for (int band = 0; band < BANDS; band++) {
            Words words[BOXES][LOADS];
#pragma unroll
            for (int i = 0; i < BOXES * LOADS; i++)
                words[i / LOADS][i % LOADS] = load_words(x + (size_t)min(top + band * 64 + line(i % LOADS), rows - 1) * D, i / LOADS * 64 + first);
#pragma unroll
            for (int box = 0; box < BOXES; box++) {
                __syncwarp();
#pragma unroll
                for (int i = 0; i < LOADS; i++)
                    *reinterpret_cast<Words *>(scratch + swizzled(line(i), first * 2)) = words[box][i];
                __syncwarp();
#pragma unroll
                for (int step = box * 4; step < min(box * 4 + 4, STEPS); step++)
                    load_matrices<false>(pairs[band][step], scratch + swizzled(lane % 16, step % 4 * 32 + lane / 16 * 16));
            }
        }
#pragma unroll
        for (int i = 0; i < BANDS * STEPS * 4; i++)
            pin(pairs[i / 4 / STEPS][i / 4 % STEPS][i % 4]);
    }

    // For one thread: brings the rows of the tile that starts at `top` nearer.
    static __device__ __forceinline__ void prefetch(const Input *x, unsigned rows, unsigned top)
    {
        size_t start = ((size_t)(x + (size_t)top * D) + 15) / 16 * 16, end = (size_t)(x + (size_t)min(top + TILE_M, rows) * D) / 16 * 16;
        if (start < end)
            prefetch_range(reinterpret_cast<const void *>(start), end - start);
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


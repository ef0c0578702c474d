@include "ptx/launch.cuh"
// One pass over the operands, ${pack.lanes} lanes to a row, ahead of the product.
@if pack.copies then
// It copies them to a pitch that wide loads can use, padded with zeros.
@end
@if pack.norms then
// It takes each row's squared norm, and pads the norms to whole tiles.
@end
constexpr int PACK_THREADS = 256, PACK_LANES = ${pack.lanes}, PACK_BATCH = ${pack.batch}, PITCH = ${pack.pitch};

__device__ __forceinline__ void pack_row(const Input *matrix, unsigned rows, unsigned row, Input *packed, Real *norms)
{
    constexpr int STRIDE = PACK_LANES * LOAD_WIDTH;
    const Input *source = matrix + (size_t)row * D;
    int lane = threadIdx.x % PACK_LANES;
@if pack.norms then
    ${pack.batches > 1 and "double" or "Real"} norm = 0;
@end
    for (int first = lane * LOAD_WIDTH; first < ${pack.batches} * PACK_BATCH * STRIDE; first += PACK_BATCH * STRIDE) {
        Vector<Input, LOAD_WIDTH> parts[PACK_BATCH] = {}; // all in flight before the first is used
#pragma unroll
        for (int i = 0; i < PACK_BATCH; i++)
            if (row < rows && first + i * STRIDE < D)
                parts[i] = load_vector<LOAD_WIDTH>(source + first + i * STRIDE);
#pragma unroll
        for (int i = 0; i < PACK_BATCH; i++) {
@if pack.copies then
            if (row < rows && first + i * STRIDE < PITCH)
                store_vector(packed + (size_t)row * PITCH + first + i * STRIDE, parts[i]);
@end
@if pack.norms then
            Real sum = 0;
#pragma unroll
            for (Input element : parts[i].at)
                sum += widen(element) * widen(element);
            norm += sum;
@end
        }
    }
@if pack.norms then
    for (int distance = PACK_LANES / 2; distance; distance /= 2)
        norm += __shfl_xor_sync(~0u, norm, distance);
    if (lane == 0)
        norms[row] = row < rows ? usable_norm((Real)norm) : PADDING_NORM;
@end
}

// The first `x_blocks` blocks take x, and the rest y. Together they also zero `words` of `flags`.
extern "C" __global__ void __launch_bounds__(PACK_THREADS)
pack(const Input *x, unsigned x_rows, Input *x_packed, Real *x_norms,
     const Input *y, unsigned y_rows, Input *y_packed, Real *y_norms,
     unsigned x_blocks, uint4 *flags, long long words)
{
    let_next_kernel_start();
    bool first = blockIdx.x < x_blocks;
    unsigned row = (blockIdx.x - (first ? 0 : x_blocks)) * (PACK_THREADS / PACK_LANES) + threadIdx.x / PACK_LANES;
    pack_row(first ? x : y, first ? x_rows : y_rows, row, first ? x_packed : y_packed, first ? x_norms : y_norms);
    for (long long i = (long long)blockIdx.x * PACK_THREADS + threadIdx.x; i < words; i += (long long)gridDim.x * PACK_THREADS)
        flags[i] = uint4{};
}


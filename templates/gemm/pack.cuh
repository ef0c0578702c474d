@include "common/lanes.cuh"
@include "ptx/launch.cuh"
// One pass over the operands, ${pack.lanes} lanes to a row, ahead of the product.
@if emulated then
@  include "gemm/split.cuh"
// It reads each row twice: for its range, and to split it.
@elseif pack.copies then
// It copies them to a pitch that wide loads can use, padded with zeros.
@end
@if pack.norms then
// It takes each row's squared norm, and pads the norms to whole tiles.
@end
@if pack.centres then
// Most calls have no centre, so it does all that while `find_centre` still runs. If there is one after
// all, it goes over the row again, less the centre${pack.may_copy and ", and only then writes a copy" or ""}.
@end
constexpr int PACK_THREADS = 256, PACK_LANES = ${pack.lanes}, PACK_BATCH = ${pack.batch}, PITCH = ${pack.pitch};

// One operand, and where its copy and what is known of its rows go.
struct Packing {
    const Input *matrix;
    unsigned rows;
    ${emulated and "Half" or "Input"} *packed;
    Real *norms, *scales;
@if adds_vectors then
    Addend *addends;
@end
};

// Calls `use` with each of this lane's vectors of a row, and its first column.
template <int BATCH, class Use> __device__ __forceinline__ void sweep_row(const Packing &from, unsigned row, Use use)
{
    constexpr int STRIDE = PACK_LANES * LOAD_WIDTH, BATCHES = (PITCH + BATCH * STRIDE - 1) / (BATCH * STRIDE);
    if (row >= from.rows)
        return;
    const Input *source = from.matrix + (size_t)row * D;
    for (int batch = 0; batch < BATCHES; batch++) {
        int first = batch * BATCH * STRIDE + threadIdx.x % PACK_LANES * LOAD_WIDTH;
        // They are all in flight before the first is used. One that had a branch of its own would not be,
        // so those past the end of the row repeat its last.
        Vector<Input, LOAD_WIDTH> vectors[BATCH];
#pragma unroll
        for (int i = 0; i < BATCH; i++)
            vectors[i] = load_vector<LOAD_WIDTH>(source + min(first + i * STRIDE, D - LOAD_WIDTH));
#pragma unroll
        for (int i = 0; i < BATCH; i++)
            if (first + i * STRIDE < PITCH)
                use(first + i * STRIDE < D ? vectors[i] : Vector<Input, LOAD_WIDTH>{}, first + i * STRIDE);
    }
}

// Packs change(vector, column, lost) in place of each vector. If that may round, it adds to `lost`.
template <bool CHANGES, class Change> __device__ __forceinline__ void pack_row(const Packing &job, unsigned row, Change change)
{
    constexpr int BATCH = CHANGES ? (PACK_BATCH + 1) / 2 : PACK_BATCH; // or its registers would cost every call occupancy
    Real lost = 0;
@if pack.norms then
    ${pack.batches > 1 and "double" or "Real"} norm = 0;
@end
@if emulated then
    Range range{};
@end
    sweep_row<BATCH>(job, row, [&](Vector<Input, LOAD_WIDTH> vector, int column) {
        vector = change(vector, column, lost);
@if emulated then
#pragma unroll
        for (Input element : vector.at)
            range.cover(element);
@else
        if constexpr (${pack.copies} || CHANGES)
            store_vector(job.packed + (size_t)row * PITCH + column, vector);
@end
@if pack.norms then
        Real sum = 0;
#pragma unroll
        for (Input element : vector.at)
            sum = add_square(sum, widen(element));
        norm += sum;
@end
    });
@if pack.norms then
    norm = sum_over_lanes<PACK_LANES>(norm);
@  if pack.centres then
    if constexpr (CHANGES) {
        lost = sum_over_lanes<PACK_LANES>(lost);
        norm = centred_norm((Real)norm, lost);
    }
@  end
    if (threadIdx.x % PACK_LANES == 0)
        job.norms[row] = row < job.rows ? usable_norm((Real)norm) : padding_norm();
@  if adds_vectors then
    if (threadIdx.x % PACK_LANES == 0)
        job.addends[row] = AddendParts(job.norms[row]).of_column();
@  end
@end
@if emulated then
    float scale = range.of_lanes<PACK_LANES>().scale(D);
    if (threadIdx.x % PACK_LANES == 0 && row < job.rows) {
        job.scales[row] = scale;
@  if pack.norms then
        if (scale == 0)
            job.norms[row] = NOT_A_NUMBER;
@  end
    }
    sweep_row<BATCH>(job, row, [&](Vector<Input, LOAD_WIDTH> vector, int column) {
        store_split(job.packed + (size_t)row * (PITCH * PARTS), column, change(vector, column, lost), [&](int) { return scale; });
    });
@end
}

// The first `x_blocks` blocks take x, and the rest y. Together they also zero `words` of `flags`.
extern "C" __global__ void __launch_bounds__(PACK_THREADS${pack.centres and ", 4" or ""})
@local packed = emulated and "Half" or "Input"
pack(const Input *x, unsigned x_rows, ${packed} *x_packed, Real *x_norms, Real *x_scales,
     const Input *y, unsigned y_rows, ${packed} *y_packed, Real *y_norms, Real *y_scales,
     ${adds_vectors and "Addend *addends, " or ""}${pack.centres and "const Centre *centre, " or ""}unsigned x_blocks, uint4 *flags, long long words)
{
    let_next_kernel_start();
    bool first = blockIdx.x < x_blocks;
    unsigned row = (blockIdx.x - (first ? 0 : x_blocks)) * (PACK_THREADS / PACK_LANES) + threadIdx.x / PACK_LANES;
    Packing job = first ? Packing{x, x_rows, x_packed, x_norms, x_scales} : Packing{y, y_rows, y_packed, y_norms, y_scales${adds_vectors and ", addends" or ""}};
    pack_row<false>(job, row, [](Vector<Input, LOAD_WIDTH> vector, int, Real &) { return vector; });
    for (long long i = (long long)blockIdx.x * PACK_THREADS + threadIdx.x; i < words; i += (long long)gridDim.x * PACK_THREADS)
        flags[i] = uint4{};
@if pack.centres then
    wait_for_last_kernel();
    if (centre->used)
        pack_row<true>(job, row, [&](Vector<Input, LOAD_WIDTH> vector, int column, Real &lost) { return centred_vector(vector, centre, column, lost); });
@end
}


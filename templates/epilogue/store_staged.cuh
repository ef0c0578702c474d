@include "ptx/tma_store.cuh"
// Writes a warpgroup's fragments through shared memory, in boxes of 64 x 64 that the accelerator
// carries off while the warpgroup goes on. It needs rows aligned to 16 bytes; for any others, the
// threads copy the boxes out themselves.
struct Store {
    static constexpr int BUFFERS = ${buffers}, BUFFER_BYTES = 64 * 128, BYTES = BUFFERS * BUFFER_BYTES;

    Output *out;
    long long pitch;
    Extent result;
    const TensorMap &map;
    bool mapped;
    unsigned char *buffers;
    int warpgroup;
    int next = 0;

    __device__ __forceinline__ bool leads() const { return elected_in(4 * warpgroup); }
    static __device__ unsigned swizzled(unsigned row, unsigned piece) { return row * 128 + (piece ^ row % 8) * 16; }

    // Where this lane's row of the four matrices for columns 16 j to 16 j + 15 goes.
    static __device__ __forceinline__ unsigned slot(int j)
    {
        unsigned warp = threadIdx.x % 128 / 32, lane = threadIdx.x % 32;
@if swapped then
        return j * 16 * 128 + swizzled(lane / 16 * 8 + lane % 8, warp * 2 + lane / 8 % 2);
@else
        return swizzled(warp * 16 + lane % 16, lane / 16) ^ j * 32;
@end
    }

    __device__ __forceinline__ void copy_out(const unsigned char *buffer, Place box)
    {
        Extent size = ${swapped and "{result.columns, result.rows}" or "result"};
        unsigned column = threadIdx.x % 64;
        if (box.column + column < size.columns)
#pragma unroll 4
            for (unsigned row = threadIdx.x % 128 / 64; row < 64 && box.row + row < size.rows; row += 2)
                out[(box.row + row) * pitch + box.column + column] =
                    reinterpret_cast<const Output *>(buffer + swizzled(row, column / 8))[column % 8];
    }

    template <class Value> __device__ __forceinline__ void write(const Fragment &at, Value value)
    {
#pragma unroll
        for (int r = 0; r < Fragment::ROWS; r += 2)
#pragma unroll
            for (int first = 0; first < Fragment::COLUMNS; first += 16) {
                unsigned char *buffer = buffers + next * BUFFER_BYTES;
                next = next + 1 == BUFFERS ? 0 : next + 1;
#pragma unroll
                for (int j = 0; j < 4; j++) {
                    unsigned pairs[4];
#pragma unroll
                    for (int i = 0; i < 4; i++) {
                        int c = first + j * 4 + i / 2 * 2;
                        pairs[i] = narrow_pair(value(r + i % 2, c), value(r + i % 2, c + 1));
                    }
                    store_matrices(shared_address(buffer) + slot(j), pairs);
                }
                tma_fence();
                if (leads()) // so that one barrier says both that this buffer is full and that the next is free
                    tma_store_wait<BUFFERS - 2>();
                named_sync(4 + warpgroup, 128); // the first four names are taken
                unsigned row = at.row(r) / 64 * 64, column = at.column(first) / 64 * 64;
                Place box = ${swapped and "{column, row}" or "{row, column}"};
                if (!LIKELY(mapped))
                    copy_out(buffer, box);
                else if (leads())
                    tma_store(map, box.column, box.row, shared_address(buffer));
            }
    }

    __device__ __forceinline__ void drain()
    {
        if (leads())
            tma_store_wait<0>();
    }
};


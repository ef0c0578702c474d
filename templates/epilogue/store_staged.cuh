@include "ptx/tma_store.cuh"
// Writes a warpgroup's fragments through shared memory, in boxes of 64 x 64 that the accelerator
// carries off while the warpgroup goes on. It needs rows aligned to 16 bytes; for any others, the
// threads copy the boxes out themselves.
struct Store {
    static constexpr int BUFFERS = ${buffers}, BUFFER_BYTES = 64 * 128, BYTES = BUFFERS * BUFFER_BYTES;
    static constexpr int BOXES = BANDS * TILE_N / 64, BATCH = BOXES % 2 ? 1 : BUFFERS / 2; // boxes to a barrier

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

    // Box `box` of a fragment holds rows r and r + 1 of each thread, from column c on.
    static __device__ int first_row(int box) { return box / (TILE_N / 64) * 2; }
    static __device__ int first_column(int box) { return box % (TILE_N / 64) * 16; }

    template <class Value> __device__ __forceinline__ void stage(unsigned char *buffer, int box, Value &value)
    {
#pragma unroll
        for (int j = 0; j < 4; j++) {
            unsigned pairs[4];
#pragma unroll
            for (int i = 0; i < 4; i++) {
                int r = first_row(box) + i % 2, c = first_column(box) + j * 4 + i / 2 * 2;
                pairs[i] = narrow_pair(value(r, c), value(r, c + 1));
            }
            store_matrices(shared_address(buffer) + slot(j), pairs);
        }
    }

    static __device__ __forceinline__ Place corner(const Fragment &at, int box)
    {
        unsigned row = at.row(first_row(box)) / 64 * 64, column = at.column(first_column(box)) / 64 * 64;
        return ${swapped and "{column, row}" or "{row, column}"};
    }

    template <class Value> __device__ __forceinline__ void write(const Fragment &at, Value value)
    {
#pragma unroll
        for (int first = 0; first < BOXES; first += BATCH) {
            unsigned char *batch = buffers + next * BUFFER_BYTES;
            next = next + BATCH == BUFFERS ? 0 : next + BATCH;
#pragma unroll
            for (int i = 0; i < BATCH; i++)
                stage(batch + i * BUFFER_BYTES, first + i, value);
            tma_fence();
            if (leads()) // so that one barrier says both that these buffers are full and that the next are free
                tma_store_wait<BUFFERS - 2 * BATCH>();
            named_sync(4 + warpgroup, 128); // the first four names are taken
            if (!LIKELY(mapped)) {
#pragma unroll 1
                for (int i = 0; i < BATCH; i++)
                    copy_out(batch + i * BUFFER_BYTES, corner(at, first + i));
            } else if (leads()) {
#pragma unroll
                for (int i = 0; i < BATCH; i++)
                    tma_store(map, corner(at, first + i).column, corner(at, first + i).row, shared_address(batch) + i * BUFFER_BYTES);
            }
        }
    }

    __device__ __forceinline__ void drain()
    {
        if (leads())
            tma_store_wait<0>();
    }
};


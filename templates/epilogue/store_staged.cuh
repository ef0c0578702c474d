@include "ptx/tma_store.cuh"
@local halves = problem.output.size == 2
// A consumer writes its fragments to shared memory, in boxes of 64 lines of 128 bytes, and goes on. A
// courier warp carries them off. The two fill and empty the halves of the buffers in turn, and meet
// at two barriers: one says that a half is free, and the other that it is full.
struct Staging {
    static constexpr int BUFFERS = ${buffers}, BUFFER_BYTES = 64 * 128, BYTES = BUFFERS * BUFFER_BYTES;
    static constexpr int BOX_N = 128 / sizeof(Output), ACROSS = TILE_N / BOX_N, BOXES = BANDS * ACROSS;
    static constexpr int BATCH = BOXES % 2 ? 1 : BUFFERS / 2; // boxes to a meeting
    static constexpr int MEETERS = 128 + 32;

    unsigned char *buffers;
    int consumer;
    int half = 0;

    __device__ int free() const { return 4 + 2 * consumer; } // the first four names are taken
    __device__ int full() const { return free() + 1; }
    __device__ unsigned char *buffer(int i) const { return buffers + (half * BATCH + i) * BUFFER_BYTES; }
};

struct Store : Staging {
@if halves then
    using Staged = unsigned[4][4]; // a thread's part of a box: four times four matrices
@  if epilogue.needs_norms then
    unsigned least[Fragment::ROWS]; // of each row's results, in pairs, which halves the comparisons
@  end

    template <class Value> __device__ __forceinline__ void gather(Staged &to, int box, Value &value)
    {
#pragma unroll
        for (int i = 0; i < 16; i++) {
            int r = box / ACROSS * 2 + i % 2, c = box % ACROSS * 16 + i / 2 * 2;
            to[i / 4][i % 4] = narrow_pair(value(r, c), value(r, c + 1));
@  if epilogue.needs_norms then
            least[r] = least_of_pairs(least[r], to[i / 4][i % 4]);
@  end
        }
    }

    static __device__ __forceinline__ void scatter(unsigned char *buffer, const Staged &from)
    {
        unsigned warp = threadIdx.x % 128 / 32, lane = threadIdx.x % 32;
#pragma unroll
        for (int j = 0; j < 4; j++)
@  if swapped then
            store_matrices(shared_address(buffer) + j * 16 * 128 + swizzled(lane / 16 * 8 + lane % 8, warp * 32 + lane / 8 % 2 * 16), from[j]);
@  else
            store_matrices(shared_address(buffer) + (swizzled(warp * 16 + lane % 16, lane / 16 * 16) ^ j * 32), from[j]);
@  end
    }
@else
    using Staged = Vector<Output, 2>[4][2]; // a thread's part of a box: four runs in two rows

    template <class Value> static __device__ __forceinline__ void gather(Staged &to, int box, Value &value)
    {
#pragma unroll
        for (int i = 0; i < 8; i++) {
            int r = box / ACROSS * 2 + i % 2, c = box % ACROSS * 8 + i / 2 * 2;
            to[i / 2][i % 2] = {value(r, c), value(r, c + 1)};
        }
    }

    static __device__ __forceinline__ void scatter(unsigned char *buffer, const Staged &from)
    {
        unsigned first = swizzled(threadIdx.x % 128 / 32 * 16 + threadIdx.x % 32 / 4, threadIdx.x % 4 * 8);
#pragma unroll
        for (int i = 0; i < 8; i++)
            store_vector(reinterpret_cast<Output *>(buffer + (first ^ i / 2 * 32) + i % 2 * 8 * 128), from[i / 2][i % 2]);
    }
@end

    template <class Value> __device__ __forceinline__ void write(const Fragment &, Value value)
    {
#pragma unroll
        for (int first = 0; first < BOXES; first += BATCH, half ^= 1) {
            Staged staged[BATCH];
#pragma unroll
            for (int i = 0; i < BATCH; i++)
                gather(staged[i], first + i, value);
            named_sync(free(), MEETERS);
#pragma unroll
            for (int i = 0; i < BATCH; i++)
                scatter(buffer(i), staged[i]);
            tma_fence();
@if not halves then
            // The arrival orders these stores, but racecheck believes that only of a barrier that waits.
            named_sync(10 + consumer, 128); // a name after all of Staging's
@end
            named_arrive(full(), MEETERS);
        }
    }
};


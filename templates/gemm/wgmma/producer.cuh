@include "ptx/prefetch.cuh"
// The producer: one thread that fills the pipeline by TMA, for each of its block's jobs in turn.

// A small product is over so soon that waiting for memory is much of it. So the whole grid asks for
// a small operand at once, while the blocks are still setting up.
template <bool MN_MAJOR> __device__ __forceinline__ void prefetch_if_small(Operand matrix, int d)
{
    constexpr long long SMALL = 4 << 20;
    long long bytes = (MN_MAJOR ? (d - 1) * matrix.pitch + matrix.rows : (matrix.rows - 1) * matrix.pitch + d) * sizeof(Element);
    if (bytes <= SMALL)
        for (unsigned at = (blockIdx.x * THREADS + threadIdx.x) * 64; at < bytes; at += gridDim.x * THREADS * 64)
            prefetch_to_l2(reinterpret_cast<const char *>(matrix.data) + at);
}

// The operands' tensor maps.
struct Maps {
    const TensorMap *x, *y;
@if pack.may_copy then
    const TensorMap *x_copy, *y_copy;
    const int *copied; // by the kernel before this one, which decides that on the device
@end

    // For when that kernel has ended.
    __device__ __forceinline__ void choose()
    {
@if pack.may_copy then
        if (*copied)
            x = x_copy, y = y_copy;
@end
    }
};

// Loads BOX_D terms of HEIGHT rows. Each of BLOCKS blocks loads its piece, and multicasts it to all of them.
template <int HEIGHT, bool MN_MAJOR, int BLOCKS>
__device__ __forceinline__ void load_box(unsigned to, const TensorMap &map, unsigned top, unsigned p, int part, unsigned barrier)
{
    constexpr int LINES = (MN_MAJOR ? BOX_D : HEIGHT) / BLOCKS;
    unsigned line = blockIdx.x % BLOCKS * LINES;
#pragma unroll
    for (int i = 0; i < (MN_MAJOR ? HEIGHT : 1); i += 64) {
        unsigned column = (MN_MAJOR ? top + i : p) * PARTS + part * 64;
        tma_load<BLOCKS>(to + (i + line) * 128, map, column, (MN_MAJOR ? p : top) + line, barrier);
    }
}

__device__ __forceinline__ void load_tile(Pipeline &pipeline, Coord tile, KRange k_tiles, const TensorMap &x_map,
                                          const TensorMap &y_map, const Addend *addends)
{
    constexpr int ADDEND_BYTES = TILE_N * sizeof(Addend);
#pragma unroll 1
    for (int k_tile = k_tiles.first; k_tile < k_tiles.first + k_tiles.count; k_tile++, pipeline.advance()) {
        barrier_wait(pipeline.empty(), pipeline.parity ^ 1);
        bool with_addends = ADDS_VECTORS && k_tile == k_tiles.count - 1;
        barrier_expect(pipeline.full(), STAGE_BYTES + with_addends * ADDEND_BYTES);
        if (with_addends)
            copy_range(pipeline.addends(), (size_t)(addends + tile.column), ADDEND_BYTES, pipeline.full());
#pragma unroll
        for (int box = 0; box < STAGE_BYTES / BOX_BYTES; box++) {
            unsigned to = pipeline.stage() + box * BOX_BYTES, p = k_tile * TILE_D + box / PARTS * BOX_D;
            if constexpr (!RESIDENT)
                load_box<TILE_M, X_MN_MAJOR, 1>(to, x_map, tile.row, p, box % PARTS, pipeline.full());
            load_box<TILE_N, Y_MN_MAJOR, CLUSTER>(to + X_BOX_BYTES, y_map, tile.column, p, box % PARTS, pipeline.full());
        }
    }
}

__device__ __forceinline__ void produce(Pipeline pipeline, const TileScheduler &jobs, Maps maps, const Element *x, const Addend *addends)
{
    constexpr bool X_IS_READY = RESIDENT && ${x_is_input}; // it is the caller's own, so it can load while the last kernel runs
    auto await_operands = [&] {
        wait_for_last_kernel();
        // A kernel that starts early keeps this one's split of L1 and shared memory, and so has almost no L1.
        if constexpr (${not precedes_gather})
            let_next_kernel_start();
        maps.choose();
    };
    if constexpr (!X_IS_READY)
        await_operands();
    for (unsigned job = jobs.first(); jobs.has(job); job = jobs.after(job)) {
        KRange k_tiles = jobs.k_tiles(job);
        TileScheduler::Strip strip = jobs.strip(job);
@if resident ~= "none" then
        Resident::fetch(pipeline, *maps.x, {x, jobs.result.rows}, strip.start.row);
@end
        if constexpr (X_IS_READY)
            await_operands();
        for (unsigned number = 0; number < strip.tiles; number++) {
            load_tile(pipeline, strip.tile(number), k_tiles, *maps.x, *maps.y, addends);
@if resident ~= "none" then
            if (number == strip.tiles - min(strip.tiles, 4u) && jobs.has(jobs.after(job)))
                Resident::prefetch({x, jobs.result.rows}, jobs.strip(jobs.after(job)).start.row);
@end
        }
    }
@if cluster > 1 then
    // The cluster's last barrier can overtake an arrival that is on its way here, and one that finds its block
    // gone is a fault. So wait until every stage has been released.
#pragma unroll 1
    for (int stage = 0; stage < STAGES; stage++, pipeline.advance())
        barrier_wait(pipeline.empty(), pipeline.parity ^ 1);
@end
}

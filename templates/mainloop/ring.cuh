// Slabs pass from the producer to the consumers through a ring of stages in shared memory. A stage
// has two barriers: `full` counts the bytes that arrive, and `empty` the warps that are done.
constexpr int BOX_D = 64; // a box's rows are 128 bytes, the width of the swizzle
constexpr int X_BOX_BYTES = ${resident == "none" and "TILE_M * 128" or 0}, BOX_BYTES = X_BOX_BYTES + TILE_N * 128;
constexpr int STAGE_BYTES = TILE_D / BOX_D * ${parts > 1 and "2 * " or ""}BOX_BYTES;${parts > 1 and " // high parts, then low" or ""}

struct Ring {
    unsigned stages, barriers; // addresses
    unsigned described = describe(stages);
    unsigned index = 0, parity = 0;

    __device__ unsigned stage() const { return stages + index * STAGE_BYTES; }
    __device__ unsigned operand(unsigned offset) const { return described + index * (STAGE_BYTES / 16) + offset / 16; }
    __device__ unsigned full() const { return barriers + index * 16; }
    __device__ unsigned empty() const { return full() + 8; }

    __device__ __forceinline__ void advance()
    {
        if (++index == STAGES)
            index = 0, parity ^= 1;
    }
@if schedule == "alternate" then

    __device__ __forceinline__ void skip(unsigned slabs)
    {
        parity ^= (index + slabs) / STAGES % 2;
        index = (index + slabs) % STAGES;
    }
@end
};

// Loads BOX_D terms of HEIGHT rows. Each of BLOCKS blocks loads its piece, for all of them.
template <int HEIGHT, bool ACROSS, int BLOCKS>
__device__ __forceinline__ void load_box(unsigned to, const TensorMap &map, unsigned top, unsigned p, int part, unsigned barrier)
{
    constexpr int LINES = (ACROSS ? BOX_D : HEIGHT) / BLOCKS;
    unsigned line = blockIdx.x % BLOCKS * LINES;
#pragma unroll
    for (int i = 0; i < (ACROSS ? HEIGHT : 1); i += 64) {
        unsigned column = (ACROSS ? top + i : p) * ${parts} + part * 64;
        tma_load<BLOCKS>(to + (i + line) * 128, map, column, (ACROSS ? p : top) + line, barrier);
    }
}

@local held = resident ~= "none"
__device__ __forceinline__ void produce(Ring ring, const Jobs &jobs, ${held and "const Element *x" or "const TensorMap &x_map"}, const TensorMap &y_map)
{
    for (unsigned job = jobs.first(); jobs.has(job); job = jobs.after(job)) {
        Span slabs = jobs.slabs(job);
        Jobs::Run run = jobs.run(job);
        for (unsigned number = 0; number < run.tiles; number++) {
            Place tile = run.tile(number);
#pragma unroll 1
            for (int slab = slabs.first; slab < slabs.first + slabs.count; slab++, ring.advance()) {
                barrier_wait(ring.empty(), ring.parity ^ 1);
                barrier_expect(ring.full(), STAGE_BYTES);
#pragma unroll
                for (int box = 0; box < STAGE_BYTES / BOX_BYTES; box++) {
                    unsigned to = ring.stage() + box * BOX_BYTES, p = slab * TILE_D + box / ${parts} * BOX_D;
@if not held then
                    load_box<TILE_M, X_ACROSS, 1>(to, x_map, tile.row, p, box % ${parts}, ring.full());
@end
                    load_box<TILE_N, Y_ACROSS, CLUSTER>(to + X_BOX_BYTES, y_map, tile.column, p, box % ${parts}, ring.full());
                }
            }
@if held then
            if (number == run.tiles - min(run.tiles, 4u) && jobs.has(jobs.after(job)))
                Resident::prefetch(x, jobs.result.rows, jobs.run(jobs.after(job)).start.row);
@end
        }
    }
}


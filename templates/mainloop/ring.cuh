// Slabs pass from the producer to the consumers through a ring of stages in shared memory. A stage
// has two barriers: `full` counts the bytes that arrive, and `empty` the warps that are done.
constexpr int BOX_D = 64; // a box's rows are 128 bytes, the width of the swizzle
constexpr int X_BOX_BYTES = ${resident == "none" and "TILE_M * 128" or 0}, BOX_BYTES = X_BOX_BYTES + TILE_N * 128;
constexpr int STAGE_BYTES = TILE_D / BOX_D * BOX_BYTES;

struct Ring {
    unsigned stages, barriers; // addresses
    unsigned index = 0, parity = 0;

    __device__ unsigned stage() const { return stages + index * STAGE_BYTES; }
    __device__ unsigned full() const { return barriers + index * 16; }
    __device__ unsigned empty() const { return full() + 8; }

    template <int COUNT = 1> __device__ __forceinline__ void advance()
    {
        index += COUNT % STAGES;
        parity ^= COUNT / STAGES % 2;
        if (index >= STAGES)
            index -= STAGES, parity ^= 1;
    }
};

// A cluster's share of the work. A job is one row of tiles, or every `runs`-th tile of it; the
// cluster's blocks take adjacent rows, and so need the same tiles of y.
struct Jobs {
    Extent grid; // rows of clusters by runs
    Extent result;
@if epilogue.reduces then
    unsigned span = 1; // adjacent tiles that stay together, and count as one above: a power of two
@else
    static constexpr unsigned span = 1;
@end

    __device__ Jobs(Extent result, unsigned runs)
        : grid{(result.rows + CLUSTER * TILE_M - 1) / (CLUSTER * TILE_M), runs}, result(result)
    {
    }

    __device__ unsigned first() const { return blockIdx.x / CLUSTER; }
    __device__ unsigned after(unsigned job) const { return job + gridDim.x / CLUSTER; }
    __device__ bool has(unsigned job) const { return job < grid.rows * grid.columns; }

    __device__ unsigned column_after(unsigned column) const
    {
        bool ends_span = ((column / TILE_N + 1) & (span - 1)) == 0;
        return column + (ends_span ? (grid.columns - 1) * span + 1 : 1) * TILE_N;
    }

    __device__ Place start(unsigned job) const
    {
        Place at = place_in_grid(job, grid);
        return {(at.row * CLUSTER + blockIdx.x % CLUSTER) * TILE_M, at.column * span * TILE_N};
    }
};

// Each block of a cluster loads its part of y's box, for all of them.
__device__ __forceinline__ void produce(Ring ring, const Jobs &jobs, const TensorMap &x_map, const TensorMap &y_map)
{
    unsigned part = blockIdx.x % CLUSTER * (TILE_N / CLUSTER);
    for (unsigned job = jobs.first(); jobs.has(job); job = jobs.after(job))
        for (Place tile = jobs.start(job); tile.column < jobs.result.columns; tile.column = jobs.column_after(tile.column))
#pragma unroll 1
            for (int slab = 0; slab < SLABS; slab++, ring.advance()) {
                barrier_wait(ring.empty(), ring.parity ^ 1);
                barrier_expect(ring.full(), STAGE_BYTES);
#pragma unroll
                for (int box = 0; box < TILE_D / BOX_D; box++) {
                    unsigned to = ring.stage() + box * BOX_BYTES, p = slab * TILE_D + box * BOX_D;
@if resident == "none" then
                    tma_load<1>(to, x_map, p, tile.row, ring.full());
@end
                    tma_load<CLUSTER>(to + X_BOX_BYTES + part * 128, y_map, p, tile.column + part, ring.full());
                }
            }
}


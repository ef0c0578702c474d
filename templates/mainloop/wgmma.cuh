@include "common/types.cuh"
@include "ptx/launch.cuh"
@include "ptx/barrier.cuh"
@include "ptx/tma.cuh"
@include "ptx/wgmma.cuh"
@include "mainloop/tiles.cuh"
@local held, turns, stores = resident ~= "none", schedule ~= "together", not epilogue.reduces
// The product on Hopper's tensor cores. Blocks stay on their SMs until the work is done; in each,
// one thread fetches slabs and ${consumers} warpgroup${consumers > 1 and "s multiply" or " multiplies"} them.
@if schedule == "staggered" then
// The consumers share each tile but take turns, so that one's epilogue hides behind another's product.
@elseif schedule == "alternate" then
// The consumers take whole tiles in turn, so that one's epilogue hides behind another's product.
@end
constexpr int CLUSTER = ${cluster}, CONSUMERS = ${consumers};
constexpr int SHARERS = ${sharers};                 // consumers to a tile
constexpr int BANDS = TILE_M / SHARERS / 64; // a consumer's, of 64 rows each

struct Fragment {
    static constexpr int ROWS = 2 * BANDS, COLUMNS = TILE_N / 4, ADJACENT = 2;
    Place first;
    float sums[BANDS][TILE_N / 2];

    static __device__ unsigned offset(int r) { return r / 2 * 64 + r % 2 * 8; }
    __device__ unsigned row(int r) const { return first.row + offset(r); }
    __device__ unsigned column(int c) const { return first.column + c / 2 * 8 + c % 2; }
    __device__ float &at(int r, int c) { return sums[r / 2][c / 2 * 4 + r % 2 * 2 + c % 2]; }
};

@include "mainloop/ring.cuh"
@local warms = stores and not (held or scaled or epilogue.needs_norms) -- else the kernel before has read them
@if warms then include "load/warm.cuh" end
@if held then include "load/resident.cuh" end
@include "mainloop/chains.cuh"
@if stores then include(staged and "epilogue/store_staged.cuh" or "epilogue/store_direct.cuh") end
@include(epilogue.template)
@if scaled then include "mainloop/unscale.cuh" end
@include "mainloop/consumer.cuh"
__device__ __forceinline__ void consume(Consumer &self, const Jobs &jobs, const Element *x, Epilogue &epilogue${stores and ", Store &store" or ""}${scaled and ", Scales scales" or ""})
{
    Place within{self.index % SHARERS * BANDS * 64 + threadIdx.x % 128 / 32 * 16 + threadIdx.x % 32 / 4, threadIdx.x % 4 * 2};
@if turns then
    if (self.index == CONSUMERS - 1)
        self.pass_turn();
@end
@if schedule == "alternate" then
    unsigned tiles_seen = 0;
@end
    for (unsigned job = jobs.first(); jobs.has(job); job = jobs.after(job)) {
        Place tile = jobs.start(job);
        self.sums.first.row = tile.row + within.row;
@if epilogue.reduces then
        wait_for_last_kernel();
@end
@if held then
        self.x.load(x, jobs.result.rows, self.sums);
@  if pack.norms then
#pragma unroll
        for (int r = 0; r < Fragment::ROWS; r++)
            epilogue.row_norms[r] = usable_norm(self.x.squared_norm(r, add_square));
@  end
@end
@if stores then
        wait_for_last_kernel();
@end
        for (; tile.column < jobs.result.columns; tile.column = jobs.column_after(tile.column)) {
@if schedule == "alternate" then
            if (tiles_seen++ % CONSUMERS != self.index) {
                self.ring.skip(jobs.slabs(job).count);
                continue;
            }
@elseif held then
            unsigned next = jobs.column_after(tile.column);
            bool next_to_last = next < jobs.result.columns && jobs.column_after(next) >= jobs.result.columns;
            if (next_to_last && jobs.has(jobs.after(job)))
                Resident::prefetch(x, jobs.result.rows, jobs.start(jobs.after(job)).row + within.row);
@end
            self.sums.first.column = tile.column + within.column;
@if folds then
            self.multiply_tile(jobs.slabs(job).count);
            epilogue.begin(self.sums); // no registers were free for it until now
@else
            epilogue.begin(self.sums);
            self.multiply_tile(jobs.slabs(job).count);
@end
@if scaled then
            unscale(self.sums, scales, epilogue);
@end
@if splits > 1 then
            store.share = jobs.share(job);
@end
            epilogue.finish(self.sums${stores and ", store" or ""});
        }
    }
@if staged then
    store.drain();
@end
}

extern "C" __global__ void __launch_bounds__(THREADS, 1)
product(const __grid_constant__ TensorMap x_map, const __grid_constant__ TensorMap y_map, unsigned runs,
@if staged then
        const __grid_constant__ TensorMap out_map, int out_is_mapped,
@end
@include "mainloop/parameters.cuh"
{
    // The stages, then the consumers' staging buffers, then the barriers. The swizzle is a function
    // of the address, and repeats every 1024 bytes.
    extern __shared__ __align__(1024) unsigned char shared[];
    unsigned char *staging = shared + STAGES * STAGE_BYTES;
    Ring ring{shared_address(shared), shared_address(staging${staged and " + CONSUMERS * Store::BYTES" or ""})};
@if warms then
    warm<X_ACROSS>(x, x_pitch, rows, d);
    warm<Y_ACROSS>(y, y_pitch, columns, d);
@end
    if (elected_in(1)) {
        prefetch_map(x_map);
        prefetch_map(y_map);
@if staged then
        if (out_is_mapped)
            prefetch_map(out_map);
@end
    }
    if (elected_in(0)) {
#pragma unroll
        for (int stage = 0; stage < STAGES; stage++) {
            barrier_init(ring.barriers + stage * 16, 1);
            barrier_init(ring.barriers + stage * 16 + 8, 4 * SHARERS * CLUSTER);
        }
        barrier_publish();
    }
    cluster_sync();

    Jobs jobs({rows, columns}, runs, ${any_depth and "d" or "D"}, ${splits > 1 and "shares" or 1});
@if epilogue.reduces then
    jobs.span = span;
@end
    int warpgroup = __shfl_sync(~0u, threadIdx.x / 128, 0); // tells the compiler that it is uniform
    if (warpgroup == CONSUMERS) {
@if consumers > 1 then
        give_registers();
@end
        if (elected_in(4 * CONSUMERS)) {
            wait_for_last_kernel();
            let_next_kernel_start();
            produce(ring, jobs, x_map, y_map);
        }
@if cluster > 1 then
        __syncwarp();
        cluster_sync(); // a block must outlast the arrivals that others send it
@end
    } else {
@if consumers > 1 then
        take_registers();
@end
        Consumer consumer{ring, warpgroup};
        Epilogue epilogue{{rows, columns} EPILOGUE_ARGUMENTS};
@if staged then
        Store store{out, out_pitch, {rows, columns}, out_map, out_is_mapped != 0, staging + warpgroup * Store::BYTES, warpgroup};
@elseif stores then
        Store store{out, out_pitch, {rows, columns}};
@end
        consume(consumer, jobs, x, epilogue${stores and ", store" or ""}${scaled and ", {x_scales, y_scales}" or ""});
@if cluster > 1 then
        __syncwarp();
        cluster_sync();
@end
    }
}

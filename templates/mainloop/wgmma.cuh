@include "common/types.cuh"
@include "ptx/launch.cuh"
@include "ptx/barrier.cuh"
@include "ptx/tma.cuh"
@include "ptx/wgmma.cuh"
@include "mainloop/tiles.cuh"
@local held, turns, chained = resident ~= "none", schedule ~= "together", chain < problem.d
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
@if held then include "load/resident.cuh" end
@if chained then include "mainloop/chains.cuh" end
@local stores = not epilogue.reduces
@if stores then include "epilogue/store_staged.cuh" end
@include(epilogue.template)
struct Consumer {
    Ring ring;
    int index;
    Fragment sums;
@if held then
    Resident x;
@end

    __device__ __forceinline__ void pin_sums()
    {
#pragma unroll
        for (int i = 0; i < BANDS * TILE_N / 2; i++)
            pin(sums.sums[i / (TILE_N / 2)][i % (TILE_N / 2)]);
    }

    // Starts the first STEPS products of the next stage, which holds slab `slab` of a chain.
    template <int STEPS> __device__ __forceinline__ void start_slab(int slab)
    {
        barrier_wait(ring.full(), ring.parity);
        wgmma_begin();
#pragma unroll
        for (int step = 0; step < STEPS; step++) {
            unsigned box = ring.stage() + step / 4 * BOX_BYTES + step % 4 * 32;
#pragma unroll
            for (int band = 0; band < BANDS; band++)
@if held then
                wgmma(sums.sums[band], x.pairs[band][slab * (TILE_D / 16) + step], box, slab + step);
@else
                wgmma(sums.sums[band], box + (index % SHARERS * BANDS + band) * 64 * 128, box + X_BOX_BYTES, slab + step);
@end
        }
        wgmma_commit();
    }

    // Sums TERMS products. One slab is always in flight while the one before it is given back.
    template <int TERMS, bool ENDS_TILE> __device__ __forceinline__ void multiply()
    {
        constexpr int LAST = (TERMS - 1) / TILE_D;
        unsigned last_empty = 0;
        auto move_on = [&](int slab) {
            if (slab > 0) {
                wgmma_wait<1>();
                barrier_arrive(last_empty);
            }
            last_empty = ring.empty();
            ring.advance();
        };
        pin_sums();
#pragma unroll${held and "" or " 1"}
        for (int slab = 0; slab < LAST; slab++) {
            start_slab<TILE_D / 16>(slab);
            move_on(slab);
        }
        start_slab<(TERMS - LAST * TILE_D + 15) / 16>(LAST);
@if turns then
        if (ENDS_TILE)
            pass_turn();
@end
        move_on(LAST);
        wgmma_wait<0>();
        pin_sums();
        barrier_arrive(last_empty);
    }
@if turns then

    __device__ __forceinline__ void await_turn() { named_sync(1 + index, 256); }
    __device__ __forceinline__ void pass_turn() { named_arrive(1 + (index + 1) % CONSUMERS, 256); }
@end

    __device__ __forceinline__ void multiply_tile()
    {
@if turns then
        await_turn();
@end
@if chained then
        constexpr int CHAIN = CHAIN_SLABS * TILE_D, WHOLE = (D - 1) / CHAIN;
        ChainTotals chains;
#pragma unroll 1
        for (int chain = 0; chain < WHOLE; chain++) {
            multiply<CHAIN, false>();
            chains.put_aside(sums, chain == 0);
        }
        multiply<D - WHOLE * CHAIN, true>();
        chains.add_to(sums);
@else
        multiply<D, true>();
@end
    }
};

__device__ __forceinline__ void consume(Consumer &self, const Jobs &jobs, const Input *x, Epilogue &epilogue${stores and ", StagedStore &store" or ""})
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
            epilogue.row_norms[r] = usable_norm(self.x.squared_norm(r));
@  end
@end
@if stores then
        wait_for_last_kernel();
@end
        for (; tile.column < jobs.result.columns; tile.column = jobs.column_after(tile.column)) {
@if schedule == "alternate" then
            if (tiles_seen++ % CONSUMERS != self.index) {
                self.ring.advance<SLABS>();
                continue;
            }
@elseif held then
            unsigned next = jobs.column_after(tile.column);
            bool next_to_last = next < jobs.result.columns && jobs.column_after(next) >= jobs.result.columns;
            if (next_to_last && jobs.has(jobs.after(job)))
                Resident::prefetch(x, jobs.result.rows, jobs.start(jobs.after(job)).row + within.row);
@end
            self.sums.first.column = tile.column + within.column;
            epilogue.begin(self.sums);
            self.multiply_tile();
            epilogue.finish(self.sums${stores and ", store" or ""});
        }
    }
@if stores then
    store.drain();
@end
}

extern "C" __global__ void __launch_bounds__(THREADS, 1)
product(const __grid_constant__ TensorMap x_map, const __grid_constant__ TensorMap y_map, unsigned runs,
@if stores then
        const Input *x, unsigned rows, unsigned columns,
        Output *out, const __grid_constant__ TensorMap out_map, int out_is_mapped EPILOGUE_PARAMETERS)
@else
        const Input *x, unsigned rows, unsigned columns EPILOGUE_PARAMETERS)
@end
{
    // The stages, then the consumers' staging buffers, then the barriers. The swizzle is a function
    // of the address, and repeats every 1024 bytes.
    extern __shared__ __align__(1024) unsigned char shared[];
    unsigned char *staging = shared + STAGES * STAGE_BYTES;
    Ring ring{shared_address(shared), shared_address(staging${stores and " + CONSUMERS * StagedStore::BYTES" or ""})};
    if (threadIdx.x < STAGES) {
        barrier_init(ring.barriers + threadIdx.x * 16, 1);
        barrier_init(ring.barriers + threadIdx.x * 16 + 8, 4 * SHARERS * CLUSTER);
    }
    cluster_sync();

    Jobs jobs({rows, columns}, runs);
@if epilogue.reduces then
    jobs.span = span;
@end
    int warpgroup = __shfl_sync(~0u, threadIdx.x / 128, 0); // tells the compiler that it is uniform
    if (warpgroup == CONSUMERS) {
@if consumers > 1 then
        give_registers();
@end
        if (threadIdx.x % 128 == 0) {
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
@if stores then
        StagedStore store{out, {rows, columns}, out_map, out_is_mapped != 0, staging + warpgroup * StagedStore::BYTES, 4 + warpgroup};
        consume(consumer, jobs, x, epilogue, store);
@else
        consume(consumer, jobs, x, epilogue);
@end
@if cluster > 1 then
        __syncwarp();
        cluster_sync();
@end
    }
}

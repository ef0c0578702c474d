@include "common/lanes.cuh"
@include "common/prefix_sum.cuh"
@if is_baseline then
using Score = ${asked.real.cuda};

@end
// Where a radius search keeps the pairs that it finds. A pair's place in the results is not known until every
// query has been counted, so pairs wait in a pool, in any order, each with its rank in its query's list.
//
// Slices of the corpus come in order. So a pair's rank is its query's count from earlier slices, plus the
// number of lower rows that this slice gives. Counting goes on when the pool is full.
struct Pair {
    unsigned query, rank, row;
    Score score;
};
static_assert(sizeof(Pair) == ${pair_bytes}, "the plan reserves so much for each");

@-- What a kernel takes to make a Collector. Macros would count towards a prepared corpus's layout, which kNN shares.
@collector_parameters = "double radius, long long *offsets, Pair *pool, long long pool_size, unsigned long long *claimed,\n    "
@  .. "unsigned first_query, unsigned first_row, long long own_row" .. (asked.is_filtered and ", const unsigned char *allow" or "")
@collector_arguments = collector_parameters:gsub("[^,]-([%w_]+)%f[,\0]", " %1"):sub(2)
// For one chunk of the queries and one slice of the corpus, in which both are numbered from 0.
struct Collector {
    double radius;
    long long *offsets;
    Pair *pool;
    long long pool_size;
    unsigned long long *claimed; // places in the pool, which may be more than it has
    unsigned first_query, first_row;
    long long own_row; // query i leaves out the row own_row + i
@if asked.is_filtered then
    const unsigned char *allow;
@end

    __device__ bool is_within(Score score) const { return score ${metric == "dot" and ">=" or "<="} radius; }
    __device__ bool wants(unsigned query, unsigned row) const { return row != own_row + query${asked.is_filtered and " && allow[row]" or ""}; }
    __device__ long long &count_of(unsigned query) const { return offsets[(size_t)first_query + query + 1]; }

    // The first of `count` places in the pool, or -1 if it lacks them.
    __device__ long long claim(unsigned count) const
    {
        long long first = atomicAdd(claimed, (unsigned long long)count);
        return first + count <= pool_size ? first : -1;
    }

    // As in kNN, a zero has no sign.
    __device__ void put(long long place, unsigned query, unsigned rank, unsigned row, Score score) const
    {
        pool[place] = {first_query + query, rank, first_row + row, score == 0 ? 0 : score};
    }
};

// One block turns the queries' counts, which follow offsets[0], into their running sums.
extern "C" __global__ void __launch_bounds__(1024) sum_counts(long long *offsets, unsigned m)
{
    constexpr int EACH = 8;
    __shared__ long long warp_sums[32];
    unsigned lane = threadIdx.x % 32, warp = threadIdx.x / 32, warps = blockDim.x / 32;
    long long *counts = offsets + 1, earlier = 0;
    for (unsigned top = 0; top < m; top += EACH * blockDim.x) {
        unsigned first = top + threadIdx.x * EACH;
        long long sums[EACH], own = 0;
#pragma unroll
        for (int i = 0; i < EACH; i++)
            sums[i] = own += first + i < m ? counts[first + i] : 0;
        long long through_lane = sum_through_lane(own);
        if (lane == 31)
            warp_sums[warp] = through_lane;
        __syncthreads();
        long long of_warp = lane < warps ? warp_sums[lane] : 0;
        long long before = earlier + sum_over_lanes<32>(lane < warp ? of_warp : 0) + through_lane - own;
        earlier += sum_over_lanes<32>(of_warp);
#pragma unroll
        for (int i = 0; i < EACH; i++)
            if (first + i < m)
                counts[first + i] = before + sums[i];
        __syncthreads();
    }
}

// Moves the pairs from the pool to their places, unless some did not fit.
extern "C" __global__ void __launch_bounds__(256)
place_pairs(const Pair *pool, long long pool_size, const long long *offsets, unsigned m, Score *scores, long long *indices)
{
    long long total = offsets[m];
    if (total > pool_size)
        return;
    for (long long i = blockIdx.x * 256 + threadIdx.x; i < total; i += gridDim.x * 256) {
        Pair pair = pool[i];
        long long place = offsets[pair.query] + pair.rank;
        scores[place] = pair.score, indices[place] = pair.row;
    }
}


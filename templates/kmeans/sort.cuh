@include "common/prefix_sum.cuh"
// Sorts the rows' numbers by label: a radix sort, least significant digit first. It is stable, so a cluster's
// members come in order of row, and its sum has the same bits at every call.
// A pass is three kernels. A block takes a tile of the members, and a thread looks after one digit.
constexpr int DIGITS = 1 << ${digit_bits}, WARPS = THREADS / 32, ITEMS = ${sort_items}, TILE = THREADS * ITEMS;
static_assert(DIGITS == THREADS, "a thread a digit");

struct alignas(8) Member {
    int label, row;
};

// The first pass reads the labels themselves.
__device__ __forceinline__ Member member_at(const long long *labels, const Member *from, unsigned at, int shift)
{
    return shift == 0 ? Member{int(labels[at]), int(at)} : from[at];
}

__device__ __forceinline__ int digit_of(Member member, int shift) { return member.label >> shift & (DIGITS - 1); }

// An exclusive prefix sum over the block, which starts from `total` and adds to it.
__device__ __forceinline__ int prefix_sum(int own, int &total)
{
    __shared__ int of_warp[WARPS];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32, sum = sum_through_lane(own);
    if (lane == 31)
        of_warp[warp] = sum;
    __syncthreads();
    sum += total - own;
    for (int other = 0; other < WARPS; other++) {
        sum += other < warp ? of_warp[other] : 0;
        total += of_warp[other];
    }
    __syncthreads();
    return sum;
}

// `counts` has a row for each digit, and a column for each tile.
extern "C" __global__ void __launch_bounds__(THREADS)
count_digits(const long long *labels, const Member *from, int *counts, unsigned m, int shift)
{
    __shared__ int tally[DIGITS];
    tally[threadIdx.x] = 0;
    unsigned first = blockIdx.x * TILE + threadIdx.x;
    int digits[ITEMS];
#pragma unroll
    for (int i = 0; i < ITEMS; i++)
        digits[i] = digit_of(member_at(labels, from, min(first + i * THREADS, m - 1), shift), shift);
    __syncthreads();
#pragma unroll
    for (int i = 0; i < ITEMS; i++)
        if (first + i * THREADS < m)
            atomicAdd(&tally[digits[i]], 1);
    __syncthreads();
    counts[threadIdx.x * gridDim.x + blockIdx.x] = tally[threadIdx.x];
}

// A block turns one digit's counts into those of all the earlier tiles.
extern "C" __global__ void __launch_bounds__(THREADS) scan_counts(int *counts, int *totals, int tiles)
{
    int *row = counts + blockIdx.x * tiles, total = 0;
    for (int first = 0; first < tiles; first += THREADS) {
        int tile = first + threadIdx.x, earlier = prefix_sum(tile < tiles ? row[tile] : 0, total);
        if (tile < tiles)
            row[tile] = earlier;
    }
    if (threadIdx.x == 0)
        totals[blockIdx.x] = total;
}

// A member goes after the lower digits, and after its own digit in earlier tiles, earlier warps and its own warp.
extern "C" __global__ void __launch_bounds__(THREADS)
scatter_members(const long long *labels, const Member *from, Member *to, const int *counts, const int *totals, unsigned m, int shift)
{
    __shared__ int places[WARPS][DIGITS];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    unsigned first = blockIdx.x * TILE + warp * 32 * ITEMS + lane;
    Member members[ITEMS];
#pragma unroll
    for (int i = 0; i < ITEMS; i++)
        members[i] = member_at(labels, from, min(first + i * 32, m - 1), shift);
    for (int other = 0; other < WARPS; other++)
        places[other][threadIdx.x] = 0;
    int total = 0, place = counts[threadIdx.x * gridDim.x + blockIdx.x];
    place += prefix_sum(totals[threadIdx.x], total); // whose barriers also cover the zeros

    // Copies of the last member fill the last tile. They come after all the others, and so displace none.
    int ranks[ITEMS];
#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        int digit = digit_of(members[i], shift);
        unsigned peers = __match_any_sync(~0u, digit);
        ranks[i] = places[warp][digit] + __popc(peers & ((1u << lane) - 1));
        __syncwarp();
        if (peers >> lane == 1)
            places[warp][digit] = ranks[i] + 1;
        __syncwarp();
    }
    __syncthreads();
    for (int other = 0; other < WARPS; other++) {
        int count = places[other][threadIdx.x];
        places[other][threadIdx.x] = place;
        place += count;
    }
    __syncthreads();
#pragma unroll
    for (int i = 0; i < ITEMS; i++)
        if (first + i * 32 < m)
            to[places[warp][digit_of(members[i], shift)] + ranks[i]] = members[i];
}


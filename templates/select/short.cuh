@include "common/lanes.cuh"
@include "select/rows.cuh"
// Top-k with one warp a row, for rows so short that a block would spend its time at barriers: up to
// 32 x 32 elements, and k up to 32. It is a tournament. Each lane owns every 32nd column, and always
// holds the best of them that has not been chosen. The warp chooses the best lane's entry, and then
// works together to find that lane's next.
namespace rows {

constexpr int SHORT_WARPS = ${selection.short_warps};

__device__ __forceinline__ Ranked warp_best(Ranked mine)
{
    Key key;
    if constexpr (sizeof(Key) == 8) {
        unsigned high = least_over_lanes<32>(unsigned((unsigned long long)mine.key >> 32));
        unsigned low = least_over_lanes<32>((unsigned long long)mine.key >> 32 == high ? unsigned(mine.key) : ~0u);
        key = (unsigned long long)high << 32 | low;
    } else {
        key = least_over_lanes<32>(mine.key);
    }
    return Ranked::of(key, least_over_lanes<32>(mine.key == key ? mine.index : ~0u));
}

extern "C" __global__ void __launch_bounds__(32 * SHORT_WARPS)
pick_from_short_rows(const Element *matrix, long long pitch, unsigned n, int k, Element *values, long long *indices,
                     unsigned m)
{
    constexpr int BATCH = 4;
    __shared__ Key all_keys[SHORT_WARPS][32][33]; // padded, so that a column has no bank conflicts
    auto &keys = all_keys[threadIdx.x / 32];
    unsigned lane = threadIdx.x % 32;
    size_t row = (size_t)blockIdx.x * SHORT_WARPS + threadIdx.x / 32;
    if (row >= m)
        return;
    Results results{matrix + row * pitch, values + row * k, indices + row * k};

    Ranked mine = Ranked::none(), chosen = mine;
#pragma unroll 2
    for (unsigned first = lane; first < n; first += 32 * BATCH) {
        Element batch[BATCH];
#pragma unroll
        for (int i = 0; i < BATCH; i++)
            batch[i] = __ldg(results.row + min(first + 32 * i, n - 1));
#pragma unroll
        for (int i = 0; i < BATCH; i++) {
            Ranked entry = rank(batch[i], first + 32 * i);
            keys[first / 32 + i][lane] = entry.key;
            if (entry.index < n && entry.key < mine.key)
                mine = entry;
        }
    }
    __syncwarp();

    for (unsigned place = 0; place < min(unsigned(k), n); place++) {
        Ranked best = warp_best(mine);
        unsigned owner = best.index % 32, column = 32 * lane + owner;
        Ranked other = column < n ? Ranked::of(keys[lane][owner], column) : Ranked::none();
        Ranked next = warp_best(best < other ? other : Ranked::none());
        mine = lane == owner ? next : mine;
        chosen = lane == place ? best : chosen;
    }
    if (lane < min(unsigned(k), n))
        results.write(lane, chosen);
    else if (lane < k)
        results.write_absent(lane);
}

} // namespace rows

using rows::pick_from_short_rows;


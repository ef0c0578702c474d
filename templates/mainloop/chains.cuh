// Rounding errors grow with the length of a sum, so it is cut into chains. Their total is touched
// so seldom that it can stay in local memory.
constexpr int CHAIN_SLABS = ${chain} / TILE_D;

struct ChainTotals {
    static constexpr int COUNT = Fragment::ROWS * Fragment::COLUMNS;
    volatile Real totals[COUNT];

    __device__ __forceinline__ void put_aside(Fragment &sums, bool first)
    {
#pragma unroll
        for (int i = 0; i < COUNT; i++) {
            Real &sum = sums.at(i / Fragment::COLUMNS, i % Fragment::COLUMNS);
            totals[i] = first ? sum : sum + totals[i];
            sum = 0;
        }
    }

    __device__ __forceinline__ void add_to(Fragment &sums) const
    {
#pragma unroll
        for (int i = 0; i < COUNT; i++)
            sums.at(i / Fragment::COLUMNS, i % Fragment::COLUMNS) += totals[i];
    }
};


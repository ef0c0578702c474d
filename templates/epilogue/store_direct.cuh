// Writes a fragment straight from registers, a run of adjacent columns at a time where it can.
using Stored = ${result == problem.output and "Output" or result.cuda};

struct Store {
    static constexpr bool PAIRS = false;

    Stored *out;
    long long pitch;
    Extent result;
    int split = 0; // with split-K, each split has a matrix of partial sums to itself

@if realigns then
    // For a whole warp, in which four lanes take a row's pairs in turn. To store a row that starts at an odd place one by
    // one would write each sector in two halves. So a lane pairs each second result with the first of the lane after it.
    template <int RUNS> static __device__ __forceinline__ void write_realigned(Stored *row, Vector<Stored, 2> (&runs)[RUNS], bool is_inside)
    {
        unsigned lane = threadIdx.x % 4;
        bool is_odd = (size_t)row / sizeof(Stored) % 2;
        if (is_inside && is_odd && lane == 0)
            row[0] = runs[0].at[0];
#pragma unroll
        for (int i = 0; i < RUNS; i++) {
            Stored first = runs[i].at[0], second = runs[i].at[1];
            Stored next = __shfl_sync(~0u, lane == 0 ? runs[(i + 1) % RUNS].at[0] : first, (lane + 1) % 4, 4);
            if (is_inside && is_odd && lane == 3 && i == RUNS - 1)
                row[i * 8 + 1] = second;
            else if (is_inside)
                store_vector(row + i * 8 + is_odd, Vector<Stored, 2>{is_odd ? second : first, is_odd ? next : second});
        }
    }

@end
    // Stores value(r, c) for each accumulator that is inside the result.
    template <class Value, class Observe> __device__ __forceinline__ void write(const Fragment &at, Value value, Observe)
    {
        constexpr int WIDTH = Fragment::ADJACENT, RUNS = Fragment::COLUMNS / WIDTH;
        bool is_aligned = pitch % WIDTH == 0 && (size_t)out % (WIDTH * sizeof(Stored)) == 0;
        bool whole = is_aligned && at.column(Fragment::COLUMNS - 1) < result.columns;
#pragma unroll
        for (int r = 0; r < Fragment::ROWS; r++) {
            Vector<Stored, WIDTH> runs[RUNS];
#pragma unroll
            for (int c = 0; c < Fragment::COLUMNS; c++)
                runs[c / WIDTH].at[c % WIDTH] = ${result.size == 2 and "narrow(value(r, c))" or "value(r, c)"};
            Stored *row = out + ((SPLIT_K ? (size_t)split * result.rows : 0) + at.row(r)) * pitch + at.column(0);
            int inside = at.row(r) < result.rows ? (int)(result.columns - at.column(0)) : 0;
            if (LIKELY(whole && inside > 0)) {
#pragma unroll
                for (int c = 0; c < Fragment::COLUMNS; c += WIDTH)
                    store_vector(row + (int)(at.column(c) - at.column(0)), runs[c / WIDTH]);
@if realigns then
            } else if (!is_aligned && (at.column(Fragment::COLUMNS - 1) | 7) < result.columns) {
                write_realigned(row, runs, inside > 0);
@end
            } else {
#pragma unroll
                for (int c = 0; c < Fragment::COLUMNS; c++)
                    if (int offset = at.column(c) - at.column(0); offset < inside)
                        row[offset] = runs[c / WIDTH].at[c % WIDTH];
            }
        }
    }
};


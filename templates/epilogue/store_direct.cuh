using Stored = ${splits > 1 and "Real" or "Output"};

// Writes a fragment straight from registers, a run of adjacent columns at a time where it can.
struct Store {
    Stored *out;
    long long pitch;
    Extent result;
@if splits > 1 then
    int share = 0; // each share of the sums has a matrix of its own
@end

    template <class Value> __device__ __forceinline__ void write(const Fragment &at, Value value)
    {
        constexpr int WIDTH = Fragment::ADJACENT, RUNS = Fragment::COLUMNS / WIDTH;
        bool whole = pitch % WIDTH == 0 && (size_t)out % (WIDTH * sizeof(Stored)) == 0 &&
                     at.column(Fragment::COLUMNS - 1) < result.columns;
#pragma unroll
        for (int r = 0; r < Fragment::ROWS; r++) {
            Vector<Stored, WIDTH> runs[RUNS];
#pragma unroll
            for (int c = 0; c < Fragment::COLUMNS; c++)
                runs[c / WIDTH].at[c % WIDTH] = ${splits > 1 and "value(r, c)" or "narrow(value(r, c))"};
            Stored *row = out + ${splits > 1 and "((size_t)share * result.rows + at.row(r))" or "at.row(r)"} * pitch + at.column(0);
            int inside = at.row(r) < result.rows ? (int)(result.columns - at.column(0)) : 0;
            if (LIKELY(whole && inside > 0)) {
#pragma unroll
                for (int c = 0; c < Fragment::COLUMNS; c += WIDTH)
                    store_vector(row + (int)(at.column(c) - at.column(0)), runs[c / WIDTH]);
            } else {
#pragma unroll
                for (int c = 0; c < Fragment::COLUMNS; c++)
                    if (int offset = at.column(c) - at.column(0); offset < inside)
                        row[offset] = runs[c / WIDTH].at[c % WIDTH];
            }
        }
    }
};


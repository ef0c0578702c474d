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
        constexpr int WIDTH = Fragment::ADJACENT;
        bool aligned = pitch % WIDTH == 0 && (size_t)out % (WIDTH * sizeof(Stored)) == 0;
#pragma unroll
        for (int r = 0; r < Fragment::ROWS; r++) {
            if (at.row(r) >= result.rows)
                continue;
            Stored *row = out + ${splits > 1 and "((size_t)share * result.rows + at.row(r))" or "at.row(r)"} * pitch;
#pragma unroll
            for (int c = 0; c < Fragment::COLUMNS; c += WIDTH) {
                Vector<Stored, WIDTH> run;
#pragma unroll
                for (int i = 0; i < WIDTH; i++)
                    run.at[i] = ${splits > 1 and "value(r, c + i)" or "narrow(value(r, c + i))"};
                if (aligned && at.column(c) + WIDTH <= result.columns) {
                    store_vector(row + at.column(c), run);
                    continue;
                }
#pragma unroll
                for (int i = 0; i < WIDTH; i++)
                    if (at.column(c) + i < result.columns)
                        row[at.column(c) + i] = run.at[i];
            }
        }
    }
};


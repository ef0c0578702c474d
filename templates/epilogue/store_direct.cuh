// Writes a fragment straight from registers, a run of adjacent columns at a time where it can.
struct DirectStore {
    Output *out;
    Extent result;

    template <class Value> __device__ __forceinline__ void write(const Fragment &at, Value value)
    {
        constexpr int WIDTH = Fragment::ADJACENT;
        bool aligned = result.columns % WIDTH == 0 && (size_t)out % (WIDTH * sizeof(Output)) == 0;
#pragma unroll
        for (int r = 0; r < Fragment::ROWS; r++) {
            if (at.row(r) >= result.rows)
                continue;
            Output *row = out + (size_t)at.row(r) * result.columns;
#pragma unroll
            for (int c = 0; c < Fragment::COLUMNS; c += WIDTH) {
                Vector<Output, WIDTH> run;
#pragma unroll
                for (int i = 0; i < WIDTH; i++)
                    run.at[i] = narrow(value(r, c + i));
                if (aligned && at.column(c) < result.columns) {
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


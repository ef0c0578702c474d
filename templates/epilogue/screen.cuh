@include "knn/groups.cuh"
// The screen. A group is one thread's columns in `span` adjacent tiles, and the corpus is packed so
// that each row lands in its group's columns.
constexpr int ACROSS = TILE_N / Fragment::COLUMNS; // groups in a span

// A fragment's columns are evenly spaced runs, and the threads whose runs interleave share a block.
struct Spacing {
    unsigned runs, block, sharers;

    __device__ __forceinline__ Spacing()
    {
        Fragment origin;
        origin.first = {};
        runs = origin.column(Fragment::ADJACENT);
        sharers = runs / Fragment::ADJACENT, block = sharers * Fragment::COLUMNS;
    }
};

__device__ __forceinline__ unsigned column_of(unsigned group, unsigned slot, unsigned slots)
{
    Spacing spacing;
    unsigned thread = group % ACROSS, c = slot % Fragment::COLUMNS;
    unsigned tile = group / ACROSS * (slots / Fragment::COLUMNS) + slot / Fragment::COLUMNS;
    return tile * TILE_N + thread / spacing.sharers * spacing.block + thread % spacing.sharers * Fragment::ADJACENT +
           c / Fragment::ADJACENT * spacing.runs + c % Fragment::ADJACENT;
}

@include "knn/search.cuh"
#define EPILOGUE_PARAMETERS , const float *biases, Record *records, unsigned groups, unsigned span
#define EPILOGUE_ARGUMENTS , biases, records, groups, span

// Picture a group's estimates as a table, in lines of LINE. The best is the least of its line and of
// its place in the lines; the second best differs from it in one of the two, and is the least
// there. So those minima are enough, and an estimate costs two comparisons and needs no tag.
struct Epilogue {
    static constexpr int LINE = Fragment::COLUMNS < 8 ? Fragment::COLUMNS : 8, ADJACENT = Fragment::ADJACENT;

    Extent result;
    const float *biases;
    Record *records;
    unsigned groups, span;
    Vector<float, ADJACENT> bias[Fragment::COLUMNS / ADJACENT];
    Record lines[Fragment::ROWS];
    float places[Fragment::ROWS][LINE];

    __device__ __forceinline__ void begin(const Fragment &at)
    {
        const float *first = biases + at.column(0);
#pragma unroll
        for (int run = 0; run < Fragment::COLUMNS / ADJACENT; run++)
            bias[run] = load_vector<ADJACENT>(first + run * Spacing().runs);
    }

    __device__ __forceinline__ void open_groups()
    {
#pragma unroll
        for (int r = 0; r < Fragment::ROWS; r++) {
            lines[r] = {FAR, FAR};
#pragma unroll
            for (float &least : places[r])
                least = FAR;
        }
    }

    __device__ __forceinline__ void close_groups(const Fragment &at, unsigned mask)
    {
        Spacing spacing;
        unsigned within = at.column(0) % TILE_N;
        unsigned group = (at.column(0) / TILE_N >> (31 - __clz(span))) * ACROSS +
                         within / spacing.block * spacing.sharers + within % spacing.block / ADJACENT;
#pragma unroll
        for (int r = 0; r < Fragment::ROWS; r++) {
            Record across{FAR, FAR};
#pragma unroll
            for (int i = 0; i < LINE; i++)
                across.add(tagged(places[r][i], mask, i));
            float best = tagged(lines[r].best, LINE - 1, __float_as_uint(across.best) % LINE);
            if (at.row(r) < result.rows)
                records[(size_t)at.row(r) * groups + group] = {best, fminf(lines[r].second, across.second)};
        }
    }

    __device__ __forceinline__ void finish(Fragment &sums)
    {
        unsigned tile = sums.column(0) / TILE_N & (span - 1);
        unsigned mask = Groups{0, 0, span * Fragment::COLUMNS}.slot_mask();
        if (tile == 0)
            open_groups();
#pragma unroll
        for (int first = 0; first < Fragment::COLUMNS; first += LINE)
#pragma unroll
            for (int r = 0; r < Fragment::ROWS; r++) {
                float least;
#pragma unroll
                for (int c = first; c < first + LINE; c++) {
                    float estimate = fmaf(sums.at(r, c), -2, bias[c / ADJACENT].at[c % ADJACENT]);
                    least = c == first ? estimate : fminf(least, estimate);
                    places[r][c - first] = fminf(places[r][c - first], estimate);
                }
                lines[r].add(tagged(least, mask, tile * Fragment::COLUMNS + first));
            }
        if (tile == span - 1)
            close_groups(sums, mask);
    }
};


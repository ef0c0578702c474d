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
#define EPILOGUE_PARAMETERS , const float *biases, float *records, unsigned groups, unsigned span
#define EPILOGUE_ARGUMENTS , biases, records, groups, span

// A row under some limit has both its line of the group's table, and its place in the lines, under
// that limit. So the minima of those make a record, and an estimate costs two comparisons and no tag.
struct Epilogue {
    static constexpr int PLACES = Fragment::COLUMNS < LINE ? Fragment::COLUMNS : LINE, ADJACENT = Fragment::ADJACENT;

    Extent result;
    const float *biases;
    float *records;
    unsigned groups, span;
    Vector<float, ADJACENT> bias[Fragment::COLUMNS / ADJACENT];
    Lowest<3> lines[Fragment::ROWS];
    float places[Fragment::ROWS][PLACES];

@if begins_late then
    __device__ __forceinline__ void prefetch(const Fragment &at) { prefetch_columns(biases, at); }

@end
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
            lines[r] = {FAR, FAR, FAR};
#pragma unroll
            for (float &least : places[r])
                least = FAR;
        }
    }

    __device__ __forceinline__ Lowest<3> record_of(int r, unsigned mask) const
    {
        Lowest<3> across{FAR, FAR, FAR};
#pragma unroll
        for (int i = 0; i < PLACES; i++)
            across.add(tagged(places[r][i], mask, i), i);
        auto corner = [&](int i) { return (__float_as_uint(lines[r].at[i]) | __float_as_uint(across.at[i])) & mask; };
        return {tagged(lines[r].at[0], mask, corner(0)), tagged(fminf(lines[r].at[1], across.at[1]), mask, corner(1)),
                fminf(lines[r].at[2], across.at[2])};
    }

    __device__ __forceinline__ void close_groups(const Fragment &at, unsigned mask)
    {
        Spacing spacing;
        unsigned within = at.column(0) % TILE_N;
        unsigned group = (at.column(0) / TILE_N >> (31 - __clz(span))) * ACROSS +
                         within / spacing.block * spacing.sharers + within % spacing.block / ADJACENT;
        Lowest<3> closed[Fragment::ROWS];
#pragma unroll
        for (int r = 0; r < Fragment::ROWS; r++)
            closed[r] = record_of(r, mask);
        auto store = [&](int r) { Records(records, groups, at.row(r)).store(group, closed[r]); };
        if (LIKELY(at.row(Fragment::ROWS - 1) < result.rows)) { // with a branch for each, rows would not overlap
#pragma unroll
            for (int r = 0; r < Fragment::ROWS; r++)
                store(r);
        } else {
#pragma unroll
            for (int r = 0; r < Fragment::ROWS; r++)
                if (at.row(r) < result.rows)
                    store(r);
        }
    }

    __device__ __forceinline__ void finish(Fragment &sums)
    {
        unsigned tile = sums.column(0) / TILE_N & (span - 1);
        unsigned mask = Groups{0, 0, span * Fragment::COLUMNS}.slot_mask();
        if (tile == 0)
            open_groups();
#pragma unroll
        for (int first = 0; first < Fragment::COLUMNS; first += PLACES)
#pragma unroll
            for (int r = 0; r < Fragment::ROWS; r++) {
                float least;
#pragma unroll
                for (int c = first; c < first + PLACES; c++) {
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


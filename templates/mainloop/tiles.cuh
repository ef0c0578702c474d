// A mainloop multiplies rows of x by rows of y, a tile at a time. Each thread ends up with a
// Fragment of the tile, which says where its sums belong: that is all an epilogue knows.
@if swapped then
// Here x is b and y is a, so a tile is a piece of the result's transpose.
@else
// Here x is a and y is b.
@end
constexpr int TILE_M = ${tile_m}, TILE_N = ${tile_n}, TILE_D = ${tile_d}, THREADS = ${threads}, STAGES = ${stages};
constexpr int SLABS = (D + TILE_D - 1) / TILE_D;

// The result, as the mainloop sees it: a row for each of x, and a column for each of y.
struct Extent {
    unsigned rows, columns;
};

struct Place {
    unsigned row, column;
};

// Numbers a grid of tiles down bands of ${order} rows, so that blocks which run together share their
// operands in L2.
__device__ __forceinline__ Place place_in_grid(unsigned index, Extent grid)
{
    unsigned first = index / grid.columns / ${order} * ${order}, within = index - first * grid.columns;
    unsigned height = min(grid.rows - first, ${order}u);
    return {first + within % height, within / height};
}


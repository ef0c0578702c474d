// TILE_D terms of HEIGHT rows in shared memory, laid out as they are in the matrix. The padding
// puts the lines that a warp reads together into different banks.
template <int HEIGHT, bool ACROSS> struct Panel {
    static constexpr int WIDTH = 16 / sizeof(Element), LINES = ACROSS ? TILE_D : HEIGHT, LENGTH = ACROSS ? HEIGHT : TILE_D;
    static constexpr int STRIDE = LENGTH + ${element.size == 8 and 4 or 8}, PART_SIZE = LINES * STRIDE, SIZE = ${parts} * PART_SIZE;
    static constexpr int LANES = LENGTH / WIDTH, LINES_AT_ONCE = THREADS / LANES;

    static __device__ __forceinline__ void fetch(Element *to, Operand from, int d, unsigned top, unsigned p)
    {
        unsigned line = threadIdx.x / LANES, column = threadIdx.x % LANES * WIDTH;
        unsigned first_line = (ACROSS ? p : top) + line, first_column = (ACROSS ? top : p) + column;
        int lines_left = first_column < (ACROSS ? from.rows : d) ? (int)((ACROSS ? d : from.rows) - first_line) : 0;
        const Element *source = from.data + first_line * from.pitch + ${parts > 1 and "split_column(first_column)" or "first_column"};
        if (LINES < LINES_AT_ONCE && line >= LINES)
            return;
#pragma unroll
        for (int i = 0; i < LINES; i += LINES_AT_ONCE)
#pragma unroll
            for (int part = 0; part < ${parts}; part++)
                copy_async(to + part * PART_SIZE + (line + i) * STRIDE + column, source + i * from.pitch + part * 64, i < lines_left);
    }

    // One step's terms of 16 rows, as `mma` takes them for x.
    static __device__ __forceinline__ void read(Word (&to)[WORDS], const Element *panel, int row, int p)
    {
        int lane = threadIdx.x % 32;
@if element.size == 8 then
#pragma unroll
        for (int half = 0; half < 2; half++) {
            int r = row + half * 8 + lane / 4, term = p + lane % 4;
            to[half] = panel[ACROSS ? term * STRIDE + r : r * STRIDE + term];
        }
@else
        load_matrices<ACROSS>(to, panel + (ACROSS ? (p + lane / 16 * 8 + lane % 8) * STRIDE + row + lane / 8 % 2 * 8
                                                  : (row + lane % 16) * STRIDE + p + lane / 16 * 8));
@end
    }
};

using XPanel = Panel<TILE_M, X_ACROSS>;
using YPanel = Panel<TILE_N, Y_ACROSS>;


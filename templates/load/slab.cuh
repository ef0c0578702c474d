// TILE_D columns of HEIGHT rows, on their way from a matrix to shared memory. They arrive widened
// and transposed, with a little padding so that the transposing writes spread over the banks.
template <int HEIGHT> struct Slab {
    static constexpr int STRIDE = HEIGHT + RUN, SIZE = TILE_D * STRIDE;
    static constexpr int LANES = TILE_D / LOAD_WIDTH, ROWS_AT_ONCE = THREADS / LANES;
    static constexpr int LOADS = (HEIGHT + ROWS_AT_ONCE - 1) / ROWS_AT_ONCE;

    const Input *first; // this thread's first element
    int rows_left;      // from there to the end of the slab or of the matrix
    Vector<Input, LOAD_WIDTH> held[LOADS];

    static __device__ int row() { return threadIdx.x / LANES; }
    static __device__ int column() { return threadIdx.x % LANES * LOAD_WIDTH; }

    __device__ __forceinline__ Slab(const Input *matrix, unsigned rows, unsigned top)
        : first(matrix + ((size_t)top + row()) * D + column()), rows_left(min((int)(rows - top), HEIGHT) - row())
    {
    }

    __device__ __forceinline__ void fetch(int slab)
    {
#pragma unroll
        for (int i = 0; i < LOADS; i++) {
            held[i] = {};
            if (i * ROWS_AT_ONCE < rows_left && slab * TILE_D + column() < D)
                held[i] = load_vector<LOAD_WIDTH>(first + (size_t)i * ROWS_AT_ONCE * D + slab * TILE_D);
        }
    }

    __device__ __forceinline__ void put(Real *to) const
    {
        if (HEIGHT < ROWS_AT_ONCE && row() >= HEIGHT)
            return;
#pragma unroll
        for (int i = 0; i < LOADS; i++)
#pragma unroll
            for (int j = 0; j < LOAD_WIDTH; j++)
                to[(column() + j) * STRIDE + row() + i * ROWS_AT_ONCE] = widen(held[i].at[j]);
    }
};


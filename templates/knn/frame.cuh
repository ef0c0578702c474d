@include "knn/rows.cuh"
@include "ptx/halves.cuh"
@local single, centres = asked.real.size == 4, metric ~= "cosine"
// Before they are rounded to fp16, rows are ${centres and "moved to the middle of the corpus and " or ""}scaled by a power of two.
// Any finite frame gives the right answer; a good one gives it quickly.
struct Frame {
    alignas(16) Score scale;
@if centres then
    alignas(16) Coordinate middle[TERMS];
@end

    __device__ __forceinline__ Piece middles(int first) const { return ${centres and "load_piece(middle, first)" or "{}"}; }
};

// Also adds the squares of the result to `norm`.
__device__ __forceinline__ Vector<Half, WIDTH> round_piece(Piece piece, Piece middles, Score scale, float &norm)
{
    float values[WIDTH];
#pragma unroll
    for (int i = 0; i < WIDTH; i++)
        values[i] = (float)((widen(piece.at[i]) - widen(middles.at[i])) * scale);
    Vector<Half, WIDTH> rounded = round_to_halves(values);
#pragma unroll
    for (Half element : rounded.at)
        norm = fmaf(widen(element), widen(element), norm);
    return rounded;
}

constexpr int SURVEY_THREADS = 512, SAMPLES = 27;

@if centres then
// A median of medians of three: outliers barely move it, and the middle of integers is an integer.
template <int COUNT> __device__ __forceinline__ Coordinate remedian(const Coordinate *values)
{
    if constexpr (COUNT == 1) {
        return *values;
    } else {
        constexpr int THIRD = COUNT / 3;
        Coordinate x = remedian<THIRD>(values), y = remedian<THIRD>(values + THIRD), z = remedian<THIRD>(values + 2 * THIRD);
        bool x_under_y = widen(x) < widen(y);
        return x_under_y == (widen(y) < widen(z)) ? y : x_under_y == (widen(x) < widen(z)) ? z : x;
    }
}

@end
// Brings the sample's largest element near 2^6, which leaves fp16 plenty of range on either side.
__device__ __forceinline__ Score scale_for(Score spread)
{
    constexpr int MOST = ${single and 100 or 900};
    int exponent = 0;
    frexp(spread, &exponent);
    return ldexp(Score(1), max(-MOST, min(6 - exponent, MOST)));
}

extern "C" __global__ void __launch_bounds__(SURVEY_THREADS) survey(const Coordinate *b, unsigned n, Frame *frame)
{
    __shared__ Score spreads[SURVEY_THREADS / 32];
    let_next_kernel_start();
    Score spread = 0;
    for (int p = threadIdx.x; p < TERMS; p += SURVEY_THREADS) {
        Coordinate values[SAMPLES], middle = {};
#pragma unroll
        for (int i = 0; i < SAMPLES; i++)
            values[i] = n > 0 ? b[(size_t)__umulhi((i + 1) * 0x9e3779b9u, n) * TERMS + p] : Coordinate{};
@if centres then
        middle = remedian<SAMPLES>(values);
        frame->middle[p] = middle = is_finite(widen(middle)) ? middle : Coordinate{};
@end
#pragma unroll
        for (Coordinate value : values)
            if (is_finite(widen(value) - widen(middle)))
                spread = fmax(spread, fabs(widen(value) - widen(middle)));
    }
    for (int distance = 16; distance; distance /= 2)
        spread = fmax(spread, __shfl_xor_sync(~0u, spread, distance));
    if (threadIdx.x % 32 == 0)
        spreads[threadIdx.x / 32] = spread;
    __syncthreads();
    if (threadIdx.x == 0) {
        for (Score other : spreads)
            spread = fmax(spread, other);
        frame->scale = scale_for(spread);
    }
}


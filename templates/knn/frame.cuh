@include "knn/rows.cuh"
@include "ptx/halves.cuh"
@local single, centres = asked.real.size == 4, metric ~= "cosine"
// Before they are rounded to fp16, rows are ${centres and "moved to the middle of the corpus and " or ""}scaled by a power of two.
// Any finite frame gives the right answer; a good one gives it quickly.
struct alignas(sizeof(Score) * WIDTH < 16 ? sizeof(Score) * WIDTH : 16) Middles {
    Score at[WIDTH];
};

struct Frame {
    alignas(16) Score scale;
@if centres then
    alignas(16) Score middle[TERMS];

    __device__ __forceinline__ Middles middles(int first) const
    {
        return first < TERMS ? *reinterpret_cast<const Middles *>(middle + first) : Middles{};
    }
@else

    __device__ __forceinline__ Middles middles(int) const { return {}; }
@end
};

// Also adds the squares of the result to `norm`.
__device__ __forceinline__ Vector<Half, WIDTH> round_piece(Piece piece, Middles middles, Score scale, float &norm)
{
    float values[WIDTH];
#pragma unroll
    for (int i = 0; i < WIDTH; i++)
        values[i] = (float)((widen(piece.at[i]) - middles.at[i]) * scale);
    Vector<Half, WIDTH> rounded = round_to_halves(values);
#pragma unroll
    for (Half element : rounded.at)
        norm = fmaf(widen(element), widen(element), norm);
    return rounded;
}

constexpr int SURVEY_THREADS = 512, SAMPLES = 27;

@if centres then
// A median of medians of three: outliers barely move it, and the middle of integers is an integer.
template <int COUNT> __device__ __forceinline__ Score remedian(const Score *values)
{
    if constexpr (COUNT == 1) {
        return *values;
    } else {
        constexpr int THIRD = COUNT / 3;
        Score x = remedian<THIRD>(values), y = remedian<THIRD>(values + THIRD), z = remedian<THIRD>(values + 2 * THIRD);
        return fmax(fmin(x, y), fmin(fmax(x, y), z));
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
        Score values[SAMPLES], middle = 0;
#pragma unroll
        for (int i = 0; i < SAMPLES; i++)
            values[i] = n > 0 ? widen(b[(size_t)__umulhi((i + 1) * 0x9e3779b9u, n) * TERMS + p]) : 0;
@if centres then
        middle = remedian<SAMPLES>(values);
        frame->middle[p] = middle = is_finite(middle) ? middle : 0;
@end
#pragma unroll
        for (Score value : values)
            if (is_finite(value - middle))
                spread = fmax(spread, fabs(value - middle));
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


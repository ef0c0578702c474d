@include "knn/rows.cuh"
@include "common/sample.cuh"
@if not is_quantised then include "ptx/halves.cuh" end
@local single = asked.real.size == 4
// The frame of reference that rows are rounded in: a centre, near the middle of the corpus, and
// a power of two. Any finite frame gives the right answer; a good one gives it quickly.
//
// For the cosine, rows are first scaled to the length RADIUS, and the centre is that of those. For fp16
// it is 0 unless they nearly all point one way.
constexpr bool COSINE = ${metric == "cosine"};
constexpr float RADIUS = 256;

struct Frame {
@if is_quantised then
    unsigned most_queries, crowded_probes; // the screen takes none if most probes find that it cannot tell rows apart
    float row_size;                        // the usual length of a row, once it is centred and scaled
@end
    alignas(16) Score scale;
    float centre_size; // no less than the centre's length, once it is scaled
    alignas(16) Coordinate centre[TERMS];

    __device__ __forceinline__ Piece centres(int first) const { return load_piece(centre, first); }
};
static_assert(sizeof(Frame) <= (${frame_bytes} + 15) / 16 * 16, "the plan must reserve a whole frame");

@if not is_quantised then
// Also adds the squares of the result to `norm`. The cosine scales before it subtracts.
__device__ __forceinline__ Vector<Half, WIDTH> round_piece(Piece piece, Piece centres, Score scale, float &norm)
{
    float values[WIDTH];
#pragma unroll
    for (int i = 0; i < WIDTH; i++) {
        Score value = widen(piece.at[i]), centre = widen(centres.at[i]);
        values[i] = (float)(COSINE ? fma(value, scale, -centre) : (value - centre) * scale);
    }
    Vector<Half, WIDTH> rounded = round_to_halves(values);
#pragma unroll
    for (Half element : rounded.at)
        norm = fmaf(widen(element), widen(element), norm);
    return rounded;
}

@end
// The length of a row, as the lanes that share it add it up.
struct Length {
    Score squares = 0, largest = 0;

    __device__ __forceinline__ void add(Piece piece)
    {
#pragma unroll
        for (Coordinate element : piece.at) {
            squares = fma(widen(element), widen(element), squares);
            if constexpr (${asked.precision ~= "fp16"}) // else no square can underflow
                largest = fmax(largest, fabs(widen(element)));
        }
    }

    template <int LANES> __device__ __forceinline__ void join()
    {
        squares = sum_over_lanes<LANES>(squares);
        if constexpr (${asked.precision ~= "fp16"})
            largest = sum_over_lanes<LANES>(largest);
    }

    template <int LANES> static __device__ __forceinline__ Length of(const Coordinate *row)
    {
        Length length;
#pragma unroll 8
        for (int first = threadIdx.x % LANES * WIDTH; first < TERMS; first += LANES * WIDTH)
            length.add(load_piece(row, first));
        length.join<LANES>();
        return length;
    }

    __device__ bool is_zero() const { return squares == 0 && largest == 0; }
    // What scales the row to RADIUS, or 0 if its squares are out of range.
    __device__ Score factor() const { return is_in_range(squares) ? RADIUS / sqrt(squares) : 0; }
};

constexpr int FRAME_THREADS = 512;

@if is_quantised then
// What 8 bits lose goes by the distance from the centre. So the centre moves from the median to the mean, which is
// surer, of samples that are clipped so that outliers still barely count.
template <class Sample> __device__ __forceinline__ float shift_to_mean(Sample from_median)
{
    float distances[SAMPLES], sum = 0;
#pragma unroll
    for (int i = 0; i < SAMPLES; i++)
        distances[i] = fabsf(from_median(i));
    float clip = 4 * remedian<SAMPLES>(distances, [](float x) { return x; });
#pragma unroll
    for (int i = 0; i < SAMPLES; i++)
        sum += fminf(fmaxf(from_median(i), -clip), clip);
    return fabsf(sum) < INFINITE ? sum / SAMPLES : 0;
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

// One block chooses the frame from a sample of the corpus.
extern "C" __global__ void __launch_bounds__(FRAME_THREADS) choose_frame(const Coordinate *b, unsigned n, Frame *frame)
{
    __shared__ Score factors[SAMPLES];
    let_next_kernel_start();
    auto sample = [&](int i) { return b + sampled_row(i, n) * TERMS; };
    if (COSINE && n > 0) {
        int i = min(threadIdx.x / 16, SAMPLES - 1u);
        Score factor = Length::of<16>(sample(i)).factor();
        if (threadIdx.x == 16 * i)
            factors[i] = factor;
        __syncthreads();
    }
    if (!COSINE && TERMS > FRAME_THREADS && n > 0) // or each round of columns would wait for memory in turn
        prefetch_row<16>(sample(min(threadIdx.x / 16, SAMPLES - 1u)));
    Score spread = 0;
    double squares = 0;
@if is_quantised then
    double row_squares = 0;
@end
    for (int p = threadIdx.x; p < TERMS; p += FRAME_THREADS) {
        Coordinate values[SAMPLES] = {};
        if (n > 0)
#pragma unroll
            for (int i = 0; i < SAMPLES; i++)
                values[i] = sample(i)[p];
        Coordinate centre;
        if constexpr (COSINE) {
            float scaled[SAMPLES];
#pragma unroll
            for (int i = 0; i < SAMPLES; i++)
                scaled[i] = n > 0 && factors[i] != 0 ? (float)(widen(values[i]) * factors[i]) : 0;
            centre = coordinate_near(remedian<SAMPLES>(scaled, [](float x) { return x; }));
        } else {
            centre = remedian<SAMPLES>(values, [](Coordinate x) { return widen(x); });
        }
@if is_quantised then
        Score median = widen(centre);
        centre = ${asked.real.size == 8 and "" or "coordinate_near"}(median + shift_to_mean([&](int i) {
            return (float)((COSINE && n > 0 ? widen(values[i]) * factors[i] : widen(values[i])) - median);
        }));
@end
        frame->centre[p] = centre = is_finite(widen(centre)) ? centre : Coordinate{};
        squares += (double)widen(centre) * widen(centre);
#pragma unroll
        for (Coordinate value : values)
            if (Score distance = fabs(widen(value) - (COSINE ? 0 : widen(centre))); is_finite(distance))
                spread = fmax(spread, distance)${is_quantised and ", row_squares += (double)distance * distance" or ""};
    }
    Score scale = scale_for(reduce_block<FRAME_THREADS>(spread, [](Score x, Score y) { return fmax(x, y); }));
@if is_quantised then
    row_squares = reduce_block<FRAME_THREADS>(row_squares, [](double x, double y) { return x + y; });
    if (threadIdx.x == 0) // 8 bits always gain from a centre
        frame->scale = scale, frame->most_queries = ~0u, frame->crowded_probes = 0,
        frame->row_size = (float)fmin(fmax(sqrt(row_squares / SAMPLES) * scale, 1.0), 0x1p13);
@else
    float size = 0;
    if constexpr (COSINE || ${queries_in_place}) // nothing else needs it
        size = 1.001f * (float)(sqrt(reduce_block<FRAME_THREADS>(squares, [](double x, double y) { return x + y; })) * (COSINE ? 1 : scale));
    if (COSINE && size < 0.95f * RADIUS) { // a centre would gain little, and a scan would have to read each row twice
        size = 0;
        for (int p = threadIdx.x; p < TERMS; p += FRAME_THREADS)
            frame->centre[p] = {};
    }
    if (threadIdx.x == 0)
        frame->scale = scale, frame->centre_size = size;
@end
}


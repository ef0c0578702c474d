@include "knn/row_length.cuh"
@include "knn/centre_product.cuh"
// Quantises rows of floating-point numbers to 8 bits, in the frame, and measures what that loses.

// A row as the screen wants it: centred and scaled, in fp32.
struct Framed {
    const Coordinate *row;
    bool exists;
    const Frame *frame; // null for no centre
    Score scale;

    // Calls each(first, values) for each of this lane's pieces.
    template <class Each> __device__ __forceinline__ void visit(Each each) const
    {
        visit_row(row, exists, [&](int first, const Piece *pieces) {
#pragma unroll
            for (int i = 0; i < PACK_BATCH; i++) {
                Piece centres = frame ? frame->centres(first + i * PACK_STRIDE) : Piece{};
                float values[WIDTH];
#pragma unroll
                for (int j = 0; j < WIDTH; j++) {
                    Score value = widen(pieces[i].at[j]), centre = widen(centres.at[j]);
                    values[j] = (float)(COSINE ? fma(value, scale, -centre) : (value - centre) * scale);
                }
                each(first + i * PACK_STRIDE, values);
            }
        });
    }
};

struct Size {
    float norm = 0, largest = 0;

    __device__ __forceinline__ explicit Size(const Framed &vector)
    {
        vector.visit([&](int, const float (&values)[WIDTH]) {
#pragma unroll
            for (float value : values)
                norm = fmaf(value, value, norm), largest = fmaxf(largest, fabsf(value));
        });
        norm = sum_over_lanes<PACK_LANES>(norm), largest = greatest_over_lanes<PACK_LANES>(largest);
    }
};

// Stores the vector as multiples of `step`, or as zeros unless it `fits`. Returns the squared norm of what is lost.
__device__ __forceinline__ float quantise(const Framed &vector, float step, bool fits, Input *to, bool stores)
{
    constexpr float ROUNDER = 0x1.8p23f; // adding it leaves the nearest integer in the last bits, sooner than a conversion would
    float lost = 0, inverse = 1 / step;
    vector.visit([&](int first, const float (&values)[WIDTH]) {
        Vector<unsigned char, WIDTH> bytes;
#pragma unroll
        for (int i = 0; i < WIDTH; i++) {
            float rounded = fmaf(fits ? values[i] : 0, inverse, ROUNDER), rest = fmaf(ROUNDER - rounded, step, values[i]);
            bytes.at[i] = (unsigned char)__float_as_uint(rounded), lost = fmaf(rest, rest, lost);
        }
        if (stores && first < D * sizeof(Input))
            store_vector(reinterpret_cast<unsigned char *>(to) + first, bytes);
    });
    return sum_over_lanes<PACK_LANES>(lost);
}

// What rows are sorted by.
__device__ __forceinline__ float norm_of(const Coordinate *row, const Frame *frame)
{
    return Size({row, true, frame, COSINE ? length_of(row, true).factor() : frame->scale}).norm;
}

// For a whole block, since the rows of a cell agree on one step and one bias, which it returns.
__device__ __forceinline__ float pack_row(const Coordinate *row, bool exists, const Frame *frame, Input *to)
{
    Length length = COSINE ? length_of(row, exists) : Length{};
    Framed vector{row, exists, frame, COSINE ? length.factor() : frame->scale};
    Size size(vector);
    bool fits = exists && size.norm < LARGEST_NORM && !(COSINE && vector.scale == 0 && !length.is_zero());
    float step = step_for(-least_over_cell(fits ? -size.largest : 0));
    float bias = bias_for(size.norm, quantise(vector, step, fits, to, true));
    if (COSINE && length.is_zero()) // it scores 1, and so counts as RADIUS away in a dimension of its own
        bias += RADIUS * RADIUS * (1 - 0x1p-12f);
    // A row that does not fit is far from any query that has a limit, but its product or its angle could be the best.
    bool may_matter = exists && ${metric == "euclid" and "false" or metric == "dot" and "size.norm == size.norm" or "length.squares == length.squares"};
    bias = least_over_cell(fits ? bias : may_matter ? -FAR : FAR);
    return fabsf(bias) < FAR ? with_step(bias, step) : bias;
}

__device__ __forceinline__ Query pack_query(const Coordinate *row, bool exists, const Frame *frame, Input *to)
{
    Query query;
@if metric == "dot" then
    // The bound is tightest for a query as long as the rows.
    query.factor = length_of(row, exists).factor() * (frame->row_size / RADIUS);
    Framed vector{row, exists, nullptr, query.factor};
    CentreProduct shift(row, exists, frame, [&](Coordinate x, Coordinate c) { return (widen(x) * query.factor) * (widen(c) * frame->scale); });
    query.shift = shift.sum, query.shift_size = shift.size;
@else
    Framed vector{row, exists, frame, COSINE ? length_of(row, exists).factor() : frame->scale};
@end
    Size size(vector);
    bool fits = size.norm < LARGEST_NORM && vector.scale != 0;
    float step = step_for(fits ? size.largest : 0), lost = quantise(vector, step, fits, to, exists);
    query.weight = -2 * QUERY_UNIT * step, query.bias = fits ? bias_for(size.norm, lost) : NOT_A_NUMBER;
    return query;
}


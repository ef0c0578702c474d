@include "common/lanes.cuh"
@include "common/types.cuh"
@include(selector.template)
@if asked.is_filtered then include "knn/mask_scores.cuh" end
// What goes round cuBLAS in the search of scripts/baseline/knn_folded.lua. It copies the rows so that the
// product of two copies ranks as the pair's score does:
//
//     euclid  (-2 a, |a|^2, 1) . (b, 1, |b|^2)
//     cosine  (-a / |a|, 1) . (b / |b|, 1), where only 16-bit types need the last column
//     dot     a . b
//
// The large terms cancel in cuBLAS's wide sums, before the result is rounded to the input's type.
constexpr int BLOCK = ${threads}, ROW_LANES = ${lanes}, COPY_PITCH = ${pitch}, EXTRA_COLUMNS = ${extra_columns};
static_assert(D + EXTRA_COLUMNS <= COPY_PITCH && COPY_PITCH % LOAD_WIDTH == 0, "a copy holds its row in whole loads");

@if scales then
// fp16 ends at 65,504. So all rows are scaled by a power of two that would make a row about 32 long, if all
// its elements were as large as the largest in a sample of the corpus.
extern "C" __global__ void __launch_bounds__(BLOCK) choose_scale(const Input *b, size_t elements, float *scale)
{
    __shared__ unsigned largest;
    if (threadIdx.x == 0)
        largest = 0;
    __syncthreads();
    float size = 0;
#pragma unroll
    for (int i = 0; i < 8; i++) {
        float x = elements ? fabs(widen(b[(i * BLOCK + threadIdx.x) * 2654435761ull % elements])) : 0;
        size = x > size && x < INFINITE ? x : size;
    }
    atomicMax(&largest, __float_as_uint(size));
    __syncthreads();
    if (threadIdx.x == 0) {
        float wanted = largest ? 32 / (__uint_as_float(largest) * sqrtf(D)) : 1;
        *scale = __uint_as_float(__float_as_uint(wanted) & 0x7f800000);
    }
}

@end
// What follows a row in its copy. In 16 bits a squared norm takes two columns: its rounding, and the rest.
__device__ __forceinline__ Real extra_column(int column, Real squares, bool is_query)
{
@if metric == "euclid" then
    constexpr int PARTS = ${norm_parts};
    if (column < EXTRA_COLUMNS && (column < PARTS) == is_query)
        return column % PARTS == 0 ? squares : squares - widen(narrow(squares));
@end
    return column < EXTRA_COLUMNS;
}

// Copies past the last row repeat it, and are never selected.
extern "C" __global__ void __launch_bounds__(BLOCK)
copy_rows(const Input *__restrict__ matrix, unsigned count, Input *__restrict__ copies, size_t copy_count,
          const Real *scale, int is_query)
{
    size_t number = ((size_t)blockIdx.x * BLOCK + threadIdx.x) / ROW_LANES;
    const Input *row = matrix + (number < count ? number : count - 1) * D;
    Input *copy = copies + number * COPY_PITCH;
    int lane = threadIdx.x % ROW_LANES;
    Real factor = ${scales and "*scale" or "1"}, squares = 0;
@if metric == "cosine" then
#pragma unroll 4
    for (int first = lane * LOAD_WIDTH; first < D; first += ROW_LANES * LOAD_WIDTH)
        for (Input x : load_vector<LOAD_WIDTH>(row + first).at)
            squares += widen(x) * widen(x);
    squares = sum_over_lanes<ROW_LANES>(squares);
    factor = squares == 0 ? 0 : 1 / sqrt(squares);
@end
    Real weight = is_query ? ${({ euclid = -2, cosine = -1, dot = 1 })[metric]} : 1;
#pragma unroll 4
    for (int first = lane * LOAD_WIDTH; first < D; first += ROW_LANES * LOAD_WIDTH) {
        Vector<Input, LOAD_WIDTH> piece = load_vector<LOAD_WIDTH>(row + first);
#pragma unroll
        for (int i = 0; i < LOAD_WIDTH; i++) {
            Real x = factor * widen(piece.at[i]);
            squares += x * x;
            piece.at[i] = narrow(weight * x);
        }
        if (number < copy_count)
            store_vector(copy + first, piece);
    }
    squares = sum_over_lanes<ROW_LANES>(squares);
    for (int column = D + lane; column < COPY_PITCH && number < copy_count; column += ROW_LANES)
        copy[column] = narrow(extra_column(column - D, squares, is_query));
}

// Like the usual tools, it only clamps what cancels.
__device__ __forceinline__ Real score_of_product(Input product, Real scale)
{
    Real x = widen(product);
@if metric == "euclid" then
    return x <= 0 ? 0 : sqrt(x) / scale;
@elseif metric == "cosine" then
    return EXTRA_COLUMNS ? x : 1 + x;
@else
    return x / (scale * scale);
@end
}

// Turns the selected products into scores. Different products may round to one score, and such ties are put
// in the order of their indices. That is not worth doing for 16-bit products, which tie in long runs.
extern "C" __global__ void __launch_bounds__(BLOCK)
finish(const Input *products, const long long *found, size_t count, unsigned k, const Real *scale, Real *scores,
       long long *indices)
{
    size_t at = (size_t)blockIdx.x * BLOCK + threadIdx.x, place = at;
    if (at >= count)
        return;
    Real factor = ${scales and "*scale" or "1"}, score = score_of_product(products[at], factor);
@if asked.input.size > 2 then
    size_t first = at - at % k;
    for (size_t other = at; other-- > first && score_of_product(products[other], factor) == score;)
        place -= found[other] > found[at];
    for (size_t other = at; ++other < first + k && score_of_product(products[other], factor) == score;)
        place += found[other] < found[at];
@end
    scores[place] = score;
    indices[place] = found[at];
}

// What goes round cuBLAS's int8 product in a baseline.
@include "common/elements.cuh"
@include "common/lanes.cuh"
@local bits, Result = metric == "hamming", selector and "float" or "int"
constexpr int LENGTH = ${asked.d}, WIDTH = ${width}; // a row's bytes, and the most that every row is aligned to
constexpr int PITCH = ${pitch}, SHIFT = ${shift};    // of the copies, and what is subtracted from their elements

// Of the elements that cuBLAS sees.
struct alignas(8) RowSums {
    int plain, squares;
};

// Eight lanes take a row. Rows and columns past the end of the matrix are zeros.
extern "C" __global__ void pack(const Input *matrix, unsigned rows, long long packed_rows, signed char *copy, RowSums *all_sums)
{
    constexpr int LANES = 8, SPREAD = ${bits and 8 or 1}; // elements that a byte becomes
    long long row = ((long long)blockIdx.x * blockDim.x + threadIdx.x) / LANES;
    RowSums sums{};
#pragma unroll 4
    for (int first = threadIdx.x % LANES * WIDTH; first * SPREAD < PITCH && row < packed_rows; first += LANES * WIDTH) {
        bool exists = row < rows && first < LENGTH;
        Vector<Input, WIDTH> bytes = exists ? load_vector<WIDTH>(matrix + row * LENGTH + first) : Vector<Input, WIDTH>{};
        constexpr int STORED = WIDTH * SPREAD < 16 ? WIDTH * SPREAD : 16;
#pragma unroll
        for (int start = 0; start < WIDTH * SPREAD; start += STORED) {
            Vector<signed char, STORED> elements;
#pragma unroll
            for (int i = start; i < start + STORED; i++) {
                int element = ${bits and "bytes.at[i / 8] >> i % 8 & 1" or "exists ? bytes.at[i] - SHIFT : 0"};
                sums.plain += element, sums.squares += ${metric == "dot" and "0" or "element * element"};
                elements.at[i - start] = element;
            }
            if constexpr (${copies})
                store_vector(copy + row * PITCH + first * SPREAD + start, elements);
        }
    }
    sums.plain = sum_over_lanes<LANES>(sums.plain), sums.squares = sum_over_lanes<LANES>(sums.squares);
    if (threadIdx.x % LANES == 0 && row < packed_rows)
        all_sums[row] = sums;
}

// The product of two rows as the caller gave them. Unsigned sums may wrap on their way.
__device__ __forceinline__ int unshifted(int product, RowSums x, RowSums y)
{
    return (int)(product + SHIFT * (unsigned)(x.plain + y.plain + SHIFT * LENGTH));
}

__device__ __forceinline__ ${Result} result_of(int product, RowSums x, RowSums y)
{
@if metric == "dot" then
    return unshifted(product, x, y);
@elseif metric == "cosine" then
    float norms = (float)unshifted(x.squares, x, x) * (float)unshifted(y.squares, y, y);
    return norms == 0 ? 1 : 1 - (float)unshifted(product, x, y) * rsqrtf(norms);
@else
    return x.squares + y.squares - 2 * product;
@end
}

// A thread takes four products of a row. The results may take their place.
extern "C" __global__ void finish(const int *products, long long products_pitch, ${Result} *results, long long pitch, unsigned m,
                                  unsigned n, const RowSums *a_sums, const RowSums *b_sums)
{
    size_t column = ((size_t)blockIdx.x * blockDim.x + threadIdx.x) * 4;
    if (column >= n)
        return;
    RowSums theirs[4] = {};
#pragma unroll
    for (int i = 0; i < 4 && ${has_sums}; i++)
        theirs[i] = b_sums[column + i];
    for (size_t row = blockIdx.y; row < m; row += gridDim.y) {
        Vector<int, 4> four = load_vector<4>(products + row * products_pitch + column);
        Vector<${Result}, 4> made;
#pragma unroll
        for (int i = 0; i < 4; i++)
            made.at[i] = result_of(four.at[i], ${has_sums and "a_sums[row]" or "RowSums{}"}, theirs[i]);
        if (pitch % 4 == 0)
            store_vector(results + row * pitch + column, made);
        else
#pragma unroll
            for (int i = 0; i < 4 && column + i < n; i++)
                results[row * pitch + column + i] = made.at[i];
    }
}
@if selector then

extern "C" __global__ void write_scores(const float *found, long long count, Real *scores)
{
    if (long long at = (long long)blockIdx.x * blockDim.x + threadIdx.x; at < count)
        scores[at] = ${metric == "euclid" and "sqrt((Real)found[at])" or "found[at]"};
}

@  include(selector.template)
@  if asked.is_filtered then include "knn/mask_scores.cuh" end
@end

@include "common/lanes.cuh"
// A small, fixed sample of a matrix's rows, from which to guess where the data lies. A poor guess may
// only cost time, never accuracy.
constexpr int SAMPLES = 27;

// The golden ratio spreads the sample evenly, whatever period the rows have. `rows` must not be 0.
__device__ __forceinline__ size_t sampled_row(int i, unsigned rows) { return __umulhi((i + 1) * 0x9e3779b9u, rows); }

// A median of medians of three: outliers barely move it, and the middle of integers is an integer.
template <int COUNT, class T, class NumberOf> __device__ __forceinline__ T remedian(const T *values, NumberOf number_of)
{
    if constexpr (COUNT == 1) {
        return *values;
    } else {
        static_assert(COUNT % 3 == 0, "the sample is a power of three");
        constexpr int THIRD = COUNT / 3;
        T x = remedian<THIRD>(values, number_of), y = remedian<THIRD>(values + THIRD, number_of),
          z = remedian<THIRD>(values + 2 * THIRD, number_of);
        bool x_under_y = number_of(x) < number_of(y);
        return x_under_y == (number_of(y) < number_of(z)) ? y : x_under_y == (number_of(x) < number_of(z)) ? z : x;
    }
}

// Combines a value from each of a block's THREADS threads, and gives them all the result. It has two barriers.
template <int THREADS, class T, class Combine> __device__ __forceinline__ T reduce_block(T value, Combine combine)
{
    __shared__ T warps[THREADS / 32];
    value = combine_over_lanes<32>(value, combine);
    if (threadIdx.x % 32 == 0)
        warps[threadIdx.x / 32] = value;
    __syncthreads();
    value = warps[0];
#pragma unroll
    for (int warp = 1; warp < THREADS / 32; warp++)
        value = combine(value, warps[warp]);
    __syncthreads();
    return value;
}


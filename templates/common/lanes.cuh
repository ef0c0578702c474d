// Butterfly reductions, for a whole warp. Every lane of an aligned set of LANES gets the same bits.
template <int LANES, class T, class Combine> __device__ __forceinline__ T combine_over_lanes(T x, Combine combine)
{
#pragma unroll
    for (int distance = LANES / 2; distance; distance /= 2)
        x = combine(x, __shfl_xor_sync(~0u, x, distance));
    return x;
}

template <int LANES, class T> __device__ __forceinline__ T sum_over_lanes(T x)
{
    return combine_over_lanes<LANES>(x, [](T y, T z) { return y + z; });
}

template <int LANES, class T> __device__ __forceinline__ T least_over_lanes(T x)
{
    return combine_over_lanes<LANES>(x, [](T y, T z) { return min(y, z); });
}

template <int LANES, class T> __device__ __forceinline__ T greatest_over_lanes(T x)
{
    return combine_over_lanes<LANES>(x, [](T y, T z) { return max(y, z); });
}

@if target.has.redux then
// One instruction reduces a whole warp's 32-bit integers.
template <> __device__ __forceinline__ unsigned sum_over_lanes<32>(unsigned x) { return __reduce_add_sync(~0u, x); }
template <> __device__ __forceinline__ int sum_over_lanes<32>(int x) { return __reduce_add_sync(~0u, x); }
template <> __device__ __forceinline__ unsigned least_over_lanes<32>(unsigned x) { return __reduce_min_sync(~0u, x); }
template <> __device__ __forceinline__ unsigned greatest_over_lanes<32>(unsigned x) { return __reduce_max_sync(~0u, x); }

@end

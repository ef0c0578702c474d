// An inclusive prefix sum, for a whole warp: each lane gets the sum of its own value and those of the earlier lanes.
template <class T> __device__ __forceinline__ T sum_through_lane(T x)
{
#pragma unroll
    for (unsigned distance = 1; distance < 32; distance *= 2)
        if (T earlier = __shfl_up_sync(~0u, x, distance); threadIdx.x % 32 >= distance)
            x += earlier;
    return x;
}


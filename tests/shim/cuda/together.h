// What threads do together: barriers, shuffles, votes and reductions.
#pragma once

inline void __syncthreads() { shim_block_barrier(0); }
inline int __syncthreads_count(int vote) { return shim_block_barrier(vote); }
inline int __syncthreads_or(int vote) { return shim_block_barrier(vote) != 0; }
inline int __syncthreads_and(int vote) { return shim_block_barrier(!vote) == 0; }

namespace shim {

inline int lane()
{
    return (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % SHIM_WARP;
}

// One value from each live lane of a mask. Any other lane's is poison.
template <class T> struct gathered {
    static_assert(sizeof(T) <= 8);
    unsigned long long bits[SHIM_WARP];
    unsigned lanes;

    gathered(unsigned mask, T value)
    {
        unsigned long long mine = 0;
        __builtin_memcpy(&mine, &value, sizeof value);
        lanes = shim_warp_gather(mask, mine, bits);
    }

    T operator[](int lane) const
    {
        unsigned long long value = lanes >> lane & 1 ? bits[lane] : ~0ull;
        return load<T>(&value);
    }

    unsigned lanes_like(int other) const
    {
        unsigned same = 0;
        for (int i = 0; i < SHIM_WARP; i++)
            same |= unsigned(bits[i] == bits[other]) << i;
        return same & lanes;
    }
};

template <class T, class Combine> T reduce(unsigned mask, T value, Combine combine)
{
    gathered<T> all(mask, value);
    for (int i = 0; i < SHIM_WARP; i++)
        if (all.lanes >> i & 1 && i != lane())
            value = combine(value, all[i]);
    return value;
}

} // namespace shim

inline void __syncwarp(unsigned mask = ~0u) { shim::gathered<int>(mask, 0); }

template <class T> T __shfl_sync(unsigned mask, T value, int source, int width = SHIM_WARP)
{
    return shim::gathered<T>(mask, value)[(shim::lane() & -width) | (source & (width - 1))];
}

template <class T> T __shfl_up_sync(unsigned mask, T value, unsigned by, int width = SHIM_WARP)
{
    int lane = shim::lane();
    return shim::gathered<T>(mask, value)[lane % width >= int(by) ? lane - by : lane];
}

template <class T> T __shfl_down_sync(unsigned mask, T value, unsigned by, int width = SHIM_WARP)
{
    int lane = shim::lane();
    return shim::gathered<T>(mask, value)[lane % width + int(by) < width ? lane + by : lane];
}

template <class T> T __shfl_xor_sync(unsigned mask, T value, int flip, int width = SHIM_WARP)
{
    int lane = shim::lane(), source = lane ^ flip;
    return shim::gathered<T>(mask, value)[source / width <= lane / width ? source : lane];
}

template <class T> unsigned __match_any_sync(unsigned mask, T value)
{
    return shim::gathered<T>(mask, value).lanes_like(shim::lane());
}

inline unsigned __ballot_sync(unsigned mask, int vote)
{
    shim::gathered<bool> all(mask, vote);
    unsigned agreeing = all.lanes_like(shim::lane());
    return vote ? agreeing : all.lanes & ~agreeing;
}

inline int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
inline int __all_sync(unsigned mask, int vote) { return __ballot_sync(mask, !vote) == 0; }

#define SHIM_REDUCE(name, result) \
    template <class T> T __reduce_##name##_sync(unsigned mask, T value) \
    { \
        return shim::reduce(mask, value, [](T x, T y) { return result; }); \
    }

SHIM_REDUCE(add, x + y)
SHIM_REDUCE(min, min(x, y))
SHIM_REDUCE(max, max(x, y))
SHIM_REDUCE(and, x & y)
SHIM_REDUCE(or, x | y)
SHIM_REDUCE(xor, x ^ y)

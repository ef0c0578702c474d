@include "common/lanes.cuh"
@include "ptx/half.cuh"
// fp32 on fp16 tensor cores. Each row is scaled by a power of two, so that its largest element is
// just under 2^15, and rounded to fp16's 11 bits.
// With two parts, what that leaves, times 2^11, is rounded again: a high and a low part hold 22 bits
// between them. In a packed line they alternate, 64 elements at a time.

// The magnitudes in a row, as bits. All zeros is the empty range, and both fields only grow.
struct Range {
    unsigned largest, negated_least; // the second passes over zeros

    __device__ __forceinline__ void cover(float x)
    {
        unsigned bits = __float_as_uint(x) & 0x7fffffff;
        largest = max(largest, bits), negated_least = max(negated_least, 0u - bits);
    }

    template <int LANES> __device__ __forceinline__ Range of_lanes() const
    {
        return {greatest_over_lanes<LANES>(largest), greatest_over_lanes<LANES>(negated_least)};
    }

    // What a row of d elements is divided by, limited so that the product of two scales is a normal
    // number. It is 0 if the row would lose too much: such rows are left out, and fixed up later.
    __device__ __forceinline__ float scale(int d) const
    {
        float unit = __uint_as_float(min(max((int)(largest >> 23) - 14, 127 - 63), 127 + 63) << 23);
@if has_vectors then
        bool precise = __uint_as_float(largest) >= unit; // a distance's error is relative to whole rows
@elseif parts > 1 then
        // The parts resolve 2^-36, which must stay under a quarter of the tolerance on any element.
        bool precise = __uint_as_float(0u - negated_least) * fmaxf(4e-6f, 1.2e-7f * sqrtf(d)) >= unit * 0x1p-34f;
@else
        bool precise = __uint_as_float(0u - negated_least) >= unit * 0x1p-14f; // all are normal in fp16
@end
        return (precise && __uint_as_float(largest) < unit * 0x1p15f) || largest == 0 ? unit : 0;
    }
};

__device__ __forceinline__ size_t split_column(unsigned column) { return (size_t)(column / 64) * (64 * PARTS) + column % 64; }

template <int WIDTH, class ScaleOf>
__device__ __forceinline__ void store_split(Half *line, unsigned column, Vector<float, WIDTH> vector, ScaleOf scale_of)
{
    Vector<Half, WIDTH> parts[PARTS];
#pragma unroll
    for (int i = 0; i < WIDTH; i++) {
        float inverse = __uint_as_float((254u << 23) - __float_as_uint(scale_of(i)));
        float scaled = scale_of(i) == 0 ? 0 : vector.at[i] * inverse;
        parts[0].at[i] = to_half(scaled);
        if constexpr (PARTS > 1)
            parts[1].at[i] = to_half((scaled - from_half(parts[0].at[i])) * (1 / LOW_UNIT));
    }
#pragma unroll
    for (int part = 0; part < PARTS; part++)
        store_vector(line + split_column(column) + part * 64, parts[part]);
}


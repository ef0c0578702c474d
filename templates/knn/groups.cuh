// A screen gives each pair an estimate, lower for a better pair, and keeps only the two lowest of
// each group of rows.

constexpr float FAR = 0x1p100f; // the estimate of a row that cannot matter; of one that always might, -FAR

struct alignas(8) Record {
    float best, second; // the low bits of `best` are its row's slot

    __device__ __forceinline__ void add(float estimate)
    {
        second = fminf(second, fmaxf(best, estimate));
        best = fminf(best, estimate);
    }
};

// Rows are dealt to the groups like cards, each round from a different group onwards. So like rows
// rarely share a group, whether they are adjacent in the corpus or come at regular intervals.
struct Groups {
    unsigned rows, count, slots; // count * slots >= rows, and the rest is padding

    __device__ unsigned turn(unsigned slot) const { return __umulhi(slot * 0x9e3779b9u, count); }
    __device__ unsigned wrapped(unsigned group) const { return group < count ? group : group - count; }
    __device__ unsigned row(unsigned group, unsigned slot) const { return slot * count + wrapped(group + turn(slot)); }
    __device__ unsigned slot_mask() const { return (1u << (32 - __clz(slots - 1))) - 1; }
};

__device__ __forceinline__ float tagged(float estimate, unsigned mask, unsigned tag)
{
    return __uint_as_float((__float_as_uint(estimate) & ~mask) | tag);
}


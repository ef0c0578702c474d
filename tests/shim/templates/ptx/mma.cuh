// Stands in for templates/ptx/mma.cuh on the CPU.

// Where a warp pools its lanes' values. There are two, used in turn, so that a lane which runs
// ahead to the next instruction overwrites nothing that the others have yet to read.
template <class Pool> Pool &next_pool()
{
    static Pool pools[SHIM_MAX_THREADS / SHIM_WARP][2];
    static bool turns[SHIM_MAX_THREADS];
    return pools[threadIdx.x / SHIM_WARP][turns[threadIdx.x] ^= 1];
}

// These touch only registers and pools, and the sanitizers would make them several times slower.
#define UNCHECKED __attribute__((noinline, no_sanitize("address", "undefined"))) inline

UNCHECKED void meet_whole_warp()
{
    unsigned long long unused[SHIM_WARP];
    if (shim_warp_gather(~0u, 0, unused) != ~0u)
        shim_fault("a matrix instruction lacks some lanes of its warp");
}

struct Factors {
    double x[16][16], y[8][16];
};

@if element.size == 8 then
UNCHECKED void mma(double (&s)[4], const double (&x)[2], const double (&y)[1])
{
    Factors &all = next_pool<Factors>();
    int g = threadIdx.x % 32 / 4, t = threadIdx.x % 4;
    all.x[g][t] = x[0], all.x[g + 8][t] = x[1], all.y[g][t] = y[0];
    meet_whole_warp();
    for (int i = 0; i < 4; i++)
        for (int p = 0; p < 4; p++)
            s[i] = __builtin_fma(all.x[g + i / 2 * 8][p], all.y[2 * t + i % 2][p], s[i]);
}
@else
UNCHECKED void unpack_pair(double *to, unsigned word)
{
@  if element.name == "bf16" then
    to[0] = __builtin_bit_cast(float, word << 16), to[1] = __builtin_bit_cast(float, word & 0xffff0000);
@  else
    to[0] = (float)__builtin_bit_cast(_Float16, (unsigned short)word);
    to[1] = (float)__builtin_bit_cast(_Float16, (unsigned short)(word >> 16));
@  end
}

// As sm_80 adds: eight exact products and the sum so far are cut to 25 bits of the largest among
// them, and their total to the 24 of fp32. Both cuts are towards zero.
UNCHECKED float add_eight(float sum, const double *x, const double *y)
{
    using Bits = unsigned long long;
    double terms[9], largest = 0, plain = 0, units = 0;
    for (int p = 0; p < 9; p++) {
        plain += terms[p] = p < 8 ? x[p] * y[p] : sum;
        largest = __builtin_fabs(terms[p]) > largest ? __builtin_fabs(terms[p]) : largest;
    }
    if (largest == 0 || !__builtin_isfinite(plain))
        return plain;
    double unit = __builtin_bit_cast(double, __builtin_bit_cast(Bits, largest) >> 52 << 52) * 0x1p-24, inverse = 1 / unit;
    for (double term : terms)
        units += (int)(term * inverse);
    return __builtin_bit_cast(double, __builtin_bit_cast(Bits, units * unit) >> 29 << 29);
}

UNCHECKED void mma(float (&s)[4], const unsigned (&x)[4], const unsigned (&y)[2])
{
    Factors &all = next_pool<Factors>();
    int g = threadIdx.x % 32 / 4, t = threadIdx.x % 4;
    for (int i = 0; i < 4; i++)
        unpack_pair(&all.x[g + i % 2 * 8][i / 2 * 8 + 2 * t], x[i]);
    for (int i = 0; i < 2; i++)
        unpack_pair(&all.y[g][i * 8 + 2 * t], y[i]);
    meet_whole_warp();
    for (int i = 0; i < 4; i++)
        for (int p = 0; p < 16; p += 8)
            s[i] = add_eight(s[i], &all.x[g + i / 2 * 8][p], &all.y[2 * t + i % 2][p]);
}

template <bool TRANSPOSE> __attribute__((noinline)) void load_matrices(unsigned (&to)[4], const void *row)
{
    struct alignas(16) Row {
        unsigned short at[8];
    };
    auto &rows = next_pool<Row[32]>();
    int lane = threadIdx.x % 32, g = lane / 4, t = lane % 4;
    rows[lane] = *(const Row *)row;
    meet_whole_warp();
    for (int i = 0; i < 4; i++) {
        auto element = [&](int p) -> unsigned { return TRANSPOSE ? rows[8 * i + p].at[g] : rows[8 * i + g].at[p]; };
        to[i] = element(2 * t) | element(2 * t + 1) << 16;
    }
}
@end


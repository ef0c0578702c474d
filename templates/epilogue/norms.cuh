// A norm that sums could overflow with becomes NaN, which nothing trusts. Rows past the end are
// infinitely far away, so that they raise no doubt.
__device__ __forceinline__ Real usable_norm(Real norm)
{
    return norm <= ${problem.real.size == 4 and "0x1p120f" or "0x1p1000"} ? norm : __uint_as_float(0x7fffffff);
}

#define PADDING_NORM __uint_as_float(0x7f800000)


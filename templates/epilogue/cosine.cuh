@include "ptx/math.cuh"
// Cosine distance from a product. A row's "norm" is kept as the reciprocal of its length.
@local single = problem.real.size == 4

// Only zeros leave the sum 0, even where squares underflow.
__device__ __forceinline__ Real add_square(Real sum, Real x)
{
    constexpr Real TINY = ${single and "0x1p-126f" or "0x1p-1022"};
    return sum + (x != 0 && x * x < TINY ? TINY : x * x);
}

// A norm that products could overflow or underflow with becomes NaN, which nothing trusts.
__device__ __forceinline__ Real usable_norm(Real norm)
{
    return norm == 0 ? 0 : norm >= ${single and "0x1p-80f && norm <= 0x1p120f" or "0x1p-900 && norm <= 0x1p1000"} ? 1 / sqrt(norm) : NOT_A_NUMBER;
}
#define PADDING_NORM 0

__device__ __forceinline__ Real gap_of(Real product, Real x_norm, Real y_norm) { return fma(-product, x_norm * y_norm, Real(1)); }
__device__ __forceinline__ Real distance_of(Real gap) { return fabs(gap); } // rounding can make it negative


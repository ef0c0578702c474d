@include "ptx/math.cuh"
// Euclidean distance from a product. The gap is its square.

__device__ __forceinline__ Real add_square(Real sum, Real x) { return fma(x, x, sum); }

// A norm that sums could overflow with becomes NaN, which nothing trusts. Rows past the end are
// ${adds_norms and "all but " or ""}infinitely far away, so that they raise no doubt.
__device__ __forceinline__ Real usable_norm(Real norm) { return norm <= ${problem.real.size == 4 and "0x1p120f" or "0x1p1000"} ? norm : NOT_A_NUMBER; }
#define PADDING_NORM ${adds_norms and "0x1p126f" or "INFINITE"}

@if not adds_norms then
__device__ __forceinline__ Real gap_of(Real product, Real x_norm, Real y_norm) { return fma(product, Real(-2), x_norm + y_norm); }
@end
__device__ __forceinline__ Real distance_of(Real gap) { return ${epilogue.takes_root and "quick_sqrt(gap)" or "gap"}; }


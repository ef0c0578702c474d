// For finishing a whole matrix: in fp32, one instruction that is within 2 ulp.
__device__ __forceinline__ Real quick_sqrt(Real x)
{
@if problem.real.size == 4 then
    asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
@else
    return sqrt(x);
@end
}

// Unlike fmin, it does not lose a NaN.
__device__ __forceinline__ Real min_or_nan(Real x, Real y)
{
@if problem.real.size == 4 and target.capability >= 80 then
    asm("min.NaN.f32 %0, %0, %1;" : "+f"(x) : "f"(y));
    return x;
@else
    return y < x || y != y ? y : x;
@end
}


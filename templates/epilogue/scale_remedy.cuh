@include "epilogue/mend.cuh"
// Rows that could not be split counted as zeros. Their products are added now, in plain arithmetic.
struct Remedy {
    static constexpr bool BY_THE_PATCH = true;
    const float *x_scales, *y_scales;
    Real alpha;

    __device__ bool doubts(Place at, Real) const { return x_scales[at.row] == 0 || y_scales[at.column] == 0; }

    static __device__ Real add_term(Real sum, Real x, Real y) { return fma(x, y, sum); }
    static __device__ bool in_range(Real sum) { return fabs(sum) < INFINITE; }
    __device__ Real result_of(Real sum, Real stored) const { return fma(alpha, sum, stored); }

    __device__ Real careful(const Mending &job, Place at, Real stored) const
    {
        return (Real)(alpha * warp_sum(job.d, [&](int p) { return (double)job.a.at(at.row, p) * job.b.at(at.column, p); }) + stored);
    }
};

extern "C" __global__ void __launch_bounds__(MEND_THREADS)
mend(const Input *x, const Input *y, long long x_pitch, long long y_pitch, int d, const float *x_scales, const float *y_scales,
     Output *out, long long pitch, unsigned rows, unsigned columns, const unsigned char *doubts${any_depth and ", Real alpha" or ""})
{
    Mending job{{x, ${x_across and "1, x_pitch" or "x_pitch, 1"}}, {y, ${y_across and "1, y_pitch" or "y_pitch, 1"}}, d, out, pitch, {rows, columns}};
    mend_patches(Remedy{x_scales, y_scales, ${any_depth and "alpha" or 1}}, job, doubts);
}


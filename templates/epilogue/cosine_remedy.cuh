// The tolerance is absolute, so nothing cancels: only NaN is doubted.
__device__ __forceinline__ Real trusted_from(Real) { return -1; }

struct Remedy {
    static constexpr bool BY_THE_PATCH = false;
    const Real *norms;

    __device__ bool doubts(Place, Real stored) const { return stored != stored; }

    __device__ Real careful(const Mending &job, Place at, Real) const
    {
        double a_unit = safe_unit(job.d, [&](int p) { return job.a.at(at.row, p); });
        double b_unit = safe_unit(job.d, [&](int p) { return job.b.at(at.column, p); });
        auto x = [&](int p) { return job.a.at(at.row, p) * (1 / a_unit); };
        auto y = [&](int p) { return job.b.at(at.column, p) * (1 / b_unit); };
        double lengths = sqrt(warp_sum(job.d, [&](int p) { return x(p) * x(p); })) *
                         sqrt(warp_sum(job.d, [&](int p) { return y(p) * y(p); }));
        double product = warp_sum(job.d, [&](int p) { return x(p) * y(p); });
        return (Real)(lengths == 0 ? 1 : fabs(1 - product / lengths));
    }
};


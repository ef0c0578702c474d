// |x|^2 + |y|^2 - 2 x.y cancels where a distance is small against the norms. A squared distance
// is within its tolerance if it reaches this limit, for the norm of either of its two rows. The
// second term covers underflow.
__device__ __forceinline__ Real trusted_from(Real norm)
{
    return norm * Real(${("%.3g"):format(trust)}) + Real(${problem.real.size == 4 and "0x1p-108" or "0x1p-980"} * D);
}

// The others are worked out from the differences themselves.
struct Remedy {
    static constexpr bool BY_THE_PATCH = true;
    const Real *norms; // of ${swapped and "a" or "b"}

    __device__ bool doubts(Place at, Real stored) const
    {
        Real gap = ${epilogue.takes_root and "stored * stored" or "stored"};
        return !(gap >= trusted_from(norms[at.${swapped and "row" or "column"}]) && gap < INFINITE);
    }

    static __device__ Real add_term(Real sum, Real x, Real y) { return fma(x - y, x - y, sum); }
    static __device__ bool in_range(Real sum) { return sum >= trusted_from(0) && sum < INFINITE; }
    static __device__ Real result_of(Real sum, Real) { return distance_of(sum); }

    __device__ Real careful(const Mending &job, Place at, Real) const
    {
        auto difference = [&](int p) { return (double)job.a.at(at.row, p) - (double)job.b.at(at.column, p); };
        double unit = safe_unit(job.d, difference);
        double sum = warp_sum(job.d, [&](int p) { return (difference(p) * (1 / unit)) * (difference(p) * (1 / unit)); });
        return (Real)(${epilogue.takes_root and "sqrt(sum) * unit" or "sum * unit * unit"});
    }
};


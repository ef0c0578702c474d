// |x|^2 + |y|^2 - 2 x.y cancels where a distance is small against the norms. Those distances are
// recomputed from the differences themselves.
struct Epilogue : Distance {
    static constexpr Real LEAST_TRUSTED = ${problem.real.size == 4 and "0x1p-108" or "0x1p-980"} * D; // below this, terms may have underflowed
    const Centre *centre;
    Real trust;

    __device__ Epilogue(const Centre *centre) : centre(centre) {}
    __device__ void load() { trust = centre->trust; }

    // A squared distance is within its tolerance if it reaches this, for the norm of either of its two rows.
    __device__ Real trusted_from(Real norm) const { return norm * trust + LEAST_TRUSTED; }
};

struct Recompute {
    static constexpr bool BY_THE_PAIR = true, BY_THE_PATCH = true;
    static constexpr int PAIR_LANES = ${pair_sweep.lanes}, PAIR_BATCH = ${pair_sweep.batch}; // loads of each row that a lane has in flight
    static constexpr bool UNDERFLOWS = ${problem.precision ~= "fp16"}; // the square of a difference can; in fp16 none is so small
    const Real *norms; // of the matrix that is y
    Epilogue epilogue;

    __device__ void load() { epilogue.load(); }

@if expression then
    __device__ bool is_due(Coord, Real stored) const { return stored != stored; }
@else
    __device__ bool is_due(Coord at, Real stored) const
    {
        Real squared = Epilogue::value_of(stored);
        return !(squared >= epilogue.trusted_from(norms[SWAPPED ? at.row : at.column]) && squared < INFINITE);
    }
@end

    static __device__ Real add_term(Real sum, Real x, Real y) { return fma(x - y, x - y, sum); }
    static __device__ bool in_range(Real sum) { return (!UNDERFLOWS || sum >= Epilogue::LEAST_TRUSTED) && sum < INFINITE; }
    static __device__ Real result_of(Real sum, Real) { return sum == 0 ? 0 : Epilogue::apply(sum); } // the quick root needs a positive number

    // Each batch is a chain of its own, and many chains are added in fp64. Only equal rows give 0.
    static __device__ __forceinline__ Real sum_pair(const Matrices &job, Coord at)
    {
        constexpr int STRIDE = PAIR_LANES * LOAD_WIDTH;
        const Input *a = job.a.data + (size_t)at.row * D, *b = job.b.data + (size_t)at.column * D;
        ${pair_sweep.batches > 16 and "double" or "Real"} total = 0;
        bool differ = false;
#pragma unroll 1
        for (int batch = 0; batch < ${pair_sweep.batches}; batch++) {
            int first = batch * PAIR_BATCH * STRIDE + threadIdx.x % PAIR_LANES * LOAD_WIDTH;
            Vector<Input, LOAD_WIDTH> x[PAIR_BATCH] = {}, y[PAIR_BATCH] = {};
#pragma unroll
            for (int i = 0; i < PAIR_BATCH; i++)
                if (first + i * STRIDE < D)
                    x[i] = load_vector<LOAD_WIDTH>(a + first + i * STRIDE), y[i] = load_vector<LOAD_WIDTH>(b + first + i * STRIDE);
            Real sum = 0;
#pragma unroll
            for (int i = 0; i < PAIR_BATCH * LOAD_WIDTH; i++) {
                Real from = widen(x[i / LOAD_WIDTH].at[i % LOAD_WIDTH]), to = widen(y[i / LOAD_WIDTH].at[i % LOAD_WIDTH]);
                sum = add_term(sum, from, to);
                differ |= from != to;
            }
            total += sum;
        }
        if (UNDERFLOWS && differ && total == 0)
            total = ${problem.real.size == 4 and "0x1p-126f" or "0x1p-1022"};
        return (Real)sum_over_lanes<PAIR_LANES>(total);
    }

    // The squared distance itself may be out of range, so the root is taken of a scaled one.
    __device__ Real at_any_scale(const Matrices &job, Coord at, Real) const
    {
        auto difference = [&](int p) { return (double)job.a.at(at.row, p) - (double)job.b.at(at.column, p); };
        double unit = safe_unit(job.d, difference);
        double sum = warp_sum(job.d, [&](int p) { return (difference(p) * (1 / unit)) * (difference(p) * (1 / unit)); });
        return (Real)(Epilogue::TAKES_ROOT ? sqrt(sum) * unit : sum * unit * unit);
    }
};


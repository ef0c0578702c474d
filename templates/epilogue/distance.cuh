@include(epilogue.metric)
@include "load/pack.cuh"
@include "epilogue/mend.cuh"
@include(epilogue.remedy)
extern "C" __global__ void __launch_bounds__(MEND_THREADS)
mend(const Input *a, const Input *b, Output *out, unsigned m, unsigned n, const Real *norms, const unsigned char *doubts)
{
    mend_patches(Remedy{norms}, {{a, D, 1}, {b, D, 1}, D, out, n, {m, n}}, doubts);
}

#define EPILOGUE_PARAMETERS , const Real *x_norms, const Real *y_norms, unsigned char *doubts
#define EPILOGUE_ARGUMENTS , x_norms, y_norms, doubts

// Stores distances, and flags the patches that `mend` must look at.
struct Epilogue {
    Extent result;
    const Real *x_norms, *y_norms;
    unsigned char *doubts;
    Real row_norms[Fragment::ROWS];
    Vector<Real, Fragment::ADJACENT> column_norms[Fragment::COLUMNS / Fragment::ADJACENT];

@if begins_late then
    __device__ __forceinline__ void prefetch(const Fragment &at)
    {
@  if resident == "none" then
        prefetch_rows(x_norms, at);
@  end
        prefetch_columns(y_norms, at);
    }

@end
    // A mainloop calls this before it multiplies, if it can, to hide the loads.
    __device__ __forceinline__ void begin(const Fragment &at)
    {
@if resident == "none" then
#pragma unroll
        for (int r = 0; r < Fragment::ROWS; r++)
            row_norms[r] = x_norms[at.row(r)];
@end
#pragma unroll
        for (int c = 0; c < Fragment::COLUMNS; c += Fragment::ADJACENT)
            column_norms[c / Fragment::ADJACENT] = load_vector<Fragment::ADJACENT>(y_norms + at.column(0) + (int)(at.column(c) - at.column(0)));
    }

    __device__ __forceinline__ void doubt(const Fragment &at, int r) { flag_patches(doubts, result, at.row(r), at.column(0)); }

    __device__ __forceinline__ void finish(Fragment &sums, Store &store)
    {
        Real least[Fragment::ROWS];
#pragma unroll
        for (Real &gap : least)
            gap = INFINITE;
        store.write(sums, [&](int r, int c) {
            Real gap = gap_of(sums.at(r, c), row_norms[r], column_norms[c / Fragment::ADJACENT].at[c % Fragment::ADJACENT]);
            least[r] = min_or_nan(least[r], gap);
            return distance_of(gap);
        });
#pragma unroll
        for (int r = 0; r < Fragment::ROWS; r++)
            if (!(least[r] >= trusted_from(row_norms[r])))
                doubt(sums, r);
    }
};


@include "ptx/math.cuh"
@include "epilogue/norms.cuh"
@include "load/pack.cuh"
// |x|^2 + |y|^2 - 2 x.y cancels where a distance is small against the norms. A squared distance
// is within its tolerance if it reaches this limit, for the norm of either of its two rows.
__device__ __forceinline__ Real trusted_from(Real norm)
{
    return norm * Real(${("%.3g"):format(trust)}) + Real(${problem.real.size == 4 and "0x1p-108" or "0x1p-980"} * D); // the second term covers underflow
}

@include "epilogue/mend.cuh"
#define EPILOGUE_PARAMETERS , const Real *x_norms, const Real *y_norms, unsigned char *doubts
#define EPILOGUE_ARGUMENTS , x_norms, y_norms, doubts

// Stores distances, and flags the patches that `mend` must look at.
struct Epilogue {
    Extent result;
    const Real *x_norms, *y_norms;
    unsigned char *doubts;
    Real row_norms[Fragment::ROWS];
    Vector<Real, Fragment::ADJACENT> column_norms[Fragment::COLUMNS / Fragment::ADJACENT];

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
            column_norms[c / Fragment::ADJACENT] = load_vector<Fragment::ADJACENT>(y_norms + at.column(c));
    }

    __device__ __forceinline__ void doubt(unsigned row, unsigned first_column)
    {
#pragma unroll 1
        for (unsigned column = first_column; column < min(first_column + TILE_N, result.columns); column += PATCH)
            doubts[${swapped and "patch_of(column, row, result.rows)" or "patch_of(row, column, result.columns)"}] = 1;
    }

    template <class Store> __device__ __forceinline__ void finish(Fragment &sums, Store &store)
    {
        Real least[Fragment::ROWS];
#pragma unroll
        for (Real &square : least)
            square = PADDING_NORM;
        store.write(sums, [&](int r, int c) {
            Real norms = row_norms[r] + column_norms[c / Fragment::ADJACENT].at[c % Fragment::ADJACENT];
            Real square = fma(sums.at(r, c), Real(-2), norms);
            least[r] = min_or_nan(least[r], square);
            return ${epilogue.squared and "square" or "quick_sqrt(square)"};
        });
#pragma unroll
        for (int r = 0; r < Fragment::ROWS; r++)
            if (!(least[r] >= trusted_from(row_norms[r])) && sums.row(r) < result.rows)
                doubt(sums.row(r), sums.column(0) / TILE_N * TILE_N);
    }
};


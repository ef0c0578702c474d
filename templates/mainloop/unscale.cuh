struct Scales {
    const float *x, *y;
};

// Undoes the powers of two that brought each row into fp16's range. A row that could not be split
// has the scale 0: its sums are 0, and are left to `mend`.
__device__ __forceinline__ void unscale(Fragment &sums, Scales scales, Epilogue &epilogue)
{
    float theirs[Fragment::COLUMNS], least = 1;
#pragma unroll
    for (int c = 0; c < Fragment::COLUMNS; c++) {
        theirs[c] = scales.y[min(sums.column(c), epilogue.result.columns - 1)];
        least = fminf(least, theirs[c]);
    }
#pragma unroll
    for (int r = 0; r < Fragment::ROWS; r++) {
        float own = scales.x[min(sums.row(r), epilogue.result.rows - 1)];
#pragma unroll
        for (int c = 0; c < Fragment::COLUMNS; c++)
            sums.at(r, c) *= own * theirs[c];
        if (own == 0 || least == 0)
            epilogue.doubt(sums, r);
    }
}


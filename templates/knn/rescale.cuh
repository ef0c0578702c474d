@local single = asked.real.size == 4
// A pair whose sums overflowed or underflowed is summed again, scaled into range by powers of two.
constexpr Score SHRINK = ${single and "0x1p-80f" or "0x1p-540"}, MAGNIFY = ${single and "0x1p88f" or "0x1p600"};

__device__ __forceinline__ Score unit_for(Score sum)
{
    return is_in_range(sum) ? 1 : fabs(sum) < TINY_SUM ? MAGNIFY : SHRINK;
}

__device__ __forceinline__ bool needs_rescaling(Sums<Score> sums)
{
    return ${metric == "cosine" and "!is_in_range(sums.at[1]) || !is_in_range(sums.at[2])" or "!is_in_range(sums.at[0])"};
}

struct ScaledTerms {
    Sums<Score> plain; // what the first attempt gave

    __device__ __forceinline__ void add(Sums<Score> &sums, Score a, Score b) const
    {
@if metric == "euclid" then
        PlainTerms{}.add(sums, (a - b) * unit_for(plain.at[0]), 0);
@elseif metric == "dot" then
        Score unit = unit_for(plain.at[0]); // on the factor that has room for it, and on both if shrinking
        Score lesser = fabs(a) < fabs(b) ? a : b, greater = fabs(a) < fabs(b) ? b : a;
        PlainTerms{}.add(sums, lesser * unit, greater * fmin(unit, Score(1)));
@else
        PlainTerms{}.add(sums, a * unit_for(plain.at[1]), b * unit_for(plain.at[2]));
@end
    }

    __device__ __forceinline__ Score score(Sums<Score> sums) const
    {
@if metric == "euclid" then
        return score_from(sums) / unit_for(plain.at[0]);
@elseif metric == "dot" then
        Score unit = unit_for(plain.at[0]);
        if (unit > 1 && !is_finite(sums.at[0])) // the sum was small because large terms cancelled
            return plain.at[0];
        return sums.at[0] / unit / fmin(unit, Score(1));
@else
        return score_from(sums);
@end
    }
};

// For a whole warp. Each lane brings the plain sums of its team's row `lane % count`.
__device__ __noinline__ Score rescaled_score(const Coordinate *query, const Coordinate *b, unsigned row, int count, Sums<Score> plain)
{
    Score score = score_from(plain);
    for (int c = 0; c < count; c++) {
        bool mine = threadIdx.x % count == c && needs_rescaling(plain);
        if (!__any_sync(~0u, mine))
            continue;
        ScaledTerms terms;
        for (int i = 0; i < plain.COUNT; i++)
            terms.plain.at[i] = __shfl_sync(~0u, plain.at[i], c, TEAM);
        const Coordinate *queries[] = {query}, *rows[] = {b + (size_t)__shfl_sync(~0u, row, c, TEAM) * TERMS};
        Sums<Score> sums[1];
        sum_pairs<1, 1, 4>(queries, rows, terms, sums);
        if (mine)
            score = terms.score(sums[0]);
    }
    return score;
}


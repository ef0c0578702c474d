@include "knn/rows.cuh"
@include "select/keys.cuh"
@local single, rescales = asked.real.size == 4, asked.precision ~= "fp16" and not is_integer
@local Partial, widen = is_integer and "int" or "Score", is_integer and "unsigned" or "widen"
// The one definition of a score. Every path comes here, and the order of the sums depends on the
// type and the length of a row alone, so a pair's score is always the same bits.
//
// A team of lanes takes a row's pieces in turn. Each lane sums its terms in chains, by fused
// multiply-adds, and the lanes' sums meet in a butterfly. For integers every sum is exact.
constexpr int TEAM = 8, CHAINS = ${chains}, CHAIN_PIECES = ${chain_pieces};
using Total = ${chains > 1 and "double" or Partial};

// The sums that one pair needs.
template <class T> struct Sums {
@if metric == "cosine" then
    static constexpr int COUNT = 3; // a.b, a.a and b.b
@else
    static constexpr int COUNT = 1;
@end
    T at[COUNT];
};

struct PlainTerms {
@if is_integer then
    __device__ __forceinline__ void add(Sums<int> &sums, unsigned a, unsigned b) const
    {
        sums.at[0] = ${(metric == "euclid" or metric == "hamming") and "add_squared_differences" or "add_products<true>"}(a, b, sums.at[0]);
@  if metric == "cosine" then
        sums.at[1] = add_products<true>(a, a, sums.at[1]);
        sums.at[2] = add_products<true>(b, b, sums.at[2]);
@  end
    }
@else
    __device__ __forceinline__ void add(Sums<Score> &sums, Score a, Score b) const
    {
@if metric == "euclid" then
        sums.at[0] = fma(a - b, a - b, sums.at[0]);
@else
        sums.at[0] = fma(a, b, sums.at[0]);
@end
@if metric == "cosine" then
        sums.at[1] = fma(a, a, sums.at[1]);
        sums.at[2] = fma(b, b, sums.at[2]);
@end
    }
@end
};

// For a whole warp. Adds STEPS of a lane's pieces. Those of the rows, which may be far away, are all in flight together.
template <int STEPS, int R, int C, class Terms>
__device__ __forceinline__ void add_pieces(Sums<${Partial}> (&sums)[R][C], const Coordinate *const (&a)[R],
                                           const Coordinate *const (&b)[C], int step, Terms terms)
{
    constexpr bool RAGGED = CHAINS * CHAIN_PIECES * TEAM * WIDTH > TERMS; // else no load need be tested
    auto load = [](const Coordinate *row, int at) { return RAGGED ? load_piece(row, at) : load_vector<WIDTH>(row + at); };
    int first = (step * TEAM + threadIdx.x % TEAM) * WIDTH;
    Piece y[STEPS][C];
#pragma unroll
    for (int i = 0; i < STEPS * C; i++)
        y[i / C][i % C] = load(b[i % C], first + i / C * TEAM * WIDTH);
    if constexpr (STEPS > 1)
        __syncwarp(); // or the compiler puts off most of those loads, to save registers
#pragma unroll
    for (int i = 0; i < STEPS * R; i++) {
        Piece x = load(a[i % R], first + i / R * TEAM * WIDTH);
#pragma unroll
        for (int j = 0; j < WIDTH * C; j++)
            terms.add(sums[i % R][j % C], ${widen}(x.at[j / C]), ${widen}(y[i / R][j % C].at[j / C]));
    }
}

// Adds up each of C values over a team, and gives a lane the total of value `lane % C`. The sums are those of a butterfly
// for each value, but partners each keep half of the values, which saves most of the shuffles.
template <int C> __device__ __forceinline__ Total share_totals(Total (&values)[C])
{
#pragma unroll
    for (int distance = TEAM / 2; distance; distance /= 2)
#pragma unroll
        for (int c = 0; c < C && c < distance; c++) {
            Total low = values[c], high = values[(c + distance) % C];
            bool is_upper = threadIdx.x & distance;
            values[c] = (is_upper ? high : low) + __shfl_xor_sync(~0u, is_upper ? low : high, distance);
        }
    return values[0];
}

// Sums R queries against C rows, and gives each lane of the team those of row `lane % C`.
template <int R, int C, int UNROLL, class Terms>
__device__ __forceinline__ void sum_pairs(const Coordinate *const (&a)[R], const Coordinate *const (&b)[C], Terms terms,
                                          Sums<Score> (&mine)[R])
{
    constexpr int COUNT = Sums<Score>::COUNT;
    Total totals[R][COUNT][C] = {};
#pragma unroll 1
    for (int chain = 0; chain < CHAINS; chain++) {
        Sums<${Partial}> sums[R][C] = {};
#pragma unroll 1
        for (int step = 0; step + UNROLL <= CHAIN_PIECES; step += UNROLL)
            add_pieces<UNROLL>(sums, a, b, chain * CHAIN_PIECES + step, terms);
        if constexpr (CHAIN_PIECES % UNROLL > 0)
            add_pieces<CHAIN_PIECES % UNROLL>(sums, a, b, (chain + 1) * CHAIN_PIECES - CHAIN_PIECES % UNROLL, terms);
#pragma unroll
        for (int i = 0; i < R * C * COUNT; i++)
            totals[i / COUNT / C][i % COUNT][i / COUNT % C] += sums[i / COUNT / C][i / COUNT % C].at[i % COUNT];
    }
#pragma unroll
    for (int r = 0; r < R; r++) {
        mine[r].at[0] = (Score)share_totals(totals[r][0]);
@if metric == "cosine" then
        // A norm is the same for every partner, so one of them is used, and the compiler drops the others.
        mine[r].at[1] = (Score)sum_over_lanes<TEAM>(totals[r][1][0]);
        mine[r].at[2] = r > 0 ? mine[0].at[2] : (Score)share_totals(totals[0][2]);
@end
    }
}

__device__ __forceinline__ Score score_from(Sums<Score> sums)
{
@if metric == "euclid" then
    return sqrt(sums.at[0]);
@elseif metric == "dot" or metric == "hamming" then
    return sums.at[0];
@elseif is_integer then
    Score norms = sqrt(sums.at[1] * sums.at[2]); // with one root, a row is at exactly 0 from itself
    return norms == 0 ? 1 : fmin(fmax(1 - sums.at[0] / norms, 0.0), 2.0);
@else
    Score norms = sqrt(sums.at[1]) * sqrt(sums.at[2]);
    Score distance = norms == 0 ? 1 : 1 - sums.at[0] / norms;
    return distance < 0 ? 0 : distance > 2 ? 2 : distance; // rounding can take it past either end; NaN stays
@end
}

@if rescales then include "knn/rescale.cuh" end
// For a whole warp. Lane `c` of a team, for c < C, names a row. Each lane gets the scores of row `lane % C`
// against R queries.
template <int R, int C, int UNROLL>
__device__ __forceinline__ void measure(const Coordinate *const (&queries)[R], const Coordinate *b, unsigned row, Score (&scores)[R])
{
    const Coordinate *rows[C];
#pragma unroll
    for (int c = 0; c < C; c++)
        rows[c] = b + (size_t)__shfl_sync(~0u, row, c, TEAM) * TERMS;
    Sums<Score> sums[R];
    sum_pairs<R, C, UNROLL>(queries, rows, PlainTerms{}, sums);
#pragma unroll
    for (int r = 0; r < R; r++) {
        scores[r] = score_from(sums[r]);
@if rescales then
        if (__any_sync(~0u, needs_rescaling(sums[r])))
            scores[r] = rescaled_score(queries[r], b, row, C, sums[r]);
@end
    }
}

// The least key is the best. A key holds all of its score, but for the sign of a zero and the bits of a NaN.
using ScoreKeys = ${single and "FloatKeys" or "DoubleKeys"};
using Key = ScoreKeys::Key;

__device__ __forceinline__ Key key_of_score(Score score) { return key_of(${metric == "dot" and "-" or ""}score); }

__device__ __forceinline__ Score score_of_key(Key key)
{
@if metric == "dot" then
    key = key == ScoreKeys::OF_NAN ? key : 2 * ScoreKeys::OF_ZERO - key;
@end
    return number_of(key == ScoreKeys::OF_NAN ? ~Key(0) : key); // the NaN that selection pads with
}

// The best of the entries that an aligned set of LANES hold.
template <int LANES> __device__ __forceinline__ Entry<Key> best_over_lanes(Entry<Key> entry)
{
    Key key = least_over_lanes<LANES>(entry.key);
    return Entry<Key>::of(key, least_over_lanes<LANES>(entry.key == key ? entry.index : ~0u));
}


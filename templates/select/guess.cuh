// A guess at the bar that a slice will end with, from a sample that is spread over it. It is
// seldom too high, and it lets little more than k elements into the pool. Returns OF_NAN, which
// lets everything in, where a sample would not pay.
__device__ __forceinline__ Key guess_last_key(const Slice &slice, Best::Pool &pool, int k)
{
    constexpr int PIECE = 4, PIECES = THREADS * LOADS / PIECE; // memory is read in no less than 4 vectors
    constexpr float DEVIATIONS = 4;

    // Each thread takes the best of its share. The guess is too high only if `place` of those are among
    // the k best, and in a shuffled row their number is binomial.
    float chance = 1 - __expf(-float(k) * LOADS / max(slice.vectors, 1u)), mean = THREADS * chance;
    int place = int(mean + DEVIATIONS * sqrtf(mean * (1 - chance))) + 3;
    if (slice.tiles() < 4 || place > THREADS * 3 / 4)
        return Ranks::OF_NAN;

    Tile sample;
#pragma unroll
    for (int i = 0; i < LOADS; i++) {
        unsigned vector = (i * THREADS + threadIdx.x) / PIECE * (slice.vectors / PIECE / PIECES) * PIECE;
        sample.vectors[i] = __ldg(slice.body() + vector + threadIdx.x % PIECE);
    }
    Best leaders(pool, place, THREADS - 1, Ranks::OF_NAN);
    Key key = Ranks::OF_NAN;
#pragma unroll
    for (int i = 0; i < SHARE; i++)
        key = min(key, rank(sample.bits(i), 0).key);
    leaders.start_with(Ranked::of(key, threadIdx.x));
    leaders.keep_best(place + place / 16);
    return leaders.bar.key;
}


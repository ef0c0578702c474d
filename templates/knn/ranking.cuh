@include "select/selector.cuh"
// A block's search for one query's neighbours in one slice of the corpus.
constexpr int SEARCH_THREADS = ${refine_threads}, SEARCH_BATCH = ${refine_batch}, LISTED = ${listed};
constexpr unsigned WHOLES = LISTED / 4, SINGLES = LISTED - WHOLES;
using Best = Selector<Key, SEARCH_THREADS, ${capacity}>;

struct SearchMemory {
    Best::Pool pool;
    unsigned list[LISTED];          // single cells, and from the back, whole groups
    unsigned hits, corners, wholes; // how many of each it holds
    unsigned reached;
};
static_assert(sizeof(SearchMemory) <= ${search_shared}, "the plan gives it too little");

#define SLICE_PARAMETERS const Coordinate *a, const Coordinate *b, Score *scores, long long *indices, int k, unsigned first_row
#define SLICE_ARGUMENTS a, b, scores, indices, k, first_row

struct Ranking {
    static constexpr unsigned NO_ROW = ~0u;

    const Coordinate *query, *b;
    Score *scores;
    long long *indices;
    unsigned first_row, rows;
    Best best;

    // It starts from what the slices before this one found.
    __device__ __forceinline__ Ranking(Best::Pool &pool, size_t which, unsigned rows, SLICE_PARAMETERS)
        : query(a + which * TERMS), b(b), scores(scores + which * k), indices(indices + which * k), first_row(first_row),
          rows(rows), best(pool, k, first_row + rows, ScoreKeys::OF_NAN)
    {
        for (int i = threadIdx.x; first_row > 0 && i - (int)threadIdx.x < k; i += SEARCH_THREADS) {
            bool found = i < k && this->indices[i] >= 0;
            best.offer(found ? Entry<Key>::of(key_of_score(this->scores[i]), this->indices[i]) : Entry<Key>::none());
        }
    }

    // Scores row_at(i) for each i below `count`, unless it is past the slice's end.
    template <class RowAt> __device__ __forceinline__ void consider(unsigned count, RowAt row_at)
    {
        const Coordinate *queries[] = {query};
        unsigned lane = threadIdx.x % TEAM, mine = threadIdx.x / TEAM * SEARCH_BATCH + lane;
        for (unsigned first = 0; first < count; first += SEARCH_THREADS / TEAM * SEARCH_BATCH) {
            unsigned row = lane < SEARCH_BATCH && first + mine < count ? row_at(first + mine) : NO_ROW;
            Score score[1] = {};
            if (__any_sync(~0u, row < rows))
                measure<1, SEARCH_BATCH, ${refine_unroll}>(queries, b, row < rows ? row : 0, score);
            best.offer(row < rows ? Entry<Key>::of(key_of_score(score[0]), first_row + row) : Entry<Key>::none());
        }
    }

    // `found` is what best.sort() returned.
    __device__ __forceinline__ void write(int found) const
    {
        for (int i = threadIdx.x; i < best.k; i += SEARCH_THREADS) {
            scores[i] = score_of_key(i < found ? best.pool.entries[i].key : ScoreKeys::OF_NAN);
            indices[i] = i < found ? best.pool.entries[i].index : -1LL;
        }
    }
};


@include "select/selector.cuh"
@local own = follows and "search.own" or "blockIdx.x"
// From a query's records to its exact neighbours, a block for each query. First the rows with about the
// k lowest estimates are scored. The k-th best of those scores gives a limit on the estimate of any row
// that is as good, and then the rest of the rows under that limit are scored too.
constexpr int SEARCH_THREADS = ${refine_threads}, SEARCH_BATCH = ${refine_batch}, LISTED = ${listed};
using Best = Selector<Key, SEARCH_THREADS, ${capacity}>;

struct SearchMemory {
    Best::Pool pool;
    unsigned list[LISTED];          // single cells, and from the back, whole groups
    unsigned hits, corners, wholes; // how many of each it holds
    unsigned reached;
    Query query; // not in registers, which scoring needs
};
static_assert(sizeof(SearchMemory) <= ${search_shared}, "the plan must give a block this much shared memory");

@include "knn/first_limit.cuh"
@include "knn/candidates.cuh"
@if shortlists then include "knn/sddmm.cuh" end
// Scores row_at(i) for each i below `count`, unless it is past the slice's end.
template <class RowAt> __device__ __forceinline__ void score_rows(const Search &search, Best &best, unsigned count, RowAt row_at)
{
    const Coordinate *queries[] = {search.query(${own})};
    unsigned lane = threadIdx.x % TEAM, mine = threadIdx.x / TEAM * SEARCH_BATCH + lane;
    for (unsigned first = 0; first < count; first += SEARCH_THREADS / TEAM * SEARCH_BATCH) {
        unsigned row = lane < SEARCH_BATCH && first + mine < count ? row_at(first + mine) : NO_ROW;
@if asked.is_filtered then
        row = search.allows(row) ? row : NO_ROW;
@end
        Score score[1] = {};
        if (__any_sync(~0u, row < search.rows))
            measure<1, SEARCH_BATCH, ${refine_unroll}>(queries, search.b, row < search.rows ? row : 0, score);
        best.offer(row < search.rows ? Entry<Key>::of(key_of_score(score[0]), search.first_row + row) : Entry<Key>::none());
    }
}

@if shortlists then
// Offers the first `count` rows of the list, whose keys are known.
__device__ __forceinline__ void offer_scored(const Search &search, Best &best, const unsigned *list, unsigned count, const Key *keys)
{
    constexpr int EACH = 4;
    for (unsigned first = threadIdx.x; first - threadIdx.x < count; first += EACH * SEARCH_THREADS) {
        Entry<Key> entries[EACH];
        unsigned passed = 0;
#pragma unroll
        for (int j = 0; j < EACH; j++) {
            unsigned row = first + j * SEARCH_THREADS < count ? list[first + j * SEARCH_THREADS] : NO_ROW;
            entries[j] = ${asked.is_filtered and "search.allows(row)" or "row < search.rows"} ? Entry<Key>::of(keys[row], search.first_row + row) : Entry<Key>::none();
            passed |= unsigned(entries[j] <= best.threshold) << j;
        }
        best.offer<EACH>(passed, [&](int j) { return entries[j]; });
    }
}

@end
// Writes the query's neighbours, or else lists it as overflowed.
__device__ __forceinline__ void refine_query(const Search &search, SearchMemory &memory, Candidates candidates, const Frame &frame,
                                             unsigned budget, Overflow *overflow${shortlists and ", Shortlists lists" or ""})
{
    int k = search.k;
    unsigned mask = candidates.groups.slot_mask();
    auto limit_from = [&](Score score) { return limit_for(memory.query, frame, score, estimate_unit(frame)); };
    auto kth_score = [&] { return score_of_key(memory.pool.entries[k - 1].key); };
    auto give_up = [&](Score reached) {
        if (threadIdx.x == 0)
            overflow->add(${own}, reached);
    };
@if is_quantised then
    if (frame.most_queries == 0)
        return give_up(NOT_A_NUMBER);
@end
@if shortlists then
    Shortlists::Head head = lists.heads[blockIdx.x];
    float done = -4 * FAR, limit = head.limit;
@else
    float done = -4 * FAR, limit = first_limit(memory, candidates.bests, candidates.groups.count, ${sharers > 1 and "k + k / 2" or "k"});
@end
    Best best(memory.pool, k, search.first_row + search.rows, ScoreKeys::OF_NAN);
    if (search.first_row > 0) { // nothing that the earlier slices' k-th best beats can matter
        limit = fminf(limit, limit_from(search.scores[(size_t)${own} * k + k - 1]));
        for (int place = threadIdx.x; place - (int)threadIdx.x < k; place += SEARCH_THREADS)
            best.offer(search.earlier(${own}, place));
    }
#pragma unroll 1
    for (bool last = false;; last = true) {
        limit = end_of_bucket(limit, mask);
        unsigned count = candidates.list(done, limit, memory);
        bool overflows = count > budget;
        if (overflows && last)
            return give_up(kth_score());
@if is_quantised then
        if (overflows) // the fp16 screen starts afresh, and needs no limit
            return give_up(NOT_A_NUMBER);
@end
        if (overflows) // a few of them give the fallback a limit
            count = min(min(memory.hits, Candidates::ROOM), k + 8u) * ${dense and 1 or "LINE"};
@if shortlists then
        if (head.is_scored && !last)
            offer_scored(search, best, memory.list, count, lists.keys(blockIdx.x)), count = 0;
@end
        score_rows(search, best, count, [&](unsigned i) { return overflows ? candidates.row_of_best_line(memory, i) : candidates.row(memory, i); });
        if (best.sort(k) < k)
            return give_up(NOT_A_NUMBER);
        if (last)
            break;
        done = limit, limit = limit_from(kth_score());
        if (overflows || limit != limit)
            return give_up(kth_score());
        if (limit <= done)
            break;
        best.resume();
    }
    for (int place = threadIdx.x; place < k; place += SEARCH_THREADS)
        search.write(${own}, place, memory.pool.entries[place]);
}

extern "C" __global__ void __launch_bounds__(SEARCH_THREADS, ${refine_blocks})
refine(const Coordinate *a, const Coordinate *b, Score *scores, long long *indices, int k, unsigned first_row, unsigned rows,
       const Frame *frame, Overflow *overflow, const Query *facts, float *records, unsigned groups, unsigned slots, unsigned budget${asked.is_filtered and ", const unsigned char *allow" or ""}${is_ordered and ", const unsigned *order" or follows and ", Overflow *listed" or shortlists and ", unsigned *scratch" or ""})
{
    extern __shared__ __align__(16) unsigned char search_memory[];
    let_next_kernel_start();
    wait_for_last_kernel();
@if follows then
    if (blockIdx.x >= listed->count.queries)
        return;
    unsigned own = (*listed)[blockIdx.x].query;
@end
    Search search{a, b, scores, indices, k, first_row, rows${asked.is_filtered and ", allow" or ""}${follows and ", own" or ""}};
    // The query is first needed after the records, by when its first bytes have arrived.
    prefetch_row<SEARCH_THREADS>(search.query(${own}));
    SearchMemory &memory = *reinterpret_cast<SearchMemory *>(search_memory);
    if (threadIdx.x == SEARCH_THREADS - 1)
        memory.query = facts[blockIdx.x];
    refine_query(search, memory, {records, {rows, groups, slots}, blockIdx.x${is_ordered and ", order" or ""}}, *frame, budget, overflow${shortlists and ", {scratch, gridDim.x, rows}" or ""});
}

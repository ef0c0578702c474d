// From a query's records to its exact neighbours. First the rows with about the k lowest estimates
// are scored. The k-th best of those scores gives a limit on the estimate of any row that is as
// good, and then the rest of the rows under that limit are scored too.

// Tags disturb the order only within a bucket of estimates, so limits take in whole buckets.
__device__ __forceinline__ float end_of_bucket(float limit, unsigned mask)
{
    return tagged(limit, mask, __float_as_int(limit) < 0 ? 0 : mask);
}

__device__ __forceinline__ int count_over_warp(int count)
{
    return ${target.capability >= 80 and "__reduce_add_sync(~0u, count)" or "sum_over_lanes<32>(count)"};
}

// Calls visit(i, group, record) for each of this thread's groups, BATCH of them at a time.
template <int BATCH, class Visit> __device__ __forceinline__ void visit_records(const Record *records, unsigned groups, Visit visit)
{
#pragma unroll 1
    for (unsigned first = threadIdx.x; first < groups; first += BATCH * SEARCH_THREADS) {
        Record batch[BATCH];
#pragma unroll
        for (int i = 0; i < BATCH; i++)
            batch[i] = first + i * SEARCH_THREADS < groups ? (records + first)[i * SEARCH_THREADS] : Record{FAR, FAR};
#pragma unroll
        for (int i = 0; i < BATCH; i++)
            visit(i, first + i * SEARCH_THREADS, batch[i]);
    }
}

// A key that from k to `most` of the `count` keys reach, or more if they tie; their greatest, if there
// are fewer than k. It is not the k best that are wanted here, so one warp's bisection is enough.
template <class Word, class KeyAt>
__device__ __forceinline__ Word reached_by(SearchMemory &memory, int k, int most, int count, KeyAt key_at)
{
    if (threadIdx.x < 32) {
        KeySpan<Word> span;
#pragma unroll 4
        for (int i = threadIdx.x; i < count; i += 32)
            span.take(key_at(i));
        span.join_across_warp();
        for (int reaching = count; span.least < span.greatest && reaching > most;) {
            Word middle = span.least + (span.greatest - span.least) / 2;
            int under = 0;
#pragma unroll 4
            for (int i = threadIdx.x; i < count; i += 32)
                under += key_at(i) <= middle;
            under = count_over_warp(under);
            if (under < k)
                span.least = middle + 1;
            else
                span.greatest = middle, reaching = under;
        }
        KeySpan<Word> reached;
#pragma unroll 4
        for (int i = threadIdx.x; i < count; i += 32)
            reached.take(key_at(i) <= span.greatest ? key_at(i) : 0);
        reached.join_across_warp();
        if (threadIdx.x == 0)
            memory.reached = reached.greatest;
    }
    __syncthreads();
    return (Word)memory.reached;
}

// An estimate that a few more than k groups reach. The least of each bin of groups stands for it.
__device__ __forceinline__ float first_limit(SearchMemory &memory, const Record *records, unsigned groups, int k)
{
    constexpr int BINS = ${bins}; // a thread's
    float least[BINS];
#pragma unroll
    for (float &estimate : least)
        estimate = FAR / 2;
    visit_records<(BINS + 7) / BINS * BINS>(records, groups, [&](int i, unsigned, Record record) {
        least[i % BINS] = fminf(least[i % BINS], record.best > -FAR / 2 ? record.best : FAR);
    });
#pragma unroll
    for (int i = 0; i < BINS; i++)
        memory.list[i * SEARCH_THREADS + threadIdx.x] = key_of(least[i]);
    __syncthreads();
    return number_of(reached_by<unsigned>(memory, k + k / 16 + 1, k + k / 8 + 3, BINS * SEARCH_THREADS, [&](int i) { return memory.list[i]; }));
}

// Scores the rows whose estimates may be above `done` and up to `limit`: a group's best alone, or,
// if its second is in too, all of it. Returns false, having scored none, if they are over `budget`.
__device__ __forceinline__ bool score_between(float done, float limit, SearchMemory &memory, const Record *records,
                                             Groups groups, unsigned budget, Ranking &ranking)
{
    unsigned mask = groups.slot_mask();
    if (threadIdx.x == 0)
        memory.from_front = memory.from_back = 0;
    __syncthreads();
    visit_records<8>(records, groups.count, [&](int, unsigned group, Record record) {
        bool whole = record.second <= limit;
        if (record.best > limit || (whole ? record.second : record.best) <= done)
            return;
        unsigned place = atomicAdd(whole ? &memory.from_back : &memory.from_front, 1u);
        if (place < (whole ? LISTED / 4 : LISTED / 4 * 3))
            memory.list[whole ? LISTED - 1 - place : place] = whole ? group : groups.row(group, __float_as_uint(record.best) & mask);
    });
    __syncthreads();
    unsigned singles = memory.from_front, wholes = memory.from_back, count = singles + wholes * groups.slots;
    if (singles > LISTED / 4 * 3 || wholes > LISTED / 4 || count > budget)
        return false;
    ranking.consider(count, [&](unsigned i) {
        if (i < singles)
            return memory.list[i];
        unsigned group = memory.list[LISTED - 1 - (i - singles) / groups.slots], slot = (i - singles) % groups.slots;
        float best = records[group].best;
        return best <= done && slot == (__float_as_uint(best) & mask) ? Ranking::NO_ROW : groups.row(group, slot);
    });
    return true;
}

// Returns false, having written nothing, if the screen is of no use to this query.
__device__ __forceinline__ bool refine_query(SearchMemory &memory, const Record *records, Groups groups, const Query &query,
                                             const Frame &frame, unsigned budget, SLICE_PARAMETERS)
{
    float done = -4 * FAR, limit = end_of_bucket(first_limit(memory, records, groups.count, k), groups.slot_mask());
    Ranking ranking(memory.pool, blockIdx.x, groups.rows, SLICE_ARGUMENTS);
#pragma unroll 1
    for (bool last = false; limit > done; last = true) {
        if (!score_between(done, limit, memory, records, groups, budget, ranking) || memory.pool.count < k)
            return false;
        if (last)
            break;
        Key enough = reached_by<Key>(memory, k, k, memory.pool.count, [&](int i) { return memory.pool.entries[i].key; });
        double bound = limit_for(query, frame, score_of_key(enough));
        if (!(fabs(bound) < FAR / 4))
            return false;
        done = limit, limit = end_of_bucket(__double2float_ru(bound), groups.slot_mask());
    }
    ranking.write(ranking.best.sort());
    return true;
}

// A block a query. `stranded` is a count and then a list, of the queries that are left for `rescue`.
extern "C" __global__ void __launch_bounds__(SEARCH_THREADS, ${refine_blocks})
refine(SLICE_PARAMETERS, unsigned rows, unsigned groups, unsigned slots, const Record *records, unsigned *stranded,
       const Query *facts, const Frame *frame, unsigned budget)
{
    extern __shared__ __align__(16) unsigned char search_memory[];
    let_next_kernel_start();
    wait_for_last_kernel();
    Query query = facts[blockIdx.x];
    bool refined = refine_query(*reinterpret_cast<SearchMemory *>(search_memory), records + (size_t)blockIdx.x * groups,
                                {rows, groups, slots}, query, *frame, budget, SLICE_ARGUMENTS);
    if (!refined && threadIdx.x == 0)
        stranded[1 + atomicAdd(stranded, 1u)] = blockIdx.x;
}


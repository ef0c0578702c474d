// From a query's records to its exact neighbours. First the rows with about the k lowest estimates
// are scored. The k-th best of those scores gives a limit on the estimate of any row that is as
// good, and then the rest of the rows under that limit are scored too.

// Tags disturb the order only within a bucket of estimates, so limits take in whole buckets.
__device__ __forceinline__ float end_of_bucket(float limit, unsigned mask)
{
    return tagged(limit, mask, __float_as_int(limit) < 0 ? 0 : mask);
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

// An estimate that at least k groups reach, if so many have one. Each thread takes the least of
// each of a few bins, which leaves few enough to select from at once.
__device__ __forceinline__ float first_limit(Best::Pool &pool, const Record *records, unsigned groups, int k)
{
    constexpr int BINS = ${bins};
    float least[BINS];
#pragma unroll
    for (float &estimate : least)
        estimate = FAR;
    visit_records<16 / BINS * BINS>(records, groups, [&](int i, unsigned, Record record) {
        least[i % BINS] = fminf(least[i % BINS], record.best > -FAR / 2 ? record.best : FAR);
    });
    Best lowest(pool, k, BINS * SEARCH_THREADS, key_of(Score(FAR / 2)));
    unsigned usable = 0;
#pragma unroll
    for (int i = 0; i < BINS; i++)
        usable |= unsigned(least[i] < FAR / 2) << i;
    lowest.offer<BINS>(usable, [&](int i) { return Entry<Key>::of(key_of(Score(least[i])), i * SEARCH_THREADS + threadIdx.x); });
    lowest.keep_best(k + k / 8 + 2);
    __syncthreads();
    return (float)number_of(lowest.bar.key);
}

// Scores the rows whose estimates may be above `done` and up to `limit`: a group's best alone, or,
// if its second is in too, all of it. Returns how many, or -1, having scored none, if over `budget`.
__device__ __forceinline__ int score_between(float done, float limit, SearchMemory &memory, const Record *records,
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
        return -1;
    ranking.consider(count, [&](unsigned i) {
        if (i < singles)
            return memory.list[i];
        unsigned group = memory.list[LISTED - 1 - (i - singles) / groups.slots], slot = (i - singles) % groups.slots;
        float best = records[group].best;
        return best <= done && slot == (__float_as_uint(best) & mask) ? Ranking::NO_ROW : groups.row(group, slot);
    });
    return count;
}

// Returns false, having written nothing, if the screen is of no use to this query.
__device__ __forceinline__ bool refine_query(SearchMemory &memory, const Record *records, Groups groups, const Query &query,
                                             const Frame &frame, unsigned budget, SLICE_PARAMETERS)
{
    float done = -4 * FAR, limit = end_of_bucket(first_limit(memory.pool, records, groups.count, k), groups.slot_mask());
    Ranking ranking(memory.pool, blockIdx.x, groups.rows, SLICE_ARGUMENTS);
#pragma unroll 1
    for (bool last = false;; last = true) {
        int scored = score_between(done, limit, memory, records, groups, budget, ranking);
        if (scored < 0 || ((scored > 0 || !last) && ranking.best.sort() < k))
            return false;
        if (last)
            break;
        double bound = limit_for(query, frame, score_of_key(memory.pool.entries[k - 1].key));
        if (!(fabs(bound) < FAR / 4))
            return false;
        done = limit, limit = end_of_bucket(__double2float_ru(bound), groups.slot_mask());
        if (limit <= done)
            break;
    }
    ranking.write(k);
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


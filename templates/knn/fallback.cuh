// The fallback serves the queries that overflowed, with the whole GPU. Usually there are none.
//
// It leaves out surplus copies of rows${asked.is_filtered and ", and rows that are not allowed" or ""}. Then, for as many queries at a time as `scratch` has room for, it
// screens every pair again against the query's limit, scores those that pass, and selects from the keys.
// So a query costs a product, a top-k and the scores of its candidates, however many those are.
constexpr int FALLBACK_THREADS = PACK_THREADS;
constexpr unsigned FEW_OVERFLOWED = 8; // for fewer, looking for copies costs more than scoring them

@include "knn/copies.cuh"
@include "knn/rescreen.cuh"
@if nearest then
// A warp takes each query.
__device__ __forceinline__ void select_neighbours(const Batch &batch, Phases &phases)
{
    phases.run([&](unsigned block) {
        for (unsigned i = (block * FALLBACK_THREADS + threadIdx.x) / 32; i < batch.count; i += gridDim.x * (FALLBACK_THREADS / 32)) {
            Entry<Key> best = batch.search.earlier(batch.items[i].query, 0);
#pragma unroll 4
            for (unsigned at = threadIdx.x % 32, end = *batch.runs(i) * RUN_ROWS; at < end; at += 32)
                if (Key key = batch.line(i)[at]; key != NO_KEY)
                    if (auto entry = Entry<Key>::of(key, batch.search.first_row + batch.row_of_key(i, at)); entry < best)
                        best = entry;
            best = best_over_lanes<32>(best);
            if (threadIdx.x % 32 == 0)
                batch.search.write(batch.items[i].query, 0, best);
        }
    });
}
@else
using FallbackBest = Selector<Key, FALLBACK_THREADS, ${fallback_capacity}>;
static_assert(sizeof(FallbackBest::Pool) <= ${fallback_shared}, "the plan must give a block this much shared memory");

__device__ __forceinline__ unsigned parts_for(const Batch &batch, unsigned keys)
{
    return max(1u, min(gridDim.x / batch.count, keys / max(4096, 8 * batch.search.k)));
}

// For a whole block. With few queries, a long line of keys is cut into parts. A part leaves a list of its k
// best over its own first keys, and a second step merges the lists.
__device__ __forceinline__ void select_part(const Batch &batch, unsigned i, unsigned part, bool merges)
{
    constexpr int EACH = 8;
    extern __shared__ __align__(16) unsigned char search_memory[];
    const Search &search = batch.search;
    unsigned keys = *batch.runs(i) * RUN_ROWS, parts = parts_for(batch, keys);
    if (merges ? parts == 1 : part >= parts)
        return;
    unsigned k = search.k, query = batch.items[i].query, length = keys / parts / 32 * 32;
    bool is_last = merges || parts == 1;
    Key *line = batch.line(i);
    auto list_of = [&](unsigned which) { return reinterpret_cast<Entry<Key> *>(line + which * length); };
    unsigned first = merges ? 0 : part * length;
    unsigned end = merges ? parts * k : part + 1 == parts ? keys : first + length;
    unsigned stop = end + (is_last && search.first_row > 0 ? k : 0); // the earlier slices' results follow

    FallbackBest best(*reinterpret_cast<FallbackBest::Pool *>(search_memory), k, search.first_row + search.rows, ScoreKeys::OF_NAN);
    for (; first < stop; first += EACH * FALLBACK_THREADS) {
        Entry<Key> entries[EACH];
        auto at = [&](int j) { return first + j * FALLBACK_THREADS + threadIdx.x; };
#pragma unroll
        for (int j = 0; j < EACH; j++)
            entries[j].key = !merges && at(j) < end ? line[at(j)] : NO_KEY;
        unsigned passed = 0;
#pragma unroll
        for (int j = 0; j < EACH; j++) {
            if (at(j) >= end)
                entries[j] = at(j) < stop ? search.earlier(query, at(j) - end) : Entry<Key>::none();
            else if (merges)
                entries[j] = list_of(at(j) / k)[at(j) % k];
            else
                entries[j].index = entries[j].key != NO_KEY ? search.first_row + batch.row_of_key(i, at(j)) : NO_ROW;
            passed |= unsigned(entries[j] <= best.threshold) << j;
        }
        best.offer<EACH>(passed, [&](int j) { return entries[j]; });
    }
    unsigned found = best.sort();
    for (unsigned place = threadIdx.x; place < k; place += FALLBACK_THREADS) {
        Entry<Key> entry = place < found ? best.pool.entries[place] : Entry<Key>::none();
        if (is_last)
            search.write(query, place, entry);
        else
            list_of(part)[place] = entry;
    }
    __syncthreads();
}

__device__ __forceinline__ void select_neighbours(const Batch &batch, Phases &phases)
{
    unsigned parts = parts_for(batch, Batch::pitch_for(batch.rows)); // at the most
#pragma unroll 1
    for (unsigned lists = parts; lists > 0; lists = lists > 1) // the parts, and then their merger
        phases.run([&](unsigned block) {
            for (unsigned task = block; task < batch.count * lists; task += gridDim.x)
                select_part(batch, task / lists, task % lists, lists < parts);
        });
}
@end

// `scratch` has room for a line of keys and for four words a row, and `packed` for `most_packed` queries.
extern "C" __global__ void __launch_bounds__(FALLBACK_THREADS, 2)
fallback(const Coordinate *a, const Coordinate *b, Score *scores, long long *indices, int k, unsigned first_row, unsigned rows,
         const Frame *frame, Overflow *overflow, const float *estimates, long long estimates_pitch, ${problem.input.cuda} *packed, unsigned most_packed,
         unsigned *distinct, unsigned *scratch, long long scratch_bytes${asked.is_filtered and ", const unsigned char *allow" or ""})
{
    wait_for_last_kernel();
    unsigned count = overflow->count.queries;
    if (count == 0)
        return;
    Search search{a, b, scores, indices, k, first_row, rows${asked.is_filtered and ", allow" or ""}};
    KeptEstimates kept{estimates, (size_t)estimates_pitch};
    Phases phases(overflow->count.tickets, overflow->count.finished);
    unsigned left = ${asked.is_filtered and "" or "count >= FEW_OVERFLOWED && "}rows > 0 ? Copies(search, overflow->count, scratch).list_distinct(phases, distinct) : rows;
    unsigned most = Batch::most_for(left, scratch_bytes, min(count, most_packed));
#pragma unroll 1
    for (unsigned first = 0; first < count; first += most) {
        Batch batch{search, &(*overflow)[first], min(count - first, most), left < rows ? distinct : nullptr, left, reinterpret_cast<Key *>(scratch)};
        phases.run([&](unsigned block) { pack_batch(batch, block, kept, packed, frame); });
        phases.run([&](unsigned block) { rescreen(batch, block, kept, packed, *frame); });
        select_neighbours(batch, phases);
    }
}


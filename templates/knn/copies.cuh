@include "common/phases.cuh"
@local is_searched = asked.is_filtered and "search.allows(row)" or "row < search.rows"
// Leaves out surplus copies of a row. Copies have the same score and ties go to the lower index, so a
// row that has k copies before it is no query's neighbour.
//
// Rows are counted by their hashes. The row that brings a count to CROWD leads a class, which all rows
// with its very bits join. Each class scatters its rows over k buckets and keeps the first of each. So
// k of them come no later than the last of those, the class's cut, and about k ln k rows stay in all.
// A collision of hashes only leaves more rows in.
struct Copies {
    static constexpr unsigned NO_CLASS = ~0u;
    static constexpr int PIECES = (TERMS + TEAM * WIDTH - 1) / (TEAM * WIDTH), UNROLL = PIECES <= 10 ? PIECES : 8; // a lane's, of a row

    const Search &search;
    Overflow::Counters &count;
    unsigned crowd;
    unsigned *counts, *slot_classes; // for each slot of the hash table, which has as many as there are rows
    unsigned *row_places;            // for each row, its slot, and later its class
    unsigned *classes;               // for each class, its leader and later its cut, and then its buckets

    // `scratch` has four words a row. There are at most rows / crowd classes, so theirs fit in one.
    __device__ Copies(const Search &search, Overflow::Counters &count, unsigned *scratch)
        : search(search), count(count), crowd(max(2 * search.k, 4)), counts(scratch), slot_classes(counts + search.rows),
          row_places(slot_classes + search.rows), classes(row_places + search.rows)
    {
    }

    __device__ unsigned *class_at(unsigned number) const { return classes + (size_t)number * (search.k + 1); }

    // For a whole block. Calls visit(row) with a lane for each row, and whole warps at a time.
    template <class Visit> __device__ __forceinline__ void each_row(unsigned block, Visit visit) const
    {
        unsigned lane = threadIdx.x % 32, warp = threadIdx.x / 32 * gridDim.x + block; // few rows still reach every block
        for (unsigned first = warp * 32; first < search.rows; first += gridDim.x * FALLBACK_THREADS)
            visit(first + lane);
    }

    // For a whole warp. A team takes its lanes' rows in turn, and each lane gets the sum of part(owner, its row)
    // over the team.
    template <class Part> __device__ __forceinline__ unsigned by_teams(unsigned row, Part part) const
    {
        constexpr int AT_ONCE = PIECES <= 2 ? 8 : PIECES <= 4 ? 4 : PIECES <= 10 ? 2 : 1; // whose loads are in flight together
        unsigned own = 0;
#pragma unroll 1
        for (int first = 0; first < TEAM; first += AT_ONCE) {
            unsigned parts[AT_ONCE];
#pragma unroll
            for (int i = 0; i < AT_ONCE; i++)
                parts[i] = part(first + i, min(row - threadIdx.x % TEAM + first + i, search.rows - 1));
#pragma unroll
            for (int i = 0; i < AT_ONCE; i++)
                if (unsigned sum = sum_over_lanes<TEAM>(parts[i]); threadIdx.x % TEAM == first + i)
                    own = sum;
        }
        return own;
    }

    // This lane's i-th piece of a row, as bits.
    __device__ __forceinline__ PieceWords words_of(unsigned row, int i) const { return load_words(search.row(row), (i * TEAM + threadIdx.x % TEAM) * WIDTH); }

    static __device__ unsigned mix(unsigned x)
    {
        x = (x ^ x >> 16) * 0x85ebca6bu;
        return (x ^ x >> 13) * 0xc2b2ae35u;
    }

    __device__ __forceinline__ void count_row(unsigned row) const
    {
@if asked.is_filtered then
        if (!__any_sync(~0u, search.allows(row)))
            return;
@end
        unsigned slot = __umulhi(mix(by_teams(row, [&](int, unsigned theirs) {
            unsigned hash = threadIdx.x % TEAM;
#pragma unroll UNROLL
            for (int i = 0; i < PIECES; i++) {
                PieceWords words = words_of(theirs, i);
#pragma unroll
                for (PieceWord word : words.at)
                    hash = (hash ^ hash >> 15 ^ word) * 0x9e3779b1u;
            }
            return mix(hash);
        })), search.rows);
        if (${asked.is_filtered and "!search.allows(row)" or "row >= search.rows"})
            return;
        row_places[row] = slot;
        // Looking first keeps a million copies from queueing at one address.
        if (*static_cast<volatile unsigned *>(counts + slot) >= crowd || atomicAdd(counts + slot, 1u) != crowd - 1)
            return;
        unsigned *own = class_at(slot_classes[slot] = atomicAdd(&count.classes, 1u));
        own[0] = row;
        for (int bucket = 0; bucket < search.k; bucket++)
            own[1 + bucket] = NO_ROW;
    }

    __device__ __forceinline__ void join_class(unsigned row) const
    {
        bool exists = ${is_searched};
        unsigned slot = exists ? row_places[row] : 0, number = exists && counts[slot] >= crowd ? slot_classes[slot] : NO_CLASS;
        unsigned leader = number != NO_CLASS ? class_at(number)[0] : NO_ROW;
        if (__any_sync(~0u, leader != NO_ROW) && by_teams(row, [&](int owner, unsigned theirs) {
                unsigned other = __shfl_sync(~0u, leader, owner, TEAM), differences = 0;
#pragma unroll UNROLL
                for (int i = 0; i < PIECES; i++) {
                    PieceWords x = other != NO_ROW ? words_of(theirs, i) : PieceWords{}, y = other != NO_ROW ? words_of(other, i) : PieceWords{};
#pragma unroll
                    for (int j = 0; j < sizeof(PieceWords) / sizeof(PieceWord); j++)
                        differences |= x.at[j] ^ y.at[j];
                }
                return unsigned(differences != 0);
            }))
            number = NO_CLASS;
        if (exists)
            row_places[row] = number;
        if (number != NO_CLASS)
            if (unsigned *bucket = class_at(number) + 1 + __umulhi(mix(row), search.k); *static_cast<volatile unsigned *>(bucket) > row)
                atomicMin(bucket, row);
    }

    // Lists the rows that stay, in no order, and returns how many there are. If that is all of them, it
    // may list none.
    __device__ __forceinline__ unsigned list_distinct(Phases &phases, unsigned *distinct) const
    {
        unsigned lane = threadIdx.x % 32, threads = gridDim.x * FALLBACK_THREADS;
        phases.run([&](unsigned block) {
            for (unsigned slot = block * FALLBACK_THREADS + threadIdx.x; slot < search.rows; slot += threads)
                counts[slot] = 0;
        });
        phases.run([&](unsigned block) { each_row(block, [&](unsigned row) { count_row(row); }); });
@if not asked.is_filtered then
        phases.await();
        if (count.classes == 0)
            return search.rows;
@end
        phases.run([&](unsigned block) { each_row(block, [&](unsigned row) { join_class(row); }); });
        phases.run([&](unsigned block) {
            for (unsigned number = (block * FALLBACK_THREADS + threadIdx.x) / 32; number < count.classes; number += threads / 32) {
                unsigned cut = 0;
                for (int bucket = lane; bucket < search.k; bucket += 32)
                    cut = max(cut, class_at(number)[1 + bucket]);
                cut = greatest_over_lanes<32>(cut);
                if (lane == 0)
                    class_at(number)[0] = cut;
            }
        });
        phases.run([&](unsigned block) {
            each_row(block, [&](unsigned row) {
                bool stays = ${is_searched} && (row_places[row] == NO_CLASS || row <= class_at(row_places[row])[0]);
                unsigned staying = __ballot_sync(~0u, stays);
                unsigned place = __shfl_sync(~0u, lane == 0 && staying ? atomicAdd(&count.distinct, __popc(staying)) : 0, 0);
                if (stays)
                    distinct[place + __popc(staying & ((1u << lane) - 1))] = row;
            });
        });
        phases.await();
        return count.distinct;
    }
};


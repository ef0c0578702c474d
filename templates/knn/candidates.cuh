@include "knn/visit_groups.cuh"
// Finds, in a query's records, the rows whose estimates may be between two limits.
@local row_in = is_ordered and "row_in" or "groups.row"
@if dense then
struct Candidates {
    static constexpr unsigned ROOM = LISTED;
    const float *bests;
    Groups groups;

    __device__ Candidates(float *records, Groups groups, size_t query) : bests(records + query * groups.count), groups(groups) {}
@else
struct Candidates {
    static constexpr unsigned WHOLES = LISTED / 4, ROOM = LISTED - WHOLES, NO_CELL = ~0u;
    Records records;
    const float *bests;
    Groups groups;
@  if is_ordered then
    const unsigned *order;

    __device__ Candidates(float *all, Groups groups, size_t query, const unsigned *order)
        : records(all, groups.count, query), bests(records.best), groups(groups), order(order)
    {
    }

    __device__ unsigned row_in(unsigned group, unsigned slot) const { return order[column_of(group, slot, groups.slots)]; }
@  else

    __device__ Candidates(float *all, Groups groups, size_t query) : records(all, groups.count, query), bests(records.best), groups(groups) {}
@  end
@end

    // Puts the groups whose best is in that range at the front of the list, as far as it has room.
    __device__ __forceinline__ void list_hits(float above, float limit, SearchMemory &memory) const
    {
        if (threadIdx.x == 0)
            memory.hits = memory.corners = memory.wholes = 0;
        __syncthreads();
        visit_groups<16>(bests, groups.count, [&](unsigned first, const float *best) {
            unsigned hits = 0;
#pragma unroll
            for (int i = 0; i < 16; i++)
                hits |= unsigned(${dense and "best[i] > above && " or ""}best[i] <= limit) << i;
            if (hits != 0)
                for (unsigned place = atomicAdd(&memory.hits, __popc(hits)); hits != 0 && place < ROOM; hits &= hits - 1)
                    memory.list[place++] = first + (__ffs(hits) - 1) * SEARCH_THREADS;
        });
        __syncthreads();
    }

@if dense then
    // Lists what is above `done` and up to `limit`. Returns how many rows that is, or NO_ROW if the list
    // has no room. Even then, the first of them are there.
    __device__ __forceinline__ unsigned list(float done, float limit, SearchMemory &memory) const
    {
        list_hits(done, limit, memory);
        return memory.hits <= ROOM ? memory.hits : NO_ROW;
    }

    __device__ __forceinline__ unsigned row(const SearchMemory &memory, unsigned i) const { return memory.list[i]; }
    __device__ __forceinline__ unsigned row_of_best_line(const SearchMemory &memory, unsigned i) const { return row(memory, i); }
@else
    // Lists what may be above `done` and up to `limit`. Each hit becomes its group's best cell, other
    // corners follow those, and from the back come the groups whose other rows may be in too. Returns how
    // many rows that is, or NO_ROW if the list has no room. Even then, the first hits are there.
    __device__ __forceinline__ unsigned list(float done, float limit, SearchMemory &memory) const
    {
        list_hits(done, limit, memory);
        unsigned hits = memory.hits;
        for (unsigned i = threadIdx.x; i < min(hits, ROOM); i += SEARCH_THREADS) {
            unsigned group = memory.list[i];
            float best = bests[group];
            RunnersUp runners_up = records.runners_up[group];
            Rectangle rectangle(best, runners_up.second, groups.slot_mask());
            auto is_due = [&](float estimate) { return estimate > done && estimate <= limit; };
            auto cell = [&](unsigned apart) { return group << groups.slot_bits() | (rectangle.best ^ apart); };
            auto append = [&](bool wanted, unsigned apart) {
                if (unsigned place = wanted ? hits + atomicAdd(&memory.corners, 1u) : ROOM; place < ROOM)
                    memory.list[place] = cell(apart);
            };
            memory.list[i] = is_due(best) ? cell(0) : NO_CELL;
            if (is_due(runners_up.second)) {
                append(rectangle.along != 0, rectangle.along);
                append(rectangle.down != 0, rectangle.down);
                append(rectangle.along != 0 && rectangle.down != 0, rectangle.along + rectangle.down);
            }
            if (unsigned place = is_due(runners_up.third) ? atomicAdd(&memory.wholes, 1u) : WHOLES; place < WHOLES)
                memory.list[LISTED - 1 - place] = group;
        }
        __syncthreads();
        unsigned cells = hits + memory.corners;
        return cells <= ROOM && memory.wholes <= WHOLES ? cells * BUNDLE + memory.wholes * groups.slots : NO_ROW;
    }

    // The i-th row in the lines of the first hits' best cells. Where rows tie, the cell that a record names may be a false
    // corner, but its line has one of them.
    __device__ __forceinline__ unsigned row_of_best_line(const SearchMemory &memory, unsigned i) const
    {
        unsigned cell = memory.list[i / LINE], slot = (cell & groups.slot_mask()) / LINE * LINE + i % LINE;
        return cell == NO_CELL ? NO_ROW : ${row_in}(cell >> groups.slot_bits(), slot);
    }

    // The i-th row that is listed. It may be NO_ROW, or past the end of the slice.
    __device__ __forceinline__ unsigned row(const SearchMemory &memory, unsigned i) const
    {
        unsigned singles = (memory.hits + memory.corners) * BUNDLE;
        if (i < singles) {
            unsigned cell = memory.list[i / BUNDLE];
            return cell == NO_CELL ? NO_ROW : ${row_in}(cell >> groups.slot_bits(), (cell & groups.slot_mask()) + i % BUNDLE);
        }
        unsigned group = memory.list[LISTED - 1 - (i - singles) / groups.slots], slot = (i - singles) % groups.slots;
        Rectangle rectangle(bests[group], records.runners_up[group].second, groups.slot_mask());
        return rectangle.has_corner(slot) ? NO_ROW : ${row_in}(group, slot);
    }
@end
};


// Refining for k = 1, where a query has few groups and nearly always one candidate. A lane looks after
// each query, and its team scores the cell with the lowest estimate. Any other cells that are under the
// limit which this gives go through a queue to the warp's teams, and a whole group takes the whole warp.
constexpr int SEARCH_THREADS = ${refine_threads}, OWNERS = ${team_queries}; // the lanes of a team that have a query
constexpr int QUEUE = 128;

// For a whole warp. Each team names a query and the first slot of COUNT in a group, and gets the best of those rows.
template <int COUNT, int UNROLL>
__device__ __forceinline__ Entry<Key> score_slots(const Search &search, size_t query, Groups groups, unsigned group, unsigned slot)
{
    const Coordinate *queries[] = {search.query(query)};
    unsigned row = slot < groups.slots ? groups.row(group, slot) : NO_ROW;
@if asked.is_filtered then
    row = search.allows(row) ? row : NO_ROW;
@end
    Score score[1];
    measure<1, COUNT, UNROLL>(queries, search.b, row < search.rows ? row : 0, score);
    return best_over_lanes<COUNT>(row < search.rows ? Entry<Key>::of(key_of_score(score[0]), search.first_row + row) : Entry<Key>::none());
}

// The two lowest of a query's groups' best estimates, and the group of the first.
struct Leaders {
    Lowest<2> estimates{4 * FAR, 4 * FAR};
    unsigned group = 0;

    __device__ __forceinline__ Leaders(const float *bests, unsigned groups)
    {
        for (unsigned first = 0; first < groups; first += 4) {
            Vector<float, 4> four = load_vector<4>(bests + first);
#pragma unroll
            for (int i = 0; i < 4; i++) {
                group = four.at[i] < estimates.at[0] ? first + i : group;
                estimates.add(four.at[i]);
            }
        }
    }
};

struct Rivals {
    struct Cell {
        unsigned group;
        unsigned short slot, owner; // a lane
    };
    static constexpr unsigned short WHOLE = 0xffff; // as a slot

    unsigned count;
    Cell cells[QUEUE];

    // For one lane: queues what may be under its limit, but for the cell that it has scored. Returns false
    // if that is over `budget` rows, or the queue is full.
    __device__ __forceinline__ bool add(Records records, Groups groups, unsigned scored_group, float limit, unsigned budget)
    {
        unsigned spent = 0;
        bool fits = true;
        for (unsigned group = 0; group < groups.count && fits; group++) {
            float best = records.best[group];
            if (!(best <= limit))
                continue;
            RunnersUp runners_up = records.runners_up[group];
            Rectangle rectangle(best, runners_up.second, groups.slot_mask());
            auto queue = [&](bool wanted, unsigned slot, unsigned rows) {
                if (!wanted || !(fits &= (spent += rows) <= budget))
                    return;
                unsigned place = atomicAdd(&count, 1u);
                if (fits &= place < QUEUE)
                    cells[place] = {group, (unsigned short)slot, (unsigned short)(threadIdx.x % 32)};
            };
            bool whole = runners_up.third <= limit, corners = !whole && runners_up.second <= limit;
            queue(whole, WHOLE, groups.slots);
            queue(!whole && group != scored_group, rectangle.best, BUNDLE);
            queue(corners && rectangle.along != 0, rectangle.best ^ rectangle.along, BUNDLE);
            queue(corners && rectangle.down != 0, rectangle.best ^ rectangle.down, BUNDLE);
            queue(corners && rectangle.along != 0 && rectangle.down != 0, rectangle.best ^ (rectangle.along + rectangle.down), BUNDLE);
        }
        return fits;
    }

    // For a whole warp: scores what is queued, and gives each lane its best.
    __device__ __forceinline__ void score(const Search &search, unsigned query, Groups groups, Entry<Key> &best) const
    {
        constexpr int TEAMS = 32 / TEAM, EACH = 4; // rows that a team takes from a whole group
        unsigned lane = threadIdx.x % 32, queued = min(count, QUEUE + 0u);
        for (unsigned first = 0; first < queued; first += TEAMS) {
            Cell cell = cells[min(first + lane / TEAM, queued - 1)];
            Entry<Key> entry = score_slots<BUNDLE, ${refine_unroll}>(search, __shfl_sync(~0u, query, cell.owner), groups, cell.group, cell.slot + lane % BUNDLE);
#pragma unroll 1
            for (unsigned team = 0; team < min(queued - first, TEAMS + 0u); team++) {
                Cell done = cells[first + team];
                Entry<Key> found = Entry<Key>::of(__shfl_sync(~0u, entry.key, team * TEAM), __shfl_sync(~0u, entry.index, team * TEAM));
                if (done.slot == WHOLE) {
                    for (unsigned slot = lane / TEAM * EACH + lane % EACH; slot < (groups.slots + 15) / 16 * 16; slot += TEAMS * EACH) {
                        Entry<Key> next = score_slots<EACH, ${math.min(refine_unroll, 3)}>(search, __shfl_sync(~0u, query, done.owner), groups, done.group, slot);
                        found = next < found ? next : found;
                    }
                    found = best_over_lanes<32>(found);
                }
                best = lane == done.owner && found < best ? found : best;
            }
        }
    }
};

extern "C" __global__ void __launch_bounds__(SEARCH_THREADS, ${refine_blocks})
refine(const Coordinate *a, const Coordinate *b, Score *scores, long long *indices, int k, unsigned first_row, unsigned rows,
       const Frame *frame, Overflow *overflow, const Query *facts, float *all_records, unsigned group_count, unsigned slots,
       unsigned budget, unsigned count${asked.is_filtered and ", const unsigned char *allow" or ""})
{
    static_assert(BUNDLE <= TEAM && OWNERS <= TEAM, "a team scores a cell at a time, for each of its lanes");
    __shared__ Rivals all_rivals[SEARCH_THREADS / 32];
    let_next_kernel_start();
    Search search{a, b, scores, indices, k, first_row, rows${asked.is_filtered and ", allow" or ""}};
    Groups groups{rows, group_count, slots};
    // The last queries come first, because the screen has just left them in L2.
    unsigned lane = threadIdx.x % 32, first = ((gridDim.x - 1 - blockIdx.x) * SEARCH_THREADS + threadIdx.x) / TEAM * OWNERS;
    unsigned which = min(first + lane % OWNERS, count - 1);
    bool owns = lane % TEAM < OWNERS && first + lane % TEAM < count;
    wait_for_last_kernel();
    // A team takes its queries in turn, and short ones alone would keep too few loads in flight.
    if constexpr (TERMS * sizeof(Coordinate) <= 512)
        prefetch_row<1>(search.query(which));
    Records records(all_records, group_count, which);
    Leaders leaders(records.best, group_count);
    float second = records.runners_up[leaders.group].second, runner_up = fminf(leaders.estimates.at[1], second);
    // Where rows tie, the cell that a record names may be a false corner, whose score would give a poor limit. Its line has one of them.
    bool takes_lines = __any_sync(~0u, second <= end_of_bucket(leaders.estimates.at[0], groups.slot_mask()));
    unsigned slot = __float_as_uint(leaders.estimates.at[0]) & groups.slot_mask();

    Query query = QUERIES_IN_PLACE ? Query{} : facts[which];
    Entry<Key> best = Entry<Key>::none();
#pragma unroll 1
    for (int owner = 0; owner < OWNERS && rows > 0; owner++) {
        size_t theirs = min(first + owner, count - 1);
#pragma unroll 1
        for (unsigned apart = 0; apart < (takes_lines ? LINE : BUNDLE); apart += BUNDLE) {
            Entry<Key> entry = score_slots<BUNDLE, ${refine_unroll}>(search, theirs, groups, __shfl_sync(~0u, leaders.group, owner, TEAM),
                                                      (__shfl_sync(~0u, slot, owner, TEAM) ^ apart) + lane % BUNDLE);
            best = lane % TEAM == owner && entry < best ? entry : best;
        }
@if queries_in_place then
        const Coordinate *queries[] = {search.query(theirs)}, *centre[] = {frame->centre};
        Sums<Score> from_centre[1];
        sum_pairs<1, 1, ${refine_unroll}>(queries, centre, PlainTerms{}, from_centre);
        query.norm = lane % TEAM == owner ? from_centre[0].at[0] * frame->scale * frame->scale : query.norm;
@end
    }
    if (Entry<Key> earlier = search.earlier(which, 0); earlier < best)
        best = earlier;

    Score score = score_of_key(min(best.key, ScoreKeys::OF_NAN));
    float limit = limit_for<QUERIES_IN_PLACE>(query, *frame, score, estimate_unit(*frame));
    bool overflows = limit != limit;
    limit = end_of_bucket(limit, groups.slot_mask());
    if (bool has_rivals = owns && !overflows && runner_up <= limit; __any_sync(~0u, has_rivals)) {
        Rivals &rivals = all_rivals[threadIdx.x / 32];
        if (lane == 0)
            rivals.count = 0;
        __syncwarp();
        if (has_rivals)
            overflows = !rivals.add(records, groups, leaders.group, limit, budget);
        __syncwarp();
        rivals.score(search, which, groups, best);
    }
    if (owns && overflows)
        overflow->add(which, score);
    else if (owns)
        search.write(which, 0, best);
}


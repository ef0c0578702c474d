@include "radius/collector.cuh"
// Stream compaction of lines of scores, one line for each of some queries. A line is cut into parts, and a warp takes
// each. One pass counts what each part has within the radius. A second, which knows from that where a part's ranks start,
// sends it to the pool.
//
// `Lines` has their `count` and their length in `rows`, and gives query(line) and score(line, row).
template <class Lines> struct Compaction {
    static constexpr unsigned MOST_PARTS = ${most_parts}; // of all lines together, unless each is one part

    Lines lines;
    const Collector &collector;
    unsigned *tallies; // for each line, its query's count from earlier slices, and then each part's
    unsigned parts = max(1u, min(MOST_PARTS / lines.count, lines.rows / 1024));

    __device__ __forceinline__ void count(unsigned block) const
    {
        each_part(block, [&](unsigned line, unsigned part, unsigned *tally) {
            unsigned found = 0;
            visit_part(line, part, [&](unsigned, Score, bool is_found) { found += is_found; });
            found = sum_over_lanes<32>(found);
            if (threadIdx.x % 32 == 0)
                tally[1 + part] = found;
            if (threadIdx.x % 32 == 0 && part == 0)
                tally[0] = (unsigned)collector.count_of(lines.query(line));
        });
    }

    __device__ __forceinline__ void collect(unsigned block) const
    {
        each_part(block, [&](unsigned line, unsigned part, const unsigned *tally) {
            unsigned lane = threadIdx.x % 32, query = lines.query(line), found = tally[1 + part], rank = 0;
            if (found == 0 && part + 1 < parts)
                return;
            for (unsigned i = lane; i <= part; i += 32)
                rank += tally[i];
            rank = sum_over_lanes<32>(rank);
            if (lane == 0 && part + 1 == parts)
                collector.count_of(query) = rank + found;
            long long place = __shfl_sync(~0u, lane == 0 && found > 0 ? collector.claim(found) : -1, 0);
            if (place < 0)
                return;
            visit_part(line, part, [&](unsigned row, Score score, bool is_found) {
                unsigned lanes = __ballot_sync(~0u, is_found), lower = __popc(lanes & ((1u << lane) - 1));
                if (is_found)
                    collector.put(place + lower, query, rank + lower, row, score);
                place += __popc(lanes), rank += __popc(lanes);
            });
        });
    }

private:
    template <class Work> __device__ __forceinline__ void each_part(unsigned block, Work work) const
    {
        unsigned warps = blockDim.x / 32;
        for (unsigned task = block * warps + threadIdx.x / 32; task < lines.count * parts; task += gridDim.x * warps)
            work(task / parts, task % parts, tallies + task / parts * (parts + 1));
    }

    // The whole warp calls visit(row, score, is_found), for 32 rows at a time and in their order.
    template <class Visit> __device__ __forceinline__ void visit_part(unsigned line, unsigned part, Visit visit) const
    {
        constexpr unsigned IN_FLIGHT = 8;
        unsigned query = lines.query(line), length = (lines.rows / parts + 32) / 32 * 32;
        unsigned end = min((part + 1) * length, lines.rows);
#pragma unroll 1
        for (unsigned top = part * length; top < end; top += 32 * IN_FLIGHT) {
            auto row = [&](int i) { return top + i * 32 + threadIdx.x % 32; };
            Score scores[IN_FLIGHT];
#pragma unroll
            for (int i = 0; i < IN_FLIGHT; i++)
                scores[i] = lines.score(line, min(row(i), end - 1));
#pragma unroll
            for (int i = 0; i < IN_FLIGHT; i++)
                visit(row(i), scores[i], row(i) < end && collector.is_within(scores[i]) && collector.wants(query, row(i)));
        }
    }
};


@include "common/phases.cuh"
@include "radius/refine.cuh"
@include "radius/compact.cuh"
// The fallback serves the queries that overflowed, with the whole GPU. For as many at a time as the scratch has
// room for, it screens and scores every pair again as kNN's does, and then compacts their lines of keys.
constexpr int FALLBACK_THREADS = PACK_THREADS;
constexpr unsigned FEW_OVERFLOWED = 8; // fewer read the screen's own estimates a query at a time

@include "knn/rescreen.cuh"
struct KeyLines {
    const Batch &batch;
    unsigned count = batch.count, rows = batch.rows;

    __device__ unsigned query(unsigned line) const { return batch.items[line].query; }
    __device__ Score score(unsigned line, unsigned row) const { return score_of_key(min(batch.line(line)[row], ScoreKeys::OF_NAN)); }
};

// `keys` has room for a line of them at least.
extern "C" __global__ void __launch_bounds__(FALLBACK_THREADS, 2)
fallback(const Coordinate *a, const Coordinate *b, unsigned rows, const Frame *frame, Overflow *overflow, const float *estimates,
         long long estimates_pitch, ${problem.input.cuda} *packed, Key *keys, long long keys_bytes, unsigned *tallies,
    ${collector_parameters})
{
    wait_for_last_kernel();
    unsigned count = overflow->count.queries;
    if (count == 0)
        return;
    Collector collector{${collector_arguments}};
    Search search{a, b};
    KeptEstimates kept{estimates, (size_t)estimates_pitch};
    Phases phases(overflow->count.tickets, overflow->count.finished);
    unsigned most = Batch::most_for(rows, keys_bytes, count);
#pragma unroll 1
    for (unsigned first = 0; first < count; first += most) {
        Batch batch{search, &(*overflow)[first], min(count - first, most), nullptr, rows, keys};
        phases.run([&](unsigned block) { pack_batch(batch, block, kept, packed, frame); });
        phases.run([&](unsigned block) { rescreen(batch, block, kept, packed, *frame); });
        Compaction<KeyLines> compaction{{batch}, collector, tallies};
        phases.run([&](unsigned block) { compaction.count(block); });
        phases.run([&](unsigned block) { compaction.collect(block); });
    }
}


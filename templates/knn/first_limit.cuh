@include "knn/visit_groups.cuh"
// Where refining starts: an estimate that a few more than k of a query's groups reach.

// A key in `span` that from `least` to `most` keys reach, or more if they tie; its end, if there are too
// few. It is not the best themselves that are wanted, so bisection is enough.
template <class Count> __device__ __forceinline__ unsigned bisect(KeySpan<unsigned> span, int least, int most, Count count_up_to)
{
    for (int reaching = most + 1; span.least < span.greatest && reaching > most;) {
        unsigned middle = span.least + (span.greatest - span.least) / 2;
        int under = count_up_to(middle);
        if (under < least)
            span.least = middle + 1;
        else
            span.greatest = middle, reaching = under;
    }
    return span.greatest;
}

// The groups are folded into some 4 k bins, and the least of each bin stands for it.
__device__ __forceinline__ float first_limit(SearchMemory &memory, const float *bests, unsigned groups, int k)
{
    constexpr int BINS = ${bins}, BATCH = (BINS + 15) / BINS * BINS; // a thread's
    float estimates[BINS];
#pragma unroll
    for (float &estimate : estimates)
        estimate = FAR / 4;
    visit_groups<BATCH>(bests, groups, [&](unsigned, const float *best) {
#pragma unroll
        for (int i = 0; i < BATCH; i++)
            estimates[i % BINS] = fminf(estimates[i % BINS], best[i] > -FAR / 4 ? best[i] : FAR);
    });
    int least = k + 3, most = k + k / 16 + 5;
    if constexpr (constexpr int EACH = BINS * SEARCH_THREADS / 32; EACH <= 16) { // one warp needs no barriers
#pragma unroll
        for (int i = 0; i < BINS; i++)
            memory.list[i * SEARCH_THREADS + threadIdx.x] = key_of(estimates[i]);
        __syncthreads();
        if (threadIdx.x < 32) {
            unsigned keys[EACH];
            KeySpan<unsigned> span;
#pragma unroll
            for (int i = 0; i < EACH; i++)
                span.take(keys[i] = memory.list[i * 32 + threadIdx.x]);
            span.join_across_warp();
            unsigned reached = bisect(span, least, most, [&](unsigned middle) {
                int under = 0;
#pragma unroll
                for (unsigned key : keys)
                    under += key <= middle;
                return sum_over_lanes<32>(under);
            });
            if (threadIdx.x == 0)
                memory.reached = reached;
        }
        __syncthreads();
        return number_of(memory.reached);
    } else {
        unsigned *counts = memory.list; // one for each step, so that a step has one barrier
        if (threadIdx.x < 32)
            counts[threadIdx.x] = 0;
        __syncthreads();
        return number_of(bisect({key_of(-FAR / 4), key_of(FAR / 4)}, least, most, [&](unsigned middle) {
            int under = 0;
#pragma unroll
            for (float estimate : estimates)
                under += estimate <= number_of(middle);
            under = sum_over_lanes<32>(under);
            if (threadIdx.x % 32 == 0)
                atomicAdd(counts, (unsigned)under);
            __syncthreads();
            return (int)*counts++;
        }));
    }
}


@include "ptx/launch.cuh"
@include "common/sample.cuh"
// One block guesses a centre from a sample of the rows, and decides whether the call uses it. Any
// finite centre and either decision give right results; good ones spare the fix-up pass its work.
constexpr int CENTRE_THREADS = ${pack.centre_threads}, CENTRE_LENGTH = sizeof(Centre::at) / sizeof(Input);
constexpr Real PLAIN_TRUST = ${("%.3g"):format(trust)}, CENTRED_TRUST = ${("%.3g"):format(centred_trust)};
// A column within so many spreads of the origin is left alone: moving it would gain little, and round.
// Results that are wider than the inputs tolerate almost no such rounding.
constexpr Real CLEARANCE = sizeof(Output) > sizeof(Input) ? 4 : 1;

// SAMPLES rows of b, and then a few of a.
struct Sample {
    static constexpr int FROM_A = SAMPLES / 3, ROWS = SAMPLES + FROM_A;
    const Input *a, *b;
    unsigned m, n;

    __device__ const Input *row(int i) const { return i < SAMPLES ? b + sampled_row(i, n) * D : a + sampled_row(i, m) * D; }
};

// For a typical pair of rows: their squared distance, and what it must reach to be trusted.
struct Typical {
    Real squared, plain_limit, centred_limit;

    __device__ bool wants_centre() const { return squared < 4 * plain_limit && centred_limit < plain_limit; }
    __device__ bool mostly_cancels() const { return squared < Real(1.5) * plain_limit; }
};

// Finds the centre of one run of 32 columns in every STEP, and what is typical of those columns.
template <int STEP> __device__ __forceinline__ Typical measure_columns(Sample sample, Centre *centre)
{
    Real spreads = 0, removed = 0, kept = 0; // sums of squares; the last two of the columns' medians
#pragma unroll 1
    for (int first = 0; first < CENTRE_LENGTH; first += CENTRE_THREADS * STEP) {
        int p = first + threadIdx.x / 32 * 32 * STEP + threadIdx.x % 32;
        Input values[Sample::ROWS];
#pragma unroll
        for (int i = 0; i < Sample::ROWS; i++)
            values[i] = sample.row(i)[min(p, D - 1)];
        Real gaps[Sample::FROM_A];
#pragma unroll
        for (int i = 0; i < Sample::FROM_A; i++)
            gaps[i] = fabs(widen(values[SAMPLES + i]) - widen(values[i]));
        Input median = remedian<SAMPLES>(values, [](Input x) { return widen(x); });
        Real size = fabs(widen(median)), spread = remedian<Sample::FROM_A>(gaps, [](Real x) { return x; }); // about one standard deviation
        bool counts = p < D && size < INFINITE && spread < INFINITE, moves = counts && size > CLEARANCE * spread;
        if (p < CENTRE_LENGTH)
            centre->at[p] = moves ? median : Input{};
        spreads += counts ? spread * spread : 0;
        removed += moves ? size * size : 0;
        kept += counts && !moves ? size * size : 0;
    }
    auto total = [](Real part) { return reduce_block<CENTRE_THREADS>(part, [](Real x, Real y) { return x + y; }); };
    spreads = total(spreads), removed = total(removed), kept = total(kept);
    return {2 * spreads, PLAIN_TRUST * (spreads + kept + removed), CENTRED_TRUST * (spreads + kept)};
}

// Whether centring would round a sampled row so much that all its distances had to be recomputed.
__device__ __forceinline__ bool spoils_a_row(Sample sample, const Centre *centre)
{
    bool spoils = false;
@if problem.input.size == 2 then
    for (int i = threadIdx.x / 32; i < Sample::ROWS; i += CENTRE_THREADS / 32) {
        Real norm = 0, lost = 0;
#pragma unroll 4
        for (int p = threadIdx.x % 32 * LOAD_WIDTH; p < D; p += 32 * LOAD_WIDTH)
            for (Input element : centred_vector(load_vector<LOAD_WIDTH>(sample.row(i) + p), centre, p, lost).at)
                norm = add_square(norm, widen(element));
        norm = sum_over_lanes<32>(norm), lost = sum_over_lanes<32>(lost);
        spoils |= norm < INFINITE && centred_norm(norm, lost) != norm;
    }
@end
    return __syncthreads_or(spoils);
}

extern "C" __global__ void __launch_bounds__(CENTRE_THREADS, 1) find_centre(const Input *a, const Input *b, unsigned m, unsigned n, Centre *centre)
{
    // Most calls need no centre, so long rows are first judged by as many columns as there are threads.
    constexpr int FIRST_STEP = (CENTRE_LENGTH + CENTRE_THREADS - 1) / CENTRE_THREADS;
    let_next_kernel_start();
    Sample sample{a, b, m, n};
    Typical typical = measure_columns<FIRST_STEP>(sample, centre);
    if (FIRST_STEP > 1 && typical.wants_centre())
        typical = measure_columns<1>(sample, centre);
    bool used = typical.wants_centre() && (typical.mostly_cancels() || !spoils_a_row(sample, centre));
    if (threadIdx.x == 0)
        centre->used = used, centre->trust = used ? CENTRED_TRUST : PLAIN_TRUST;
}


@include(is_integer and "knn/integer/bound.cuh" or is_quantised and "knn/quantised/bound.cuh" or "knn/bound.cuh")
@include "knn/overflow.cuh"
@local Packed = problem.input.cuda
// Packs ${packs_corpus and "the queries and the corpus" or "the queries"} for the screen, ${rounding.lanes} lanes to a row.
constexpr int PACK_THREADS = 256, PACK_LANES = ${rounding.lanes}, PACK_ROWS = PACK_THREADS / PACK_LANES;
constexpr int PACK_BATCH = ${rounding.batch}, PACK_STRIDE = PACK_LANES * WIDTH, QUERY_PITCH = ${query_pitch};
@if not is_integer then
static_assert((${rounding.batches} * PACK_BATCH * WIDTH + 8) * 0x1p-24 <= NORMING, "a lane's sums are as short as the bound assumes");
@end

// Calls visit(first, pieces) for each batch of this lane's pieces of a row, which are PACK_STRIDE
// apart. Zeros follow them, up to at least D.
template <class Visit> __device__ __forceinline__ void visit_row(const Coordinate *row, bool exists, Visit visit)
{
    for (int batch = 0; batch < ${rounding.batches}; batch++) {
        int first = batch * PACK_BATCH * PACK_STRIDE + threadIdx.x % PACK_LANES * WIDTH;
        Piece pieces[PACK_BATCH]; // all in flight while the kernel before this one ends
#pragma unroll
        for (int i = 0; i < PACK_BATCH; i++)
            pieces[i] = load_piece(row, first + i * PACK_STRIDE, exists);
@if not is_ordered then
        wait_for_last_kernel();
@end
        visit(first, pieces);
    }
}

@if is_ordered then
constexpr unsigned SHARERS = ${sharers}; // the rows of a cell (knn/order.cuh)
static_assert(PACK_ROWS % SHARERS == 0, "a block packs whole cells");

// For a whole block: the least of the values of the rows in this row's cell.
__device__ __forceinline__ float least_over_cell(float value)
{
@  if sharers * rounding.lanes <= 32 then
    return least_over_lanes<SHARERS * PACK_LANES>(value);
@  else
    constexpr unsigned WARPS = SHARERS * PACK_LANES / 32;
    __shared__ float least[PACK_THREADS / 32];
    value = least_over_lanes<32>(value);
    if (threadIdx.x % 32 == 0)
        least[threadIdx.x / 32] = value;
    __syncthreads();
    for (unsigned i = 0; i < WARPS; i++)
        value = fminf(value, least[threadIdx.x / (SHARERS * PACK_LANES) * WARPS + i]);
    __syncthreads();
    return value;
@  end
}

@end
@include(is_integer and "knn/integer/copy.cuh" or is_quantised and "knn/quantised/quantise.cuh" or "knn/round.cuh")
@if is_ordered then
@  include "knn/order.cuh"
@elseif packs_corpus then
using Bias = ${adds_vectors and "Addend" or "float"};

__device__ __forceinline__ void pack_corpus_row(const Coordinate *b, Groups groups, unsigned row, const Frame *frame, ${Packed} *corpus, Bias *biases)
{
    unsigned slot = row / groups.count, group = groups.wrapped(row % groups.count + groups.count - groups.turn(slot));
    unsigned column = column_of(group, slot, groups.slots);
    bool exists = row < groups.rows;
@  if is_integer then
    int norm = copy_row(b + (size_t)row * TERMS, exists, corpus + (size_t)column * ${pack.pitch}, true);
@  else
    float norm = round_in_frame(b + (size_t)row * TERMS, exists, false, frame, corpus + (size_t)column * ${pack.pitch}, true);
@  end
    float bias = exists ? bias_for(norm) : FAR;
@  if queries_in_place then
    // A query that is not centred adds centre.y to its product, so the bias takes that away again.
    CentreProduct shift(b + (size_t)row * TERMS, exists, frame, [&](Half y, Half c) {
        return widen(narrow((widen(y) - widen(c)) * frame->scale)) * (widen(c) * frame->scale);
    });
    bias = bias < FAR ? (bias + 2 * shift.sum) * estimate_unit(*frame) : FAR;
@  else
    bias *= estimate_unit(*frame);
@  end
    if (threadIdx.x % PACK_LANES == 0)
        biases[column] = ${adds_vectors and "AddendParts(bias).of_column()" or "bias"};
}

@end
@if follows then
// It takes only the queries that the 8-bit screen has `listed`, and packs the corpus only if there are any.
@end
// The first blocks take the queries${packs_corpus and ", and the rest the corpus" or ""}. It also empties any list of overflowed queries.
extern "C" __global__ void __launch_bounds__(PACK_THREADS)
pack(const Frame *frame, const Coordinate *a, unsigned count, ${Packed} *queries, Query *facts, Overflow *overflow${packs_corpus and "," or ")"}
@if is_ordered then
     const Coordinate *b, unsigned rows, unsigned columns, unsigned *order, ${Packed} *corpus, Bias *biases)
@elseif packs_corpus then
     const Coordinate *b, unsigned rows, unsigned groups, unsigned slots, ${Packed} *corpus, Bias *biases${follows and ", Overflow *listed" or ""})
@end
{
    let_next_kernel_start();
    unsigned row = blockIdx.x * PACK_ROWS + threadIdx.x / PACK_LANES;
@if follows then
    wait_for_last_kernel();
    if (listed && listed->count.queries == 0 && blockIdx.x > 0)
        return;
@end
@if packs_corpus then
    unsigned first_of_corpus = (count + PACK_ROWS - 1) / PACK_ROWS * PACK_ROWS;
    if (row >= first_of_corpus)
        return pack_corpus_row(b, ${is_ordered and "rows, columns" or "{rows, groups, slots}"}, row - first_of_corpus, frame, corpus, biases${is_ordered and ", order" or ""});
@end
@if is_ordered then
    wait_for_last_kernel();
@end
    bool exists = !QUERIES_IN_PLACE && row < ${follows and "listed->count.queries" or "count"};
    Query query = pack_query(a + (size_t)${follows and "(exists ? (*listed)[row].query : 0)" or "row"} * TERMS, exists, frame, queries + (size_t)row * QUERY_PITCH);
    if (exists && threadIdx.x % PACK_LANES == 0)
        facts[row] = query;
    if (row == 0 && threadIdx.x == 0)
        overflow->count = {};
}


@include "ptx/warp_product.cuh"
@include "ptx/load_once.cuh"
// A warp's estimates of 16 of the caller's own rows against QUERIES packed queries. The rows are
// rounded in registers on their way to the tensor cores. Four lanes take a row, 32 terms a step. A
// sum's terms may come in any order, so each lane just takes whole pieces, of the queries and of the
// rows alike.
//
// With g = lane / 4, a lane names rows g and g + 8, and query g of each eight. It gets the estimates of
// those two rows, for queries 2 (lane % 4) and the next of each eight.
template <int QUERIES, int STEPS, bool READ_ONCE> struct WarpEstimates {
    static constexpr int PIECES = 8 / WIDTH, COUNT = QUERIES / 2; // a lane's pieces in a step, and its estimates
    static_assert(STEPS <= 8, "a lane's sums are as short as the bound assumes");
    using Rows = const Coordinate *const (&)[2];
    using Queries = const Half *const (&)[QUERIES / 8];

    float sums[QUERIES / 8][4] = {}, norms[2] = {};
    Score scales[2];
    float biases[2], weights[2];

    static __device__ int row_of(int i) { return i / 2 % 2; }
    static __device__ unsigned query_of(int i) { return i / 4 * 8 + threadIdx.x % 4 * 2 + i % 2; }

    __device__ __forceinline__ float operator[](int i) const
    {
        float bias = biases[row_of(i)];
        return fabsf(bias) < FAR ? fmaf(sums[i / 4][i % 4], weights[row_of(i)], bias) : bias;
    }

    __device__ __forceinline__ WarpEstimates(Rows rows, const bool (&exist)[2], Queries queries, const Frame &frame, Score scale)
    {
        constexpr int WHOLE = TERMS / (32 * STEPS) * (32 * STEPS), REST = (TERMS - WHOLE + 31) / 32;
        // To centre a row for the cosine takes its length first. Otherwise its sums are divided by that afterwards.
        bool measures = COSINE && frame.centre_size > 0;
        Length lengths[2];
#pragma unroll
        for (int r = 0; r < 2; r++)
            scales[r] = measures ? (lengths[r] = Length::of<4>(rows[r])).factor() : scale;
#pragma unroll 1
        for (int start = 0; start < WHOLE; start += 32 * STEPS)
            add_steps<STEPS, false>(rows, start, frame, queries);
        if constexpr (REST > 0)
            add_steps<REST, true>(rows, WHOLE, frame, queries);
#pragma unroll
        for (int r = 0; r < 2; r++) {
            float norm = sum_over_lanes<4>(norms[r]);
            weights[r] = -2;
            if (measures) {
                norm = norm_at_radius(norm, lengths[r]);
            } else if constexpr (COSINE) {
                bool is_zero = __any_sync(~0u, norm == 0) && Length::of<4>(rows[r]).is_zero();
                bool fits = norm >= 0x1p-8f * TERMS && norm < FAR; // so that underflow has barely turned it
                weights[r] = fits ? -2 * RADIUS / sqrtf(norm) : 0;
                norm = fits || is_zero ? RADIUS * RADIUS : norm + FAR;
            }
            biases[r] = exist[r] ? bias_for(norm) : FAR;
        }
    }

private:
    static __device__ __forceinline__ int first_of(int start, int piece) { return start + (piece * 4 + threadIdx.x % 4) * WIDTH; }

    template <bool RAGGED>
    __device__ __forceinline__ void add_step(const Piece (&pieces)[2][PIECES], int start, const Frame &frame, Queries queries,
                                             float (&squares)[2])
    {
        Vector<Half, WIDTH> y[2][PIECES];
#pragma unroll
        for (int i = 0; i < 2 * PIECES; i++) {
            int first = first_of(start, i / 2);
            Piece centres = RAGGED ? frame.centres(first) : load_vector<WIDTH>(frame.centre + first);
            y[i % 2][i / 2] = round_piece(pieces[i % 2][i / 2], centres, scales[i % 2], squares[i % 2]);
        }
#pragma unroll
        for (int q = 0; q < QUERIES / 8; q++) {
            Vector<Half, WIDTH> x[PIECES] = {};
#pragma unroll
            for (int i = 0; i < PIECES; i++)
                if (!RAGGED || D % 32 == 0 || first_of(start, i) < D)
                    x[i] = load_vector<WIDTH>(queries[q] + first_of(start, i));
#pragma unroll
            for (int p = 0; p < 8; p += 4)
                warp_product(sums[q], (const Half *)y[0] + p, (const Half *)y[1] + p, (const Half *)x + p);
        }
    }

    // The loads of all these steps are in flight together.
    template <int TAKEN, bool RAGGED> __device__ __forceinline__ void add_steps(Rows rows, int start, const Frame &frame, Queries queries)
    {
        Piece pieces[TAKEN][2][PIECES];
#pragma unroll
        for (int i = 0; i < TAKEN * 2 * PIECES; i++) {
            int step = i / PIECES % TAKEN, r = i / PIECES / TAKEN, first = first_of(start + step * 32, i % PIECES);
            const PieceWords *from = reinterpret_cast<const PieceWords *>(rows[r] + first);
            pieces[step][r][i % PIECES] = piece_of(RAGGED && first >= TERMS ? PieceWords{} : READ_ONCE ? load_once(from) : *from);
        }
        __syncwarp(); // or the compiler puts off these loads, to make room for nearer ones
        float squares[2] = {}; // summed apart, to keep a long row's norm within the bound
#pragma unroll
        for (int step = 0; step < TAKEN; step++)
            add_step<RAGGED>(pieces[step], start + step * 32, frame, queries, squares);
        norms[0] += squares[0], norms[1] += squares[1];
    }
};


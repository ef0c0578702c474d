@include "common/lanes.cuh"
@include "common/types.cuh"
@include "ptx/launch.cuh"
@include "ptx/prefetch.cuh"
// The caller's rows, as every kNN kernel reads them: in pieces of the widest aligned load.
@local bytes = is_integer and math.min(width, 4) or 1
@if is_integer then
@  include "common/bytes.cuh"
// Integers and bits are read in words, of as many bytes as every row is aligned to. Missing bytes count as zeros.
using Coordinate = unsigned ${({ "char", "short", [4] = "int" })[bytes]};

@elseif asked.precision == "bf16" then
struct BFloat {
    unsigned short bits;
};

__device__ __forceinline__ float widen(BFloat x) { return __uint_as_float((unsigned)x.bits << 16); }

@elseif asked.precision == "fp16" and is_quantised then
@  include "ptx/half.cuh"
__device__ __forceinline__ float widen(Half x) { return from_half(x); }
__device__ __forceinline__ Half narrow(float x) { return to_half(x); }

@elseif asked.input.size > 2 then
__device__ __forceinline__ ${asked.real.cuda} widen(${asked.real.cuda} x) { return x; }

@end
@if not is_integer then
using Coordinate = ${asked.input.cuda};
@end
using Score = ${asked.real.cuda};
constexpr int TERMS = ${asked.d // bytes}; // elements in a row
constexpr int WIDTH = ${width // bytes}; // the most that every row is aligned to
using Piece = Vector<Coordinate, WIDTH>;

@if not is_integer then
// Within an ulp, which is as near as a centre need be.
__device__ __forceinline__ Coordinate coordinate_near(float x)
{
    return ${asked.precision == "fp16" and "narrow(x)" or asked.precision == "bf16" and "{(unsigned short)(__float_as_uint(x) >> 16)}" or "x"};
}

@end
// A piece as whole registers. A choice between pieces of 16-bit elements would take each register apart and put it together again.
using PieceWord = ${({ "unsigned char", "unsigned short" })[width * asked.input.size] or "unsigned"};
using PieceWords = Vector<PieceWord, sizeof(Piece) / sizeof(PieceWord)>;

__device__ __forceinline__ Piece piece_of(PieceWords words)
{
    union {
        PieceWords words;
        Piece piece;
    } both{words};
    return both.piece;
}

// Zeros follow the end of a row, and stand for one that does not exist.
__device__ __forceinline__ PieceWords load_words(const Coordinate *row, int first, bool exists = true)
{
    PieceWords words = {};
    if (exists && first < TERMS)
        words = *reinterpret_cast<const PieceWords *>(row + first);
    return words;
}

__device__ __forceinline__ Piece load_piece(const Coordinate *row, int first, bool exists = true) { return piece_of(load_words(row, first, exists)); }

// For an aligned set of LANES threads, which take the row's cache lines in turn.
template <int LANES> __device__ __forceinline__ void prefetch_row(const Coordinate *row)
{
    for (unsigned byte = threadIdx.x % LANES * 128; byte < TERMS * sizeof(Coordinate); byte += LANES * 128)
        prefetch_to_l2(reinterpret_cast<const char *>(row) + byte);
}

@local single = asked.real.size == 4
constexpr Score LARGEST_SCORE = ${single and "0x1.fffffep127f" or "0x1.fffffffffffffp1023"};
constexpr Score TINY_SUM = ${single and "0x1p-100f" or "0x1p-960"}; // from here up, a sum has lost nothing that matters to underflow

__device__ __forceinline__ bool is_finite(Score x) { return fabs(x) <= LARGEST_SCORE; }
__device__ __forceinline__ bool is_in_range(Score sum) { return fabs(sum) >= TINY_SUM && is_finite(sum); }


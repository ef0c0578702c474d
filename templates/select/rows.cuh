@include "select/keys.cuh"
@local element = selection.dtype
// How the kernels that select from a matrix's rows read them, and write what they chose. They
// handle elements as bits.
namespace rows {

using Element = unsigned ${({ [2] = "short", [4] = "int", [8] = "long long" })[element.size]};
using Key = unsigned ${element.size == 8 and "long long" or "int"};
using Ranks = Keys<Key, ${8 * element.size}, ${element.fraction_bits}>;
using Ranked = Entry<Key>;

constexpr int THREADS = ${selection.threads}, LOADS = ${selection.loads}; // a thread has LOADS loads in flight
constexpr int WIDTH = 16 / sizeof(Element), SHARE = LOADS * WIDTH;
@if selection.smallest then
constexpr Key FLIP = 0;
@else
constexpr Key FLIP = Ranks::SIGN; // the largest come first
@end

__device__ __forceinline__ Ranked rank(Key bits, unsigned column)
{
    return Ranked::of(Ranks::from_bits(bits ^ FLIP), column);
}

// One thread's share of a tile.
struct Tile {
    uint4 vectors[LOADS];
    unsigned first;   // the column of its first element
    unsigned present; // a bit for each of its SHARE elements that exists

    __device__ __forceinline__ unsigned word(int i) const
    {
        uint4 vector = vectors[i / 4];
        return i % 4 == 0 ? vector.x : i % 4 == 1 ? vector.y : i % 4 == 2 ? vector.z : vector.w;
    }

@if element.size == 2 then
    __device__ __forceinline__ Key bits(int i) const { return i % 2 ? word(i / 2) >> 16 : word(i / 2) & 0xffff; }
@elseif element.size == 4 then
    __device__ __forceinline__ Key bits(int i) const { return word(i); }
@else
    __device__ __forceinline__ Key bits(int i) const { return Key(word(2 * i + 1)) << 32 | word(2 * i); }
@end
    __device__ __forceinline__ static unsigned distance(unsigned i) { return i / WIDTH * THREADS * WIDTH + i % WIDTH; }
    __device__ __forceinline__ Ranked entry(int i) const { return rank(bits(i), first + distance(i)); }
};

// The columns of one row that one block reads: aligned vectors of 16 bytes, and the few loose
// elements either side of them.
struct Slice {
    const Element *row;
    unsigned begin, aligned, vectors, end;

    __device__ Slice(const Element *row, unsigned n, unsigned slice, unsigned slices) : row(row)
    {
        unsigned length = ((n + slices - 1) / slices + 255) / 256 * 256;
        begin = min(slice * length, n);
        end = min(begin + length, n);
        aligned = min(begin + unsigned(-(size_t)(row + begin) % 16 / sizeof(Element)), end);
        vectors = (end - aligned) / WIDTH;
    }

    __device__ const uint4 *body() const { return (const uint4 *)(row + aligned); }
    __device__ unsigned tiles() const { return (vectors + THREADS * LOADS - 1) / (THREADS * LOADS); }

    __device__ Ranked loose() const
    {
        unsigned column = begin + threadIdx.x;
        column += column < aligned ? 0 : vectors * WIDTH;
        return column < end ? rank(row[column], column) : Ranked::none();
    }

    __device__ __forceinline__ Tile load(unsigned number) const
    {
        unsigned vector = number * THREADS * LOADS + threadIdx.x;
        const uint4 *from = body() + vector;
        Tile tile{{}, aligned + vector * WIDTH, ~0u >> (32 - SHARE)};
        if ((number + 1) * THREADS * LOADS <= vectors) {
#pragma unroll
            for (int i = 0; i < LOADS; i++)
                tile.vectors[i] = __ldg(from + i * THREADS);
            return tile;
        }
#pragma unroll
        for (int i = 0; i < LOADS; i++)
            if (vector + i * THREADS < vectors)
                tile.vectors[i] = __ldg(from + i * THREADS);
            else
                tile.present &= ~(((1u << WIDTH) - 1) << i * WIDTH);
        return tile;
    }
};

// One row's results.
struct Results {
    const Element *row;
    Element *values;
    long long *indices;

    // A key holds all of its number, but for the sign of a zero and the payload of a NaN.
    __device__ void write(unsigned place, Ranked entry) const
    {
        bool whole = entry.key != Ranks::OF_ZERO && entry.key != Ranks::OF_NAN;
        values[place] = whole ? Element(Ranks::to_bits(entry.key) ^ FLIP) : row[entry.index];
        indices[place] = entry.index;
    }

    __device__ void write_absent(unsigned place) const
    {
        values[place] = Element(Ranks::SIGN - 1); // a NaN
        indices[place] = -1;
    }
};

// A test that costs one comparison an element, and passes every element that clears the bar.
@if element.size == 2 then
// It puts 16 bits at the top of a float, which keeps their order.
@end
@if element.name == "fp16" then
// Some NaNs pass for numbers that way, which does no harm once k numbers are known to clear the bar.
@end
__device__ __forceinline__ unsigned screen(const Tile &tile, Ranked bar)
{
@if element.size == 8 then
    auto number = [](Key bits) { return __longlong_as_double(bits); };
@else
    auto number = [](Key bits) { return __uint_as_float(bits${element.size == 2 and " << 16" or ""}); };
@end
    auto limit_of = [&](Key key) { return number(Ranks::to_bits(key) ^ FLIP); };
    auto tying = limit_of(bar.key), beating = limit_of(bar.key - 1);
    unsigned passed = 0;
#pragma unroll
    for (int first = 0; first < SHARE; first += WIDTH) {
        bool ties_lose = tile.first + Tile::distance(first) > bar.index;
        if (bar.key == Ranks::OF_NAN && !ties_lose)
            passed |= ((1u << WIDTH) - 1) << first;
#pragma unroll
        for (int i = first; i < first + WIDTH; i++) {
            bool clears = number(tile.bits(i)) ${selection.smallest and "<=" or ">="} (ties_lose ? beating : tying);
@if element.name == "fp16" and selection.guess then
            clears &= fabs(number(tile.bits(i))) <= number(Ranks::INFINITY_BITS); // of a guess, that is not known
@end
            if (clears)
                passed |= 1u << i;
        }
    }
    return passed & tile.present;
}

} // namespace rows


@include "ptx/launch.cuh"
@if emulated then include "gemm/split.cuh" end
// Copies matrices of any pitch and alignment, in the order that they are stored in, to lines of
// whole 64s padded with zeros. A block takes a piece of one, and each warp some lines of that.
constexpr int REPACK_THREADS = 256, REPACK_WIDTH = 16 / sizeof(Input), WARP_LINES = 8;
constexpr int PIECE_LINES = REPACK_THREADS / 32 * WARP_LINES, PIECE_LENGTH = 32 * REPACK_WIDTH;

@if emulated then
// What it reads gives way in L2 to the copy, which is read next.
__device__ __forceinline__ Vector<float, 4> load_for_the_last_time(const float *from)
{
    float4 four = __ldcs(reinterpret_cast<const float4 *>(from));
    return {four.x, four.y, four.z, four.w};
}

@end
struct Repacking {
    const Input *matrix;
    unsigned lines, length;
    long long pitch;
    ${emulated and "Half" or "Input"} *packed;
@if emulated then
    Range *ranges;
    float *scales;
@end
    unsigned piece;

    __device__ unsigned padded_length() const { return (length + 63) / 64 * 64; }
    __device__ unsigned pieces_along() const { return (length + PIECE_LENGTH - 1) / PIECE_LENGTH; }
    __device__ unsigned line(int i) const { return piece / pieces_along() * PIECE_LINES + threadIdx.x / 32 * WARP_LINES + i; }
    __device__ unsigned column() const { return piece % pieces_along() * PIECE_LENGTH + threadIdx.x % 32 * REPACK_WIDTH; }

    __device__ __forceinline__ void load(Vector<Input, REPACK_WIDTH> (&to)[WARP_LINES]${emulated and ", bool last = false" or ""}) const
    {
        bool whole = (size_t)matrix % 16 == 0 && pitch % REPACK_WIDTH == 0 && column() + REPACK_WIDTH <= length;
#pragma unroll
        for (int i = 0; i < WARP_LINES; i++) {
            const Input *from = matrix + line(i) * pitch + column();
            to[i] = {};
            if (line(i) < lines && whole)
                to[i] = ${emulated and "last ? load_for_the_last_time(from) : " or ""}load_vector<REPACK_WIDTH>(from);
            else if (line(i) < lines)
#pragma unroll
                for (int j = 0; j < REPACK_WIDTH; j++)
                    if (column() + j < length)
                        to[i].at[j] = from[j];
        }
    }
@if emulated then

    static __device__ void widen_range(Range &shared, Range own)
    {
        atomicMax(&shared.largest, own.largest);
        atomicMax(&shared.negated_least, own.negated_least);
    }

    // Widens each row's range to cover this piece of it. Stored MN_MAJOR, a row is a column.
    template <bool MN_MAJOR> __device__ __forceinline__ void measure() const
    {
        Vector<Input, REPACK_WIDTH> vectors[WARP_LINES];
        load(vectors);
        Range own[MN_MAJOR ? REPACK_WIDTH : WARP_LINES] = {};
#pragma unroll
        for (int i = 0; i < WARP_LINES * REPACK_WIDTH; i++)
            own[MN_MAJOR ? i % REPACK_WIDTH : i / REPACK_WIDTH].cover(vectors[i / REPACK_WIDTH].at[i % REPACK_WIDTH]);
        if constexpr (MN_MAJOR) {
            __shared__ Range warps[REPACK_THREADS / 32][PIECE_LENGTH];
#pragma unroll
            for (int j = 0; j < REPACK_WIDTH; j++)
                warps[threadIdx.x / 32][threadIdx.x % 32 * REPACK_WIDTH + j] = own[j];
            __syncthreads();
            unsigned row = piece % pieces_along() * PIECE_LENGTH + threadIdx.x;
            if (threadIdx.x < PIECE_LENGTH && row < length) {
                Range all{};
                for (auto &warp : warps)
                    all = {max(all.largest, warp[threadIdx.x].largest), max(all.negated_least, warp[threadIdx.x].negated_least)};
                widen_range(ranges[row], all);
            }
        } else {
#pragma unroll
            for (int i = 0; i < WARP_LINES; i++) {
                Range all = own[i].template of_lanes<32>();
                if (threadIdx.x % 32 == 0 && line(i) < lines)
                    widen_range(ranges[line(i)], all);
            }
        }
    }
@end

    template <bool MN_MAJOR> __device__ __forceinline__ void copy() const
    {
        Vector<Input, REPACK_WIDTH> vectors[WARP_LINES];
        load(vectors${emulated and ", true" or ""});
@if emulated then
        wait_for_last_kernel();
        float own[MN_MAJOR ? REPACK_WIDTH : WARP_LINES];
#pragma unroll
        for (int i = 0; i < (MN_MAJOR ? REPACK_WIDTH : WARP_LINES); i++) {
            unsigned row = MN_MAJOR ? column() + i : line(i), rows = MN_MAJOR ? length : lines;
            own[i] = row < rows ? ranges[row].scale(MN_MAJOR ? lines : length) : 0;
            if (row < rows && (MN_MAJOR ? line(0) : column()) == 0)
                scales[row] = own[i];
        }
@end
#pragma unroll
        for (int i = 0; i < WARP_LINES; i++)
            if (line(i) < lines && column() < padded_length())
@if emulated then
                store_split(packed + (size_t)line(i) * padded_length() * PARTS, column(), vectors[i],
                            [&](int j) { return own[MN_MAJOR ? j : i]; });
@else
                store_vector(packed + (size_t)line(i) * padded_length() + column(), vectors[i]);
@end
    }
};

@for _, pass in ipairs(emulated and { "measure", "copy" } or { "copy" }) do
@  local function declared(side)
@    local list = "const Input *S, unsigned S_lines, unsigned S_length, long long S_pitch, "
@    return ((list .. (emulated and "Half *S_packed, Range *S_ranges, float *S_scales" or "Input *S_packed")):gsub("S", side))
@  end
@  local function named(side) return (declared(side):gsub("[^,]*[ *](" .. side .. "[%w_]*)", " %1"):sub(2)) end
extern "C" __global__ void __launch_bounds__(REPACK_THREADS)
${pass}_operands(${declared("x")},
    ${declared("y")}, unsigned x_pieces)
{
    let_next_kernel_start();
    if (blockIdx.x < x_pieces)
        Repacking{${named("x")}, blockIdx.x}.${pass}<${x_mn_major}>();
    else
        Repacking{${named("y")}, blockIdx.x - x_pieces}.${pass}<${y_mn_major}>();
}

@end

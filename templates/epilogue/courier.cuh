// The warp that carries one consumer's boxes to the result, because sending one takes a few hundred
// cycles. The accelerator needs lines aligned to 16 bytes; for any others, the warp copies them itself.
struct Courier : Staging {
    Output *out;
    long long pitch;
    const TensorMap &map;
    bool mapped;

    __device__ __forceinline__ void copy_out(const unsigned char *buffer, Place box, Extent size)
    {
        constexpr int EACH = BOX_N / 32, LINES = 8 / EACH; // a lane's elements in a line; lines in flight
        unsigned lane = threadIdx.x % 32;
        int lines = min((int)(size.rows - box.row), 64), inside = (int)(size.columns - box.column - lane);
        Output *to = out + box.row * pitch + box.column + lane;
#pragma unroll 1
        for (int top = 0; top < lines; top += LINES) {
            Output values[LINES][EACH];
#pragma unroll
            for (int i = 0; i < LINES * EACH; i++)
                values[i / EACH][i % EACH] = *reinterpret_cast<const Output *>(buffer + swizzled(top + i / EACH, (lane + i % EACH * 32) * sizeof(Output)));
#pragma unroll
            for (int line = 0; line < LINES; line++, to += pitch)
#pragma unroll
                for (int i = 0; i < EACH; i++)
                    if (top + line < lines && i * 32 < inside)
                        to[i * 32] = values[line][i];
        }
    }

    // `corner` is that of the consumer's part of a tile.
    __device__ __forceinline__ void carry_tile(Place corner, Extent result)
    {
#pragma unroll 1
        for (int first = 0; first < BOXES; first += BATCH, half ^= 1) {
            auto box = [&](int i) {
                unsigned row = corner.row + (first + i) / ACROSS * 64, column = corner.column + (first + i) % ACROSS * BOX_N;
                return Place{${swapped and "column, row" or "row, column"}};
            };
            named_sync(full(), MEETERS);
            if (!mapped) {
                named_arrive(free(), MEETERS);
#pragma unroll 1
                for (int i = 0; i < BATCH; i++)
                    copy_out(buffer(i), box(i), ${swapped and "{result.columns, result.rows}" or "result"});
                continue;
            }
            if (elected()) {
#pragma unroll
                for (int i = 0; i < BATCH; i++)
                    tma_store(map, box(i).column, box(i).row, shared_address(buffer(i)));
                tma_store_commit();
                tma_store_wait<1>();
            }
            __syncwarp();
            named_arrive(free(), MEETERS);
        }
    }

    __device__ __forceinline__ void carry(const Jobs &jobs)
    {
        named_arrive(free(), MEETERS);
        for (unsigned job = jobs.first(), seen = 0; jobs.has(job); job = jobs.after(job)) {
            if (!takes_part(consumer, seen++))
                continue;
            Jobs::Run run = jobs.run(job);
            run.start.row += top_of(consumer);
            for (unsigned number = 0; number < run.tiles; number++)
                carry_tile(run.tile(number), jobs.result);
        }
        if (elected())
            tma_store_wait<0>();
    }
};


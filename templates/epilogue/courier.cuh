// The warp that carries one consumer's boxes to the result, because sending one takes a few hundred
// cycles. The accelerator needs lines aligned to 16 bytes; for any others, the warp copies them itself.
struct Courier : Staging {
    Output *out;
    long long pitch;
    const TensorMap &map;
    bool mapped;

    static constexpr int EACH = 4 / sizeof(Output); // elements in a word

    // Copies `words` of every other line, from `first` on. They start SKIPPED elements into a line.
    template <int SKIPPED> __device__ __forceinline__ void copy_words(const unsigned char *buffer, int first, int lines, int words, Output *to)
    {
        constexpr int AT_ONCE = SKIPPED ? 4 : 8;
        int lane = threadIdx.x % 32;
        unsigned own = swizzled(first, lane * 4), next = swizzled(first, (lane + 1) % 32 * 4);
        to += SKIPPED + lane * EACH;
#pragma unroll 1
        for (int left = lane < words ? lines - first : 0; left > 0; left -= 2 * AT_ONCE, buffer += 2 * AT_ONCE * 128) {
            unsigned loaded[AT_ONCE];
#pragma unroll
            for (int i = 0; i < AT_ONCE; i++) {
                auto word = [&](unsigned place) { return *reinterpret_cast<const unsigned *>(buffer + (place ^ 2 * i % 8 * 16) + 2 * i * 128); };
                loaded[i] = SKIPPED ? __byte_perm(word(own), word(next), 0x5432) : word(own);
            }
#pragma unroll
            for (int i = 0; i < AT_ONCE; i++, to += 2 * pitch)
                if (2 * i < left)
                    *reinterpret_cast<unsigned *>(to) = loaded[i];
        }
    }

    // Whatever the pitch, every other line starts at the same place in a word.
    __device__ __forceinline__ void copy_out(const unsigned char *buffer, Place box, Extent size)
    {
        int lines = min((int)(size.rows - box.row), 64), columns = min((int)(size.columns - box.column), BOX_N);
#pragma unroll 1
        for (int first = 0; first < 2 && columns > 0; first++) {
            Output *to = out + (box.row + first) * pitch + box.column;
@if problem.output.size == 2 then
            int skipped = (size_t)to / sizeof(Output) % EACH, words = (columns - skipped) / EACH;
            if (skipped)
                copy_words<1>(buffer, first, lines, words, to);
            else
                copy_words<0>(buffer, first, lines, words, to);
            int line = first + threadIdx.x % 32 * 2; // a lane takes the loose ends of one line
            auto copy = [&](int column) {
                to[(line - first) * pitch + column] = *reinterpret_cast<const Output *>(buffer + swizzled(line, column * sizeof(Output)));
            };
            if (line < lines && skipped)
                copy(0);
            if (line < lines && (columns - skipped) % EACH)
                copy(columns - 1);
@else
            copy_words<0>(buffer, first, lines, columns, to);
@end
        }
        __syncwarp();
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


// Stands in for templates/ptx/async_copy.cuh on the CPU. A copy spoils its destination at once and
// lands as late as it may, so it shows if the place is still in use, or is read too soon.
struct CopyQueue {
    static constexpr unsigned CAPACITY = 512;
    struct {
        uint4 *to;
        const uint4 *from;
        unsigned group;
    } copies[CAPACITY];
    unsigned issued, landed, commits;
};

inline CopyQueue copy_queues[SHIM_MAX_THREADS];

__attribute__((noinline)) inline void copy_async(void *to, const void *from, bool real)
{
    CopyQueue &queue = copy_queues[threadIdx.x];
    if (queue.issued - queue.landed == CopyQueue::CAPACITY)
        shim_fault("too many copies in flight");
    queue.copies[queue.issued++ % CopyQueue::CAPACITY] = {(uint4 *)to, real ? (const uint4 *)from : nullptr, queue.commits};
    *(uint4 *)to = {~0u, ~0u, ~0u, ~0u};
}

inline void copy_commit() { copy_queues[threadIdx.x].commits++; }

template <int PENDING> void copy_wait()
{
    for (CopyQueue &queue = copy_queues[threadIdx.x]; queue.landed != queue.issued; queue.landed++) {
        auto &copy = queue.copies[queue.landed % CopyQueue::CAPACITY];
        if (queue.commits - copy.group <= PENDING)
            break;
        *copy.to = copy.from ? *copy.from : uint4{};
    }
}


// A sum over the bytes, each weighted by its place, so that any order of adding gives the same.
extern "C" __global__ void digest_bytes(const byte *data, long long bytes, unsigned long long *sum)
{
    unsigned long long total = 0;
    long long words = (unsigned long long)data % 8 == 0 ? bytes / 8 : 0;
    for (long long i = thread_in_grid(); i < words; i += threads_in_grid())
        total += scramble(((const unsigned long long *)data)[i] + i * 0x9e3779b97f4a7c15ULL);
    for (long long i = words * 8 + thread_in_grid(); i < bytes; i += threads_in_grid())
        total += scramble((unsigned long long)i << 8 | data[i]);
    for (int distance = 16; distance; distance /= 2)
        total += __shfl_xor_sync(~0u, total, distance);
    if (threadIdx.x % 32 == 0)
        atomicAdd(sum, total);
}

// Reading, unlike writing, leaves no dirty lines for the timed call to write back.
extern "C" __global__ void evict_cache(uint4 *junk, long long bytes)
{
    unsigned total = 0;
    for (long long i = thread_in_grid(); i < bytes / 16; i += threads_in_grid()) {
        uint4 words = junk[i];
        total += words.x + words.y + words.z + words.w;
    }
    if (total == 0x600dcafe) // keeps the loads from being optimised away
        junk->x = total;
}

extern "C" __global__ void idle(long long cycles)
{
    for (long long start = clock64(); clock64() - start < cycles;) {
    }
}


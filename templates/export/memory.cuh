void must(cudaError_t status)
{
    if (status == cudaSuccess)
        return;
    fprintf(stderr, "${name}: %s\n", cudaGetErrorString(status));
    exit(1);
}

constexpr int POISON = 0xfe, GUARD_BYTES = 4096;

struct Extent {
    int64_t bytes;
    int64_t offset = 0; // past an aligned address, as a slice of a matrix would be
};

// Device memory between two bands of poison.
struct Memory {
    char *allocation = nullptr, *data = nullptr;
    int64_t bytes = 0;

    Memory() = default;
    Memory(const Memory &) = delete;
    ~Memory() { cudaFree(allocation); }

    void allocate(Extent extent, int filling)
    {
        size_t total = size_t(extent.offset + extent.bytes + 2 * GUARD_BYTES);
        must(cudaMalloc((void **)&allocation, total));
        data = allocation + GUARD_BYTES + extent.offset;
        bytes = extent.bytes;
        must(cudaMemset(allocation, POISON, total));
        must(cudaMemset(data, filling, size_t(bytes)));
    }

    int64_t address() const { return (int64_t)data; }

    template <class T> T read(int64_t offset = 0) const
    {
        T value;
        must(cudaMemcpy(&value, data + offset, sizeof value, cudaMemcpyDeviceToHost));
        return value;
    }

    bool guards_intact() const
    {
        struct Band {
            unsigned char at[GUARD_BYTES];
        } before = read<Band>(-GUARD_BYTES), after = read<Band>(bytes);
        for (int i = 0; i < GUARD_BYTES; i++)
            if (before.at[i] != POISON || after.at[i] != POISON)
                return false;
        return true;
    }
};


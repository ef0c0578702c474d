@if pack.copies then include "load/pack.cuh" end
#define EPILOGUE_PARAMETERS
#define EPILOGUE_ARGUMENTS

// The sums are the result.
struct Epilogue {
    Extent result;

    __device__ __forceinline__ void begin(const Fragment &) {}

    template <class Store> __device__ __forceinline__ void finish(Fragment &sums, Store &store)
    {
        store.write(sums, [&](int r, int c) { return sums.at(r, c); });
    }
};


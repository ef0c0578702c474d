@include "common/types.cuh"
// Each thread adds BATCH vectors, with all its loads in flight at once. A sum of two 16-bit numbers
// that is rounded to fp32 first still rounds correctly.
constexpr int THREADS = ${threads}, BATCH = ${batch};

template <int WIDTH> __device__ __forceinline__ void add_vectors(const Input *a, const Input *b, Output *out, long long count)
{
    long long first = (long long)blockIdx.x * (THREADS * BATCH) + threadIdx.x;
    Vector<Input, WIDTH> x[BATCH], y[BATCH];
#pragma unroll
    for (int i = 0; i < BATCH; i++)
        if (first + i * THREADS < count) {
            x[i] = load_vector<WIDTH>(a + (first + i * THREADS) * WIDTH);
            y[i] = load_vector<WIDTH>(b + (first + i * THREADS) * WIDTH);
        }
#pragma unroll
    for (int i = 0; i < BATCH; i++)
        if (first + i * THREADS < count) {
#pragma unroll
            for (int j = 0; j < WIDTH; j++)
                x[i].at[j] = narrow(widen(x[i].at[j]) + widen(y[i].at[j]));
            store_vector(out + (first + i * THREADS) * WIDTH, x[i]);
        }
}

// For aligned buffers. The first block also takes the elements after the last whole vector.
extern "C" __global__ void __launch_bounds__(THREADS) add_wide(const Input *a, const Input *b, Output *out, long long n)
{
    constexpr int WIDTH = ${width};
    add_vectors<WIDTH>(a, b, out, n / WIDTH);
    long long last = n / WIDTH * WIDTH + threadIdx.x;
    if (blockIdx.x == 0 && last < n)
        out[last] = narrow(widen(a[last]) + widen(b[last]));
}

extern "C" __global__ void __launch_bounds__(THREADS) add_narrow(const Input *a, const Input *b, Output *out, long long n)
{
    add_vectors<1>(a, b, out, n);
}

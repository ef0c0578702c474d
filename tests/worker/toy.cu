// A small op for the worker's tests, sum += 2 x and copy = x: its harness, and a kernel that can be
// told to go wrong in each way that the worker must notice. Every launch is of one thread.
struct verdict {
    unsigned long long wrong;
    double error;
    long long example;
    double got, expected;
};

extern "C" __global__ void fill(int *x, int *sum, long long n)
{
    for (int i = 0; i < n; i++)
        x[i] = i, sum[i] = 1;
}

extern "C" __global__ void reference(const int *x, const int *sum, int *expected, long long n)
{
    for (int i = 0; i < n; i++)
        expected[i] = sum[i] + 2 * x[i];
}

// It does not look at `copy`, so that only the check for the same bits can.
extern "C" __global__ void compare(const int *sum, const int *expected, verdict *out, long long n)
{
    for (int i = 0; i < n; i++)
        if (sum[i] != expected[i])
            *out = {out->wrong + 1, 1.0, i, (double)sum[i], (double)expected[i]};
}

extern "C" __global__ void digest(const unsigned char *data, long long bytes,
                                  unsigned long long *sum)
{
    for (int i = 0; i < bytes; i++)
        *sum += (i + 1ull) * data[i];
}

// In the order of `flaw` in test_worker.c.
enum { SOUND, PARTIAL, OVERRUN, UNDERRUN, SPILL, VANDAL, UNSTEADY, FAULT, HANG };

extern "C" __global__ void toy(int *x, int *sum, int *copy, volatile int *scratch, long long n,
                               int flaw)
{
    for (int i = 0; i < n - (flaw == PARTIAL); i++)
        sum[i] += 2 * x[i], copy[i] = flaw == UNSTEADY ? scratch[0] : x[i];
    if (flaw == OVERRUN)
        copy[n] = 0;
    if (flaw == UNDERRUN)
        sum[-1] = 0;
    if (flaw == SPILL)
        scratch[1] = 0;
    if (flaw == VANDAL)
        x[0] = 5;
    if (flaw == FAULT)
        __trap();
    if (flaw == HANG)
        for (scratch[0] = 1; scratch[0];)
            continue;
}

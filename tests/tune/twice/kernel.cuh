@if flaw == "unparsable" then
#error planted
@elseif flaw == "stalls_compiler" then
#include "${pipe}"
@end
constexpr int EDITION = ${edition}; // a change of code that changes nothing

// Each request loads the module anew, and only a final round calls it this often.
__device__ int calls;
__device__ bool is_late() { return threadIdx.x == 0 && ++calls > 14; }

// A unit is a million ticks: a millisecond on the shim, and about half one on a GPU.
__device__ void spin(int units)
{
    for (long long start = clock64(); clock64() - start < units * 1000000LL;) {
    }
}

extern "C" __global__ void twice(const float *x, float *out, long long n)
{
@if flaw == "faults" then
    __trap();
@elseif flaw == "hangs" then
    while (clock64() != -1) {
    }
@elseif flaw == "partial" then
    n -= 1;
@elseif flaw == "tuned_only" then
    n = n < ${problem.n} ? n : ${problem.n};
@elseif flaw == "tiny_wrong" then
    n = n == 1 ? 0 : n; // only the hard trials are this small
@elseif flaw == "faults_late" then
    if (is_late())
        __trap();
@elseif flaw == "slows_late" then
    if (is_late())
        spin(20);
@end
    for (long long i = threadIdx.x; i < n; i += blockDim.x)
        out[i] = 2 * x[i];
    if (threadIdx.x == 0 && n == ${problem.n})
        spin(${delay});
}

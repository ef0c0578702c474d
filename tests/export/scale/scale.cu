#define STEP 64
#define subject scaled // the name that the tests export under

struct alignas(64) TensorMap {
    unsigned char bytes[128];
};

extern "C" __global__ void queue(float *x, float *subject, long long first, long long end, float factor)
{
    for (long long i = first + threadIdx.x; i < end; i += STEP)
        subject[i] = x[i] * factor;
@if faulty == 1 then
    __syncthreads();
    if (end == 1) // each of three trials meets a fault of its own
        subject[1] = 0;
    if (end == 21)
        subject[20] = 1000;
    if (end == 73432 && threadIdx.x == 0)
        x[0] += 1;
@end
}

extern "C" {
__global__ void note(long long, int) {}
}

extern "C" __global__ void tiles(const __grid_constant__ TensorMap, int) {}

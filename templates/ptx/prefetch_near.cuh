__device__ __forceinline__ void prefetch_to_l1(const void *address)
{
    asm volatile("prefetch.global.L1 [%0];" ::"l"(address));
}


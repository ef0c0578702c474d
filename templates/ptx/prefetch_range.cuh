// To L2. Both the address and the size are multiples of 16 bytes.
__device__ __forceinline__ void prefetch_range(const void *from, unsigned bytes)
{
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(from), "r"(bytes));
}


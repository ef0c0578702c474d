// Stands in for templates/ptx/prefetch.cuh on the CPU. The read lets ASan check the address.
inline void prefetch_to_l2(const void *address) { *static_cast<const volatile char *>(address); }

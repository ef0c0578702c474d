/* How much memory the device has, which the driver and cuBLAS must agree on. */
#ifndef SHIM_CAPACITY_H
#define SHIM_CAPACITY_H

#include <stdlib.h>

static inline size_t shim_memory_bytes(void)
{
    const char *given = getenv("AUTOTUNE_SHIM_MEMORY");
    return given ? strtoull(given, NULL, 10) : (size_t)4 << 30;
}

#endif

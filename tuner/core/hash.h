/* FNV-1a, 64 bits: names cache files and tells whether generated code has changed. */
#ifndef CORE_HASH_H
#define CORE_HASH_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { HASH_SIZE = 17 }; /* as text: sixteen hex digits and a NUL */

#define HASH_START UINT64_C(0xcbf29ce484222325)

static inline uint64_t hash_add(uint64_t hash, const void *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

/* With its NUL, so that "a", "bc" and "ab", "c" differ. */
static inline uint64_t hash_string(uint64_t hash, const char *string)
{
    return hash_add(hash, string, strlen(string) + 1);
}

#endif

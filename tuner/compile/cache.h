/* The cubin cache, in $XDG_CACHE_HOME/autotune. It only saves time, so nothing here fails: a file
 * that is damaged or cannot be written is a miss. Several processes may use it at once. */
#ifndef COMPILE_CACHE_H
#define COMPILE_CACHE_H

#include "compile/compilation.h"

enum { CACHE_LIMIT_BYTES = 256 << 20 };

bool cache_find(uint64_t key, compilation *result);
void cache_keep(uint64_t key, const compilation *result);

/* Removes the entries that were used longest ago, until the rest fit. */
void cache_trim(int64_t limit_bytes);

#endif

/* Large host arrays, and seeded numbers to fill them. */
#ifndef BENCH_ARRAYS_H
#define BENCH_ARRAYS_H

#include "autotune.h"
#include "core/matrix.h"

/* `matrix_size`, for a shape that may be too large for any integer. */
double array_bytes(matrix shape);

/* Fails, as out of memory, unless the machine has that much to spare. A mapping would succeed all
 * the same, and the process be killed on the way through it. */
autotune_status arrays_require_room(double bytes, autotune_error *error);

/* Gives a dense shape memory that reads as zeros, and whose pages nothing has touched yet. What it
 * had before is released. */
autotune_status array_renew(matrix *self, autotune_error *error);
void array_release(matrix *self);

typedef enum filling {
    FILL_UNIFORM, /* from 0 to 1 */
    FILL_DIGITS   /* the integers 0 to 9 */
} filling;

/* The same seed gives the same numbers, whatever the number of cores. */
void array_fill(matrix self, filling with, uint64_t seed);

#endif

/* Computes a workload on the CPU, as accurately as a kernel must.
 *
 * Each tile is widened to fp64 and multiplied by BLAS. A distance that this leaves in doubt, and
 * any score that might be among the best k, is then computed from its two vectors alone. */
#ifndef RUN_ON_CPU_H
#define RUN_ON_CPU_H

#include "run/delivery.h"
#include "run/tiling.h"

typedef struct on_cpu {
    const workload *work;
    const cpu_blas *blas; /* NULL if there is none, or none is needed */
    tiling cut;
    cpu_pick *picks; /* a heap for each row of the band; the start of all the memory */
    double *a, *b;   /* a tile's vectors, as rows */
    double *a_lengths, *b_lengths;
    double *scores;
} on_cpu;

/* Close `self` whatever the status. */
autotune_status on_cpu_open(on_cpu *self, const workload *work, int64_t batch, int64_t limit,
                            autotune_error *error);
void on_cpu_close(on_cpu *self);

autotune_status on_cpu_run(const on_cpu *self, delivery *out, autotune_error *error);

#endif

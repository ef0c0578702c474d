/* A contest's whole arrays on the GPU, with a kernel and a stream to work on them. */
#ifndef BENCH_STATION_H
#define BENCH_STATION_H

#include "bench/contest.h"
#include "gpu/region.h"
#include "run/kernel.h"

enum { ARRAY_A, ARRAY_B, ARRAY_RESULT, ARRAY_COUNT };

typedef enum step { STEP_UPLOAD, STEP_LAUNCH, STEP_DOWNLOAD } step;

/* Start from `(station){.at = contest}`, and close it whatever the status. */
typedef struct station {
    const contest *at;
    CUcontext before; /* the caller's, to go back to */
    bool entered;
    kernel code;
    kernel_call call;
    kernel_queue queue;
    CUevent start, stop;
    region arrays[ARRAY_COUNT], workspace;
    void *pinned[ARRAY_COUNT]; /* twins of the host arrays, made when they are first used */
} station;

/* Loads and allocates, and leaves cuBLAS with the fastest of its algorithms. */
autotune_status station_open(station *self, const program *code, autotune_error *error);
void station_close(station *self);

/* Fills the arrays on the device with poison. */
autotune_status station_poison(station *self, autotune_error *error);

/* Does one step and waits for it. A launch is timed by the GPU, and a copy by the host. */
autotune_status station_step(station *self, step which, bool pinned, double *seconds,
                             autotune_error *error);

/* Copies sgemm's c to the device, since each launch adds to it. Does nothing for other tasks. */
autotune_status station_restore(station *self, autotune_error *error);

#endif

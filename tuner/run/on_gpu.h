/* Streams a workload through a kernel. Two lanes take the tiles in turn, each with a stream and
 * buffers of its own, so that one computes while the other's results are copied back. */
#ifndef RUN_ON_GPU_H
#define RUN_ON_GPU_H

#include "run/delivery.h"
#include "run/lane.h"
#include "run/tiling.h"
#include "run/uploader.h"

enum { LANES = 2 };

typedef struct on_gpu {
    const workload *work;
    int64_t limit; /* of device memory */
    tiling cut;
    bool b_stays;     /* all of b is kept on the device, and is copied once */
    bool entered;     /* the device's context is current */
    CUcontext before; /* the caller's, which closing brings back */
    kernel code;
    CUdeviceptr memory; /* all of it */
    uploader feed;
    lane lanes[LANES];
} on_gpu;

/* Needs no context: cuts the work into tiles whose arrays fit in `limit` bytes. */
autotune_status on_gpu_plan(on_gpu *self, const workload *work, int64_t batch, int64_t limit,
                            autotune_error *error);

/* Loads a kernel for tiles of that size, shrinks them if its workspace or the device's free memory
 * requires, and allocates. Close `self` whatever the status. */
autotune_status on_gpu_open(on_gpu *self, const program *code, const device *on, int device_index,
                            autotune_error *error);
void on_gpu_close(on_gpu *self);

autotune_status on_gpu_run(on_gpu *self, delivery *out, autotune_error *error);

#endif

/* A chosen kernel, compiled and loaded into the current context. One thread at a time. */
#ifndef RUN_KERNEL_H
#define RUN_KERNEL_H

#include "baseline/cublas.h"
#include "core/program.h"

typedef struct kernel {
    module *code;
    const routine *run;
    int sm_count;
} kernel;

enum { KERNEL_MAX_BUFFERS = 5 };

/* The arguments of an exported function. An op takes those that it has. */
typedef struct kernel_call {
    CUdeviceptr buffers[KERNEL_MAX_BUFFERS]; /* in the op's order */
    int64_t m, n, d, k;
    int64_t lda, ldb, ldc;
    double alpha, beta;
} kernel_call;

/* Compiles in a child process, through the cubin cache. Close `self` whatever the status. */
autotune_status kernel_open(kernel *self, const program *code, const device *on,
                            autotune_error *error);
void kernel_close(kernel *self); /* once its work has finished */

/* Reads the sizes alone. What suffices for a call suffices for every smaller one. */
autotune_status kernel_workspace(const kernel *self, const kernel_call *call, int64_t *bytes,
                                 autotune_error *error);

/* A stream to launch a kernel on, with a cuBLAS of its own if the kernel is a baseline. */
typedef struct kernel_queue {
    CUstream stream;
    cublas_choice products;
} kernel_queue;

/* Close `self` whatever the status. Closing waits for its work. */
autotune_status kernel_queue_open(kernel_queue *self, const kernel *code, autotune_error *error);
void kernel_queue_close(kernel_queue *self);

/* Only queues work. */
autotune_status kernel_launch(const kernel *self, const kernel_call *call, CUdeviceptr workspace,
                              kernel_queue *queue, autotune_error *error);

#endif

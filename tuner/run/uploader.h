/* Copies host matrices to the device with double buffering through pinned memory. */
#ifndef RUN_UPLOADER_H
#define RUN_UPLOADER_H

#include "core/matrix.h"
#include "gpu/driver.h"

typedef struct uploader {
    int64_t capacity; /* of each buffer */
    void *buffers[2];
    CUevent emptied[2];
    int next;
} uploader;

/* `largest` is the size of the largest matrix to come. Close `self` whatever the status. */
autotune_status uploader_open(uploader *self, int64_t largest, autotune_error *error);
void uploader_close(uploader *self); /* once its copies have finished */

/* Queues a copy that leaves no gaps between the rows. `from` is not needed after the call. */
autotune_status uploader_queue(uploader *self, matrix from, CUdeviceptr to, CUstream stream,
                               autotune_error *error);

#endif

/* A kernel in the caller's hands: kernel.c opens and closes it, and launch.c calls it. */
#ifndef API_KERNEL_H
#define API_KERNEL_H

#include <pthread.h>

#include "run/kernel.h"

struct autotune_kernel {
    kernel loaded;
    CUcontext context;
    problem task;              /* the first that it was opened for */
    pthread_mutex_t launching; /* held while one call's steps are queued */

    char hash[NAME_SIZE]; /* of its program */
    size_t users;         /* opens that are not yet closed */
    autotune_kernel *next;
};

#endif

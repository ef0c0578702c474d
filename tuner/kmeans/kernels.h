/* The kernels that k-means needs on a device, for one type and shape. They live in one context. */
#ifndef KMEANS_KERNELS_H
#define KMEANS_KERNELS_H

#include "api/kernel.h"
#include "api/session.h"
#include "kmeans/job.h"

struct autotune_kmeans {
    autotune_kmeans_call sizes; /* its arrays are not kept */
    dtype_id input;
    autotune_kernel *nearest;    /* the search with k = 1 */
    autotune_kernel *neighbours; /* that of the start's candidates; NULL if a call gives `init` */
    module *own;                 /* of scripts/kmeans/program.lua */
    pthread_mutex_t launching;   /* held while a routine of `own` is queued */
    int64_t scratch_bytes;       /* the most that any one step needs */
    int64_t workspace_bytes;     /* that, and then the job's own arrays */
};

/* Of `request` it reads device, math, family, config and exact. */
autotune_status kernels_open(autotune_session *session, const autotune_setting *request,
                             kmeans_job job, autotune_kmeans **result, autotune_error *error);
void kernels_close(autotune_kmeans *self); /* accepts NULL */

/* The arguments of a search, and the empty one. */
typedef struct search_call {
    autotune_argument arguments[9];
} search_call;

search_call kernels_search_call(kmeans_search asked, int64_t d);

/* The arguments of the routine `move`. */
plan_call kernels_move_call(const autotune_kmeans_call *call);

/* An address, as a routine of `own` takes it. */
static inline argument_value kernels_address(const void *pointer)
{
    return (argument_value){(int64_t)(uintptr_t)pointer};
}

#endif

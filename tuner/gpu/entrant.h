/* A loaded program under test, a variant or a baseline. Its failures are blamed on it (gpu/rig.h).
 */
#ifndef GPU_ENTRANT_H
#define GPU_ENTRANT_H

#include "gpu/fixture.h"

/* The caller sets the first two fields, and zeroes the rest. */
typedef struct entrant {
    int number;      /* among those of one request */
    multiplier gemm; /* all NULL, unless it may be a baseline */
    module *code;
    const routine *run;
    plan_call call;  /* for the trial that it was last made ready for */
    region prepared; /* what its `prepare` routine left for that trial */
    bool warm;       /* it has run */
} entrant;

autotune_status entrant_load(entrant *self, rig *on, const void *cubin, const char *plan_text,
                             autotune_error *error);
void entrant_free(entrant *self);

/* A call is these three in order, with whatever the caller queues between them. The first fits the
 * rig's workspace to the call, and the last waits for the stream. If the trial has a value named
 * `prepared`, the first also queues the `prepare` routine, and the call is of `search`. */
autotune_status entrant_ready(entrant *self, rig *on, const fixture *task, autotune_error *error);
autotune_status entrant_queue(entrant *self, rig *on, const fixture *task, autotune_error *error);
autotune_status entrant_finish(entrant *self, rig *on, const fixture *task, autotune_error *error);

#endif

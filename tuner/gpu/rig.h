/* What checking and timing run on: a context, a stream, and one problem's harness (docs/plans.md).
 *
 * The program under test is the entrant. When a call fails through an entrant's fault, `blame` says
 * how; a failure that leaves `blame` at OUTCOME_OK is the rig's or the harness's own.
 */
#ifndef GPU_RIG_H
#define GPU_RIG_H

#include "core/outcome.h"
#include "core/trial.h"
#include "gpu/module.h"
#include "gpu/region.h"

/* How long a piece of work may fairly take. */
typedef enum pace {
    PACE_BRISK,  /* a variant on ordinary inputs */
    PACE_HARD,   /* a variant on inputs that may send it down a slow path */
    PACE_PATIENT /* the harness, and cuBLAS, which loads its kernels as it goes */
} pace;

/* Hears of each piece of work before it starts, since one that hangs can say nothing. */
typedef struct rig_watcher {
    void (*starting)(void *context, pace expected, int entrant, const char *trial_name);
    void *context;
} rig_watcher;

/* What the harness leaves for the host. */
typedef struct rig_notes {
    trial_verdict verdict;
    uint64_t digests[TRIAL_MAX_BUFFERS];
} rig_notes;

typedef struct rig {
    device on;
    rig_watcher watcher;
    CUstream stream;
    CUevent start, stop;
    region junk;      /* what `settle` reads */
    region notes;     /* a rig_notes */
    region workspace; /* every entrant's; it only grows */
    module *harness;

    int entrant; /* the number of the one last at work on this request; -1 before any */
    outcome blame;
    bool spoiled; /* an entrant wrote where it should not, so no memory can be trusted */
} rig;

/* Its device resources last as long as the process. */
autotune_status rig_open(int device_index, rig_watcher watcher, rig *self, autotune_error *error);

void rig_announce(rig *self, pace expected, const char *trial_name);

/* Waits for the stream. */
autotune_status rig_wait(rig *self, const char *action, autotune_error *error);

/* Sets `blame`, puts the trial's name (unless NULL) before the message in `error`, and fails. */
autotune_status rig_blame(rig *self, outcome how, const char *trial_name, autotune_error *error);

/* Zeroes the notes; and waits for the stream, then reads them. */
autotune_status rig_clear_notes(rig *self, autotune_error *error);
autotune_status rig_read_notes(rig *self, rig_notes *notes, autotune_error *error);

/* Fills in a call of `which` by name, from `values`. */
autotune_status rig_bind(const rig *self, const routine *which, const trial_value *values,
                         size_t count, plan_call *call, autotune_error *error);

/* These queue the harness's routines of the same names. */
autotune_status rig_digest(rig *self, const region *data, int note, autotune_error *error);
autotune_status rig_settle(rig *self, autotune_error *error);

#endif

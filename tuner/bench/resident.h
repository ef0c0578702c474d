/* Contenders that copy whole arrays to the GPU, launch once, and copy the result back. Whichever of
 * those steps are timed, all three are done, so that every row is checked. */
#ifndef BENCH_RESIDENT_H
#define BENCH_RESIDENT_H

#include "bench/contest.h"

typedef enum stage {
    STAGE_KERNEL,
    STAGE_WITH_COPIES, /* from and to pageable memory, one step after another */
    STAGE_UPLOAD_PAGEABLE,
    STAGE_UPLOAD_PINNED,
    STAGE_DOWNLOAD_PAGEABLE,
    STAGE_DOWNLOAD_PINNED,
    STAGE_COUNT
} stage;

#define STAGE_BIT(which) (1U << (which))

/* A row for each of `stages`, a set of those bits. */
autotune_status resident_enter(contest *self, const char *contender, const program *code,
                               unsigned stages, autotune_error *error);

/* The same for the whole lineup, if there is a GPU. A stage that only copies is timed once. */
autotune_status resident_lineup(contest *self, unsigned stages, autotune_error *error);

#endif

/* The programs that enter a contest on the GPU: the rivals that `tune` has, then our best kernel.
 */
#ifndef BENCH_LINEUP_H
#define BENCH_LINEUP_H

#include "bench/contest.h"

/* Enters one of them. */
typedef struct lineup_gate {
    autotune_status (*enter)(void *context, const char *contender, const program *code,
                             autotune_error *error);
    void *context;
} lineup_gate;

/* Our kernel is chosen for `ours`, after tuning if the order asks, and the rivals are generated for
 * `theirs`. */
autotune_status lineup_enter(const contest *at, const problem *ours, const problem *theirs,
                             lineup_gate gate, autotune_error *error);

#endif

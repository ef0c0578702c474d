/* Tunes one problem on one device. docs/tuning.md describes the process; the stages are:
 *
 *     job          the compile pool, the GPU worker and the store, which all stages share
 *     baselines    what the kernels are compared with
 *     explore      the search: propose, compile, measure (seeds: where it starts)
 *     final        the round that picks the winner (decision: how it does)
 *     offline      what can be done instead with no GPU
 *     calibration  what --candidates does instead
 *     ranking      the table that comes back
 */
#ifndef TUNE_TUNE_H
#define TUNE_TUNE_H

#include "tune/context.h"
#include "tune/order.h"

/* `rows` is the ranking that autotune.h describes. No child outlives the call. */
autotune_status tune_problem(const tune_context *context, const tune_order *order,
                             autotune_table **rows, autotune_error *error);

#endif

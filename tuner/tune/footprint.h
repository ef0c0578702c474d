/* What a plan's `run` routine would ask of a GPU, found by evaluating it without one. */
#ifndef TUNE_FOOTPRINT_H
#define TUNE_FOOTPRINT_H

#include <stdbool.h>

#include "compile/compilation.h"
#include "core/trial.h"

typedef struct footprint {
    int shared_bytes; /* static plus dynamic, of its greediest launch */
    bool cublas;
} footprint;

/* All zeros if the plan cannot be evaluated: the worker is the one to say why. `built` is NULL
 * before the source is compiled, and `sm_count` 0 for a device known only by its architecture. */
footprint footprint_of(const char *plan_text, const compilation *built, const trial *timed,
                       int sm_count);

#endif

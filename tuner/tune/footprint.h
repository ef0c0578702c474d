/* What a plan's `run` routine would ask of a GPU, found by evaluating it without one. */
#ifndef TUNE_FOOTPRINT_H
#define TUNE_FOOTPRINT_H

#include <stdbool.h>

#include "core/trial.h"

typedef struct footprint {
    int shared_bytes; /* dynamic, of its greediest launch */
    bool cublas;
} footprint;

/* All zeros if the plan cannot be evaluated: the worker is the one to say why. */
footprint footprint_of(const char *plan_text, const trial *timed, int sm_count);

#endif

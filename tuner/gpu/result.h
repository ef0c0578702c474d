/* What checking and timing one program found. Plain values, so that the worker can send it. */
#ifndef GPU_RESULT_H
#define GPU_RESULT_H

#include <math.h>

#include "core/outcome.h"
#include "core/problem.h"

typedef struct trial_result {
    outcome status;         /* OK, LAUNCH_FAILED, FAULTED, HUNG or WRONG */
    char detail[LINE_SIZE]; /* why it failed; for a baseline, the algorithm and its wrong count */
    double time_us, spread; /* the median, and the interquartile range over it; NaN if not timed */
    int samples;
    double error;   /* the largest on the timed trial; NaN if that was not compared */
    uint64_t wrong; /* results outside their tolerance */
    int algorithm;
} trial_result;

#define RESULT_UNMEASURED ((trial_result){.time_us = NAN, .spread = NAN, .error = NAN})

enum { SAMPLES_MOST = 1000 };

/* How a search measured one kernel. */
typedef struct sample_log {
    double checking_seconds, timing_seconds; /* on the host's clock */
    int count;
    float us[SAMPLES_MOST]; /* in the order in which they were taken */
} sample_log;

#endif

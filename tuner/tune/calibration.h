/* `tune --candidates`: times the kernels that an untuned choice is made among, and nothing else. */
#ifndef TUNE_CALIBRATION_H
#define TUNE_CALIBRATION_H

#include "tune/ranking.h"

/* Takes a job that has just been opened. Stores the measurements, but no winner. */
autotune_status calibration_run(job *work, ranking *table, autotune_error *error);

#endif

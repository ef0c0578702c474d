/* What tuning can honestly do with no GPU: compile some variants, and say what they would use. */
#ifndef TUNE_OFFLINE_H
#define TUNE_OFFLINE_H

#include "tune/ranking.h"

/* Adds a row for each variant that it compiles, or fails to. */
autotune_status offline_compile(job *work, const space_list *spaces, ranking *table,
                                autotune_error *error);

#endif

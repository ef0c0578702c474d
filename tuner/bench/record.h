/* Where a timing goes: into the table that comes back, and into the database. */
#ifndef BENCH_RECORD_H
#define BENCH_RECORD_H

#include "bench/experiment.h"

autotune_table *record_table(void);

autotune_status record_timing(const experiment *within, const bench_timing *row,
                              autotune_error *error);

#endif

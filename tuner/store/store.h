/* The results database, with the shipped results showing through.
 *
 * Opening creates nothing: the file appears with the first write. Every write is committed before
 * it returns, and waits its turn behind other tuners. One thread at a time.
 */
#ifndef STORE_STORE_H
#define STORE_STORE_H

#include <signal.h>
#include <stdbool.h>

#include "autotune.h"
#include "core/outcome.h"
#include "core/program.h"

typedef struct store store;

/* Says whether today's templates still generate the code that has `hash`. It is asked only when a
 * winner's staleness is wanted. */
typedef struct staleness_checker {
    bool (*is_current)(void *context, const char *problem_text, int capability,
                       const variant *which, const char *hash);
    void *context;
    /* Names today's scripts and templates, so that answers can be kept: `embedded_fingerprint`, or
     * NULL where --templates or --op-file is in use. */
    const char *fingerprint;
} staleness_checker;

/* `path` NULL means $AUTOTUNE_DB, else $XDG_DATA_HOME/autotune/results.sqlite. */
autotune_status store_open(const char *path, staleness_checker checker, store **self,
                           autotune_error *error);
void store_close(store *self);
const char *store_path(const store *self);

/* From now on, `*interrupted` stops a user's SQL, and a wait of over a second for another program's
 * lock. A write that has begun runs to its end. */
void store_heed(store *self, const volatile sig_atomic_t *interrupted);

/* What a time depends on, apart from the code. */
typedef struct conditions {
    char data[NAME_SIZE];
    char driver[NAME_SIZE];
    char nvrtc[NAME_SIZE];
    char cublas[NAME_SIZE];
} conditions;

/* As in the `status` column: "ok", "started", "compile-failed" and so on. */
const char *outcome_name(outcome status);

typedef enum phase { PHASE_SEARCH, PHASE_FINAL, PHASE_BASELINE, PHASE_CPU } phase;

typedef struct measurement {
    variant which; /* a baseline's family is "cublas", "gpu" or "cpu" */
    char method[NAME_SIZE];
    char hash[HASH_SIZE];
    phase when;
    outcome status;
    char detail[LINE_SIZE];        /* why it failed, a compiler's finding, or "extrapolated" */
    double time_us, spread, error; /* NaN where not measured */
    int registers, shared_bytes, spill_bytes;
} measurement;

typedef struct winner {
    device on;
    problem task;
    conditions under;
    variant which;
    program code;
    double time_us, spread, error, floor_us;
    char baseline[NAME_SIZE];   /* the fastest one's name; empty if there is none */
    double baseline_us, cpu_us; /* NaN where not measured */

    /* The store fills these. */
    char measured_at[32];
    bool shipped;
    char stale[NAME_SIZE]; /* the reason; empty if it is current */
} winner;

#define CODE_HAS_CHANGED "the code has changed"

void winner_free(winner *self);

/* Writing */

autotune_status store_begin_run(store *self, const device *on, const problem *task,
                                const conditions *under, const char *strategy, int64_t *run,
                                autotune_error *error);

/* Adds a row if `*id` is 0 and sets `*id`; else rewrites that row. */
autotune_status store_record(store *self, int64_t run, const measurement *result, int64_t *id,
                             autotune_error *error);

/* Marks the run finished. Unless `best` is NULL, it displaces the local winners from before the run
 * began. Its device, problem and conditions are taken to be the run's. */
autotune_status store_finish_run(store *self, int64_t run, const winner *best,
                                 autotune_error *error);

/* A row of the `benchmarks` view. Text may be NULL, and a number NaN, where the view admits null.
 */
typedef struct bench_timing {
    const device *on;
    const char *experiment;
    const problem *task;
    int64_t batch; /* 0 where there is none */
    const char *contender, *method, *stage;
    const char *status; /* "ok", "wrong" or "out-of-memory" */
    int rounds;
    double time_us, best_us, gflops, gb_per_second, error;
} bench_timing;

autotune_status store_record_timing(store *self, const bench_timing *row, autotune_error *error);

/* Reading. Arrays are the caller's to free. */

/* The latest local measurement of each variant and hash under these conditions, the fastest
 * first and failures last. A variant that was ever found wrong under them comes as wrong. Baselines
 * and rows left as started are not included. */
autotune_status store_measurements(store *self, const device *on, const problem *task,
                                   const conditions *under, measurement **rows, size_t *count,
                                   autotune_error *error);

/* Why the code with `hash` was found wrong here, under any conditions; empty if it was not, or has
 * since passed a final round. */
autotune_status store_flaw(store *self, const device *on, const problem *task, const char *hash,
                           char flaw[LINE_SIZE], autotune_error *error);

/* Whether any run, local or shipped, was of this problem on this device, and a number that changes
 * whenever the database does. It takes microseconds, where the other questions take milliseconds.
 */
autotune_status store_glance(store *self, const device *on, const problem *task, bool *is_stored,
                             uint64_t *edition, autotune_error *error);

/* The local winner, else the shipped one. */
autotune_status store_winner(store *self, const device *on, const problem *task, winner *result,
                             bool *found, autotune_error *error);

typedef struct neighbour {
    device on;
    problem task;
    variant which;
} neighbour;

/* Every winner, local or shipped, the most like `task` on `on` first: by problem class, then
 * precision (a sibling op's winner is a good start), then device, capability, and the ratios of the
 * sizes. */
autotune_status store_neighbours(store *self, const device *on, const problem *task,
                                 neighbour **rows, size_t *count, autotune_error *error);

typedef struct stored_device {
    device on;
    int64_t winners;
    bool shipped; /* it has shipped results */
} stored_device;

autotune_status store_devices(store *self, stored_device **rows, size_t *count,
                              autotune_error *error);

/* A NULL field admits everything. */
typedef struct store_filter {
    const char *flags; /* from generate_filter */
    const device *on;
    const char *family;
    const char *data; /* only dumps heed it */
} store_filter;

autotune_status store_query_winners(store *self, store_filter filter, autotune_table **rows,
                                    autotune_error *error);
autotune_status store_query_measurements(store *self, store_filter filter, autotune_table **rows,
                                         autotune_error *error);
autotune_status store_query_sql(store *self, const char *sql, autotune_table **rows,
                                autotune_error *error);

/* One problem's measurements on one device and kind of data, oldest first: run, family, method,
 * config, phase, detail, time_us, status. Code that was ever found wrong is wrong in every row. */
autotune_status store_query_history(store *self, const device *on, const char *problem_text,
                                    const char *data, autotune_table **rows, autotune_error *error);

/* Refuses a kind of data that no local run was timed on, and names those that were. */
autotune_status store_require_data(store *self, const char *data, autotune_error *error);

/* Local results as text that diffs: the form that db/shipped/ holds. */
autotune_status store_dump(store *self, store_filter filter, bool winners_only, char **dump,
                           autotune_error *error);

/* The latest local measurement of each variant on each kind of data, as JSON in the T4 results
 * format, version 1.0.0. */
autotune_status store_dump_t4(store *self, store_filter filter, bool winners_only, char **json,
                              autotune_error *error);

/* Many machines. Adding results is all or nothing, idempotent, and independent of order. */

typedef struct store_counts {
    int64_t runs, measurements, winners, benchmarks;
} store_counts;

/* Adds what `store_dump` wrote. `name` is for messages. `added` counts new and updated rows. */
autotune_status store_import(store *self, const char *name, const char *dump, size_t length,
                             store_counts *added, autotune_error *error);

/* Adds the results of the database at `path`. */
autotune_status store_merge(store *self, const char *path, store_counts *added,
                            autotune_error *error);

/* Reads the whole file, and fails on the first damage. `held` counts the local results. */
autotune_status store_check(store *self, store_counts *held, autotune_error *error);

#endif

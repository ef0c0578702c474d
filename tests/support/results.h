/* Invented results, for tests that need a database. Any failure fails the test. */
#ifndef SUPPORT_RESULTS_H
#define SUPPORT_RESULTS_H

#include "core/embedded.h"
#include "store/store.h"
#include "support/testing.h"

extern autotune_error results_error;

/* Each fails the test, with the message in `results_error`, unless the call goes as it says. */
#define assert_done(call) results_expect(call, AUTOTUNE_OK, "", __FILE__, __LINE__)
#define assert_refused(call, status, words) results_expect(call, status, words, __FILE__, __LINE__)
void results_expect(autotune_status got, autotune_status wanted, const char *words,
                    const char *file, int line);

extern const device some_device;
extern const conditions some_conditions;

/* "--op OP --fp16 --shape MxNx300", and "--k K" unless `k` is 0. */
problem some_problem(const char *op, int m, int n, int k);
measurement some_measurement(int tile, double time_us);

/* On `some_device`, under `some_conditions`. Its code is not to be freed. */
winner some_winner(problem task, int tile, double time_us);

/* Lends `best` other code, with the hash that an import requires of it. */
void set_code(winner *best, const char *source, const char *plan);

/* Opens `name` in the scratch folder, with the real migrations and with `extra`, unless its path is
 * NULL, in place of the shipped results. */
store *results_open_with(const char *name, staleness_checker checker, embedded_file extra);
store *results_open(const char *name);

/* Stores a whole run: one measurement, and `best` as its winner. */
void results_tune(store *results, winner best);

/* Stores a run that has one measurement, and no winner. */
void results_measure(store *results, problem task, measurement result);

/* The rows as "a|b;c|d", a null as "-". Valid until the next call. */
const char *results_select(store *results, const char *sql);

/* Everything local, for `free`. */
char *results_dump(store *results);

/* Imports `dump`, as the file "given", with `new` in place of the first `old`. */
autotune_status results_import_edited(store *results, const char *dump, const char *old,
                                      const char *new);

#endif

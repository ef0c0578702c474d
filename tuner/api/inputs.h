/* The files that a request names, read into the order of a run. */
#ifndef API_INPUTS_H
#define API_INPUTS_H

#include "api/arguments.h"
#include "api/session.h"
#include "io/vectors.h"
#include "run/run.h"

typedef struct inputs {
    run_order order; /* with exclude-self, kNN asks for one more than `k` */
    int64_t k;
    bool excludes_self;
    bool is_one_launch; /* it is tuned whole, and not by the tile */
    bool rounds_scores; /* to fp32, as results are for integer files unless a type is asked for */
    bool widens_bytes;  /* even for a search */
    vectors files[2];
    const vectors *queries, *corpus; /* the first file and the last */
    text chosen;                     /* an array of int64_t: the rows that `query` settings name */
    text gathered;                   /* their values */
    text allowed; /* a byte for each row of the corpus, if `allow` names a file */
    argument_files arguments;
} inputs;

/* Checks the settings, and finds the device. Close `self` whatever the status. */
autotune_status inputs_open(inputs *self, autotune_session *session, size_t count,
                            const autotune_setting *request, autotune_error *error);

/* The request's problem, in `dtype` unless it names a precision itself; with neither, the op's. */
autotune_status inputs_set_problem(inputs *self, autotune_session *session,
                                   const autotune_setting *request, const char *dtype,
                                   autotune_error *error);

autotune_status inputs_load(inputs *self, autotune_session *session, const char *const *paths,
                            size_t count, const autotune_setting *request, autotune_error *error);
autotune_status inputs_load_arguments(inputs *self, autotune_session *session,
                                      const autotune_setting *request, autotune_error *error);
void inputs_close(inputs *self);

/* Passes on what the reader has to say about a file. */
void inputs_report(const vectors *file, const tune_context *context);

/* The row of the first file that a row of results is about. */
int64_t inputs_query_row(const inputs *self, int64_t row);

/* Tunes the run's tile on its own vectors. `budget` is the name of that setting. */
autotune_status inputs_tune(const inputs *self, autotune_session *session,
                            const autotune_setting *request, const char *budget,
                            autotune_table **ranking, autotune_error *error);

#endif

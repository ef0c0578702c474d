/* Where the results of a run go: to files, or row by row to a receiver. */
#ifndef API_OUTPUTS_H
#define API_OUTPUTS_H

#include "api/inputs.h"
#include "io/matrix_file.h"

enum { OUTPUT_MAIN, OUTPUT_SCORES, OUTPUTS };

typedef struct outputs {
    const inputs *from;
    const autotune_receiver *receiver; /* NULL if there is a main file */
    matrix_file files[OUTPUTS];        /* one that is not wanted has no path */
    text row;                          /* cells, then their text; or the lists of pairs */
    int64_t infinite;                  /* how many fp16 results are, so far */
    pair_list pairs; /* of a radius search, which are written once all are found */
    text offsets;
} outputs;

/* Comes before the inputs are loaded, so that a bad path costs no wait. Close `self` whatever the
 * status: unless it was committed, that leaves every file as it was. */
autotune_status outputs_open(outputs *self, const inputs *from, const autotune_setting *request,
                             const autotune_receiver *receiver, autotune_error *error);
void outputs_close(outputs *self);

autotune_status outputs_begin(outputs *self, autotune_error *error);
destination outputs_destination(outputs *self);
autotune_status outputs_commit(outputs *self, const tune_context *context, autotune_error *error);

/* Completes all the files that have paths, and only then puts them in place. */
autotune_status outputs_commit_files(matrix_file *files, int count, const tune_context *context,
                                     autotune_error *error);

#endif

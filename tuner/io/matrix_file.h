/* Writes a matrix, a band of rows at a time, in the format that the file's extension names.
 *
 * Create, add the rows, finish, commit. Until then the rows go to a draft beside the file, which
 * closing removes; a pipe or a device is written as it is. */
#ifndef IO_MATRIX_FILE_H
#define IO_MATRIX_FILE_H

#include <limits.h>
#include <stdio.h>

#include "autotune.h"
#include "core/files.h"
#include "core/matrix.h"

typedef enum matrix_format {
    AS_NPY,
    AS_FVECS,
    AS_IVECS,
    AS_FBIN,
    AS_IBIN,
    AS_CSV,
    AS_TSV
} matrix_format;

typedef struct matrix_file {
    const char *path; /* borrowed */
    matrix_format format;
    FILE *stream;
    char target[PATH_MAX];       /* `path`, with links resolved */
    char draft[DRAFT_PATH_SIZE]; /* empty where there is none */
} matrix_file;

/* Checks that `path` names a format that can hold indices, or else scores, and opens the draft.
 * Close `self` whatever the status. */
autotune_status matrix_file_create(matrix_file *self, const char *path, bool indices,
                                   autotune_error *error);
void matrix_file_close(matrix_file *self);

/* Whether two that are open would replace the same file. */
bool matrix_file_same(const matrix_file *x, const matrix_file *y);

/* Writes the header for the type and sizes of `whole`, or refuses a matrix that the disk has no
 * room for. `flat` gives a single row the shape (n,). */
autotune_status matrix_file_begin(matrix_file *self, matrix whole, bool flat,
                                  autotune_error *error);
autotune_status matrix_file_add(matrix_file *self, matrix rows, autotune_error *error);

/* In two steps, so that several files are all complete before any takes its place. */
autotune_status matrix_file_finish(matrix_file *self, autotune_error *error);
autotune_status matrix_file_commit(matrix_file *self, autotune_error *error);

#endif

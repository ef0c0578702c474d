/* A suite file as rows of settings. It knows how they may be spelt, and nothing of what they mean.
 *
 * Open, call `suite_file_next` until `records.count` is 0, close. */
#ifndef IO_SUITE_FILE_H
#define IO_SUITE_FILE_H

#include "io/delimited.h"
#include "io/suite_row.h"

typedef struct suite_file {
    delimited records;
    size_t width;                 /* of the header */
    size_t places[SUITE_COLUMNS]; /* which field holds each column; SIZE_MAX if none does */
    text passed_over;             /* for a notice: "unknown columns: name, notes"; else empty */
} suite_file;

/* Close `self` whatever the status. */
autotune_status suite_file_open(suite_file *self, const char *path, autotune_error *error);
void suite_file_close(suite_file *self);

autotune_status suite_file_next(suite_file *self, suite_row *row, autotune_error *error);

/* Puts the file and the current line in front of the message, and is the error's status. */
autotune_status suite_file_blame(const suite_file *self, autotune_error *error);

#endif

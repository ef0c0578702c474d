/* Where results go. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include <stdbool.h>

#include "autotune.h"

/* Whether two paths lead to one regular file, or will once it is written. Either may be NULL. */
bool output_same(const char *x, const char *y);

/* Replaces the file at `path` whole or not at all, and says so. "-" is standard output. */
autotune_status output_write(const char *path, const char *text, autotune_error *error);

/* Fails if anything printed so far did not reach standard output. */
autotune_status output_flush(autotune_error *error);

#endif

/* The stored results as one HTML page that needs no other file, no script and no GPU. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "tune/context.h"

/* The page about the winners that `filter` admits, for `free`. `context->scripts` must be loaded.
 * The same results always give the same bytes. */
autotune_status report_page(const tune_context *context, store_filter filter, char **page,
                            autotune_error *error);

#endif

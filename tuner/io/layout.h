/* Where the vectors are in a text file. It is worked out once, from a sample, and every row is then
 * held to it. What could be read two ways is refused, with the flag that settles it. */
#ifndef IO_LAYOUT_H
#define IO_LAYOUT_H

#include "io/sample.h"
#include "io/vectors.h"

typedef struct layout {
    char separator; /* as in a sample */
    char point;
    size_t values;
    bool labelled;
    int64_t claimed_rows; /* by word2vec's header; else -1 */

    /* Of CSV and TSV. The values are side by side, apart from a label that the user placed. */
    size_t fields, label, first_value;
} layout;

/* Leaves the file at its first row of values. `result->values` is 0 if there is none. */
autotune_status layout_find(vectors *file, layout *result, autotune_error *error);

#endif

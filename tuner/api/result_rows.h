/* Hands the results of a run to a receiver, as rows of cells. */
#ifndef API_RESULT_ROWS_H
#define API_RESULT_ROWS_H

#include "api/inputs.h"

/* One row of a matrix. `scratch` has the size that the first function gives for its columns. */
size_t result_rows_scratch_size(int64_t columns);
autotune_status result_rows_values(const autotune_receiver *to, matrix values, int64_t row,
                                   void *scratch, autotune_error *error);

/* A row for each of the k best in `row` of the band, unless that place is empty. */
autotune_status result_rows_best(const autotune_receiver *to, const inputs *from, int64_t query,
                                 results band, int64_t row, autotune_error *error);

/* A query, its neighbour within the radius, and their score. */
autotune_status result_rows_pair(const autotune_receiver *to, const inputs *from,
                                 const int64_t pair[2], matrix score, autotune_error *error);

/* The word of a file's row if it has one, else the number. `file` may be NULL. */
autotune_cell result_rows_name(const vectors *file, int64_t row, char *spelling);

#endif

/* A number's cell also carries its text, so that every receiver prints the same digits. */
#include "api/result_rows.h"

#include "core/error.h"
#include "io/decimal.h"

static autotune_cell real_cell(matrix values, int64_t row, int64_t column, char *spelling)
{
    double value = matrix_value(values, row, column);
    decimal_write(spelling, values.dtype, matrix_at(values, row, column));
    if (!dtype_is_floating(values.dtype))
        return (autotune_cell){AUTOTUNE_INTEGER, (int64_t)value, value, spelling};
    return (autotune_cell){AUTOTUNE_REAL, 0, value, spelling};
}

autotune_cell result_rows_name(const vectors *file, int64_t row, char *spelling)
{
    if (file && vectors_word(file, row))
        return (autotune_cell){.kind = AUTOTUNE_TEXT, .text = vectors_word(file, row)};
    decimal_write(spelling, DTYPE_INT64, &row);
    return (autotune_cell){AUTOTUNE_INTEGER, row, (double)row, spelling};
}

size_t result_rows_scratch_size(int64_t columns)
{
    return (size_t)columns * (sizeof(autotune_cell) + DECIMAL_SIZE);
}

autotune_status result_rows_values(const autotune_receiver *to, matrix values, int64_t row,
                                   void *scratch, autotune_error *error)
{
    autotune_cell *cells = scratch;
    char *spellings = (char *)(cells + values.columns);
    for (int64_t column = 0; column < values.columns; column++)
        cells[column] = real_cell(values, row, column, spellings + column * DECIMAL_SIZE);
    return to->row(to->context, NULL, cells, (size_t)values.columns, error);
}

autotune_status result_rows_best(const autotune_receiver *to, const inputs *from, int64_t query,
                                 results band, int64_t row, autotune_error *error)
{
    static const char *const neighbour_headings[] = {"query", "rank", "neighbour", "score"};
    static const char *const column_headings[] = {"row", "rank", "column", "value"};
    bool has_corpus = from->order.work.has_depth;
    const int64_t *indices = matrix_at(band.indices, row, 0);
    for (int64_t place = 0; place < from->k && indices[place] >= 0; place++) {
        char spellings[4][DECIMAL_SIZE];
        const autotune_cell cells[] = {
            result_rows_name(from->queries, query, spellings[0]),
            result_rows_name(NULL, place + 1, spellings[1]),
            result_rows_name(has_corpus ? from->corpus : NULL, indices[place], spellings[2]),
            real_cell(band.values, row, place, spellings[3])};
        TRY(to->row(to->context, has_corpus ? neighbour_headings : column_headings, cells,
                    COUNT_OF(cells), error));
    }
    return AUTOTUNE_OK;
}

autotune_status result_rows_pair(const autotune_receiver *to, const inputs *from,
                                 const int64_t pair[2], matrix score, autotune_error *error)
{
    static const char *const headings[] = {"query", "neighbour", "score"};
    char spellings[3][DECIMAL_SIZE];
    const autotune_cell cells[] = {result_rows_name(from->queries, pair[0], spellings[0]),
                                   result_rows_name(from->corpus, pair[1], spellings[1]),
                                   real_cell(score, 0, 0, spellings[2])};
    return to->row(to->context, headings, cells, COUNT_OF(cells), error);
}

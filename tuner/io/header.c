/* Which rows of a text file come before its values: titles, a header, or word2vec's counts. */
#include "core/error.h"
#include "io/layout.h"

/* What a row's numbers would be as headings. */
typedef struct series {
    size_t count;
    double start, step;
    bool whole, evenly_spaced;
    bool counts; /* 0, 1, 2... or 1, 2, 3..., as a data frame names its columns */
} series;

static series series_of(const sample *seen, size_t row)
{
    series found = {.step = 1, .whole = true, .evenly_spaced = true};
    for (size_t column = 0; column < seen->rows[row].count; column++) {
        cell next = sample_cell(seen, row, column);
        if (next.kind != CELL_NUMBER)
            continue;
        found.start = found.count == 0 ? next.value : found.start;
        found.step = found.count == 1 ? next.value - found.start : found.step;
        found.evenly_spaced &= next.value == found.start + found.step * (double)found.count++;
        found.whole &= next.whole;
    }
    found.counts = found.count > 0 && found.whole && found.evenly_spaced && found.step == 1 &&
                   found.start <= 1;
    return found;
}

static bool starts_with_counts(const sample *seen, vector_header told)
{
    cell rows = sample_cell(seen, 0, 0), columns = sample_cell(seen, 0, 1);
    if (seen->split.separator != BLANKS || seen->rows[0].count != 2 || seen->rows[0].numbers != 2 ||
        !rows.whole || !columns.whole || rows.value > 0x1p56 || columns.value == 0 ||
        (rows.value == 0 && seen->count > 1))
        return false;
    return seen->count == 1 || seen->rows[1].count != 2 || told == HEADER_PRESENT ||
           sample_cell(seen, 1, 0).kind != CELL_NUMBER;
}

/* Whether the row has no heading over the labels, as pandas and R leave it. */
static bool lacks_corner(const sample *seen, size_t row)
{
    bool is_short = seen->rows[row].count + 1 == seen->rows[row + 1].count &&
                    (seen->rows[row].indented || sample_cell(seen, row + 1, 0).kind == CELL_TEXT);
    return is_short || (sample_cell(seen, row, 0).kind == CELL_EMPTY &&
                        sample_cell(seen, row + 1, 0).kind != CELL_EMPTY);
}

typedef enum header_guess { DATA, LIKELY_DATA, EITHER, LIKELY_HEADER, HEADER } header_guess;

/* Judges the first row with numbers against the rows below it. */
static header_guess sniff_header(const sample *seen)
{
    size_t top = seen->top, below = seen->count - top - 1, with_fractions = 0;
    for (size_t row = top + 1; row < seen->count; row++)
        with_fractions += !series_of(seen, row).whole;
    series row = series_of(seen, top), next = series_of(seen, top + 1);
    bool all_numbers = row.count == seen->rows[top].count;
    bool from_zero = row.counts && row.start == 0;
    bool goes_on = next.whole && next.evenly_spaced && next.step == row.step &&
                   next.start == row.start + row.step * (double)row.count;
    if (row.counts && lacks_corner(seen, top))
        return from_zero ? HEADER : LIKELY_HEADER;
    if ((row.counts && cell_heads_labels(sample_spelling(seen, top, 0))) ||
        (from_zero && row.count > 1 && next.count > row.count))
        return LIKELY_HEADER;
    if (from_zero && row.count > 2 && all_numbers && with_fractions > 0)
        return seen->split.separator == BLANKS ? LIKELY_HEADER : EITHER;
    if (from_zero &&
        (with_fractions > 0 ? row.count > 1 : row.count > 2 && all_numbers && !goes_on))
        return LIKELY_HEADER;
    bool stands_out = row.count > 1 && row.step != 0 &&
                      ((row.whole && with_fractions == below) || (row.counts && !goes_on) ||
                       (row.evenly_spaced && row.count > 2 && !next.evenly_spaced));
    return from_zero || stands_out ? LIKELY_DATA : DATA;
}

static autotune_status pass_header_of_numbers(vectors *file, sample *seen, autotune_error *error)
{
    size_t top = seen->top, line_number = seen->rows[top].end.line;
    size_t above = top > 0 ? seen->rows[top - 1].count : 0, count = seen->rows[top].count;
    bool has_header = above + 1 >= count && (above > 1 || above == count);
    if (file->options.header == HEADER_PRESENT) {
        seen->top += !has_header && !(top > 0 && seen->split.separator == BLANKS);
        return AUTOTUNE_OK;
    }
    header_guess found = sniff_header(seen);
    if (has_header) /* unless that is a title */
        found = found >= EITHER ? LIKELY_DATA : DATA;
    if (found == EITHER)
        return error_bad_input(error,
                               "%s:%zu: this row counts the columns, so it may be a header; give "
                               "--header yes if so, or --header no if it is data",
                               file->in.path, line_number);
    if (found == LIKELY_DATA && has_header)
        vectors_warn(file,
                     "line %zu is taken as data; if it is a header, give --skip-lines %zu "
                     "--header yes",
                     line_number, line_number - 1);
    else if (found == LIKELY_DATA)
        vectors_warn(file, "line %zu is taken as data; if it is a header, give --header yes",
                     line_number);
    else if (found == LIKELY_HEADER)
        vectors_warn(file, "line %zu is taken as a header; if it is data, give --header no",
                     line_number);
    seen->top += found >= LIKELY_HEADER;
    return AUTOTUNE_OK;
}

/* A row that has nothing to read as a vector may still have been meant as one. */
static void warn_titles(vectors *file, const sample *seen)
{
    for (size_t row = 0; row < seen->top; row++) {
        size_t numerical = 0, count = seen->rows[row].count;
        for (size_t column = 0; column < count; column++)
            numerical += sample_cell(seen, row, column).numerical;
        if (2 * numerical >= count && count + 1 >= seen->rows[seen->top].count &&
            !series_of(seen, row).counts)
            vectors_warn(file,
                         "line %zu holds numbers, and is taken as a header; if it is data, "
                         "give --header no",
                         seen->rows[row].end.line);
    }
}

autotune_status header_find(vectors *file, sample *seen, layout *result, autotune_error *error)
{
    vector_header told = file->options.header;
    if (told == HEADER_ABSENT || seen->split.separator == JSON)
        return AUTOTUNE_OK;
    if (starts_with_counts(seen, told)) {
        result->claimed_rows = (int64_t)sample_cell(seen, 0, 0).value;
        seen->top = 1;
        return AUTOTUNE_OK;
    }
    while (seen->top < seen->count &&
           seen->rows[seen->top].numbers + seen->rows[seen->top].listed == 0)
        seen->top++;
    if (seen->top == seen->count)
        return AUTOTUNE_OK;
    warn_titles(file, seen);
    if (seen->rows[seen->top].listed > 0 || seen->top + 1 == seen->count)
        return AUTOTUNE_OK;
    /* pandas heads an unnamed column of lists with its number. */
    if (seen->rows[seen->top + 1].listed > 0 && series_of(seen, seen->top).counts &&
        sample_cell(seen, seen->top, seen->rows[seen->top + 1].count - 1).kind != CELL_EMPTY) {
        seen->top++;
        return AUTOTUNE_OK;
    }
    return pass_header_of_numbers(file, seen, error);
}

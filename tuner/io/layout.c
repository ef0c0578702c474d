/* The steps of working out a layout: the separator, the header, the number of fields, their roles,
 * and the decimal mark. */
#include "io/layout.h"

#include <stdlib.h>
#include <sys/param.h>

#include "core/error.h"
#include "io/delimited.h"

static size_t line_of(const sample *seen, size_t row)
{
    return seen->rows[row].end.line;
}

/* The commonest length of the rows of values; of equals, the first. Where no two agree, a longer
 * row between blanks is as likely to be ragged as to have a word like "route 66". */
static autotune_status count_fields(const vectors *file, const sample *seen, size_t *fields,
                                    autotune_error *error)
{
    const sample_row *rows = seen->rows;
    size_t votes = 0;
    for (size_t row = seen->top; row < seen->count; row++) {
        size_t same = 0;
        for (size_t other = row; other < seen->count; other++)
            same += rows[other].count == rows[row].count;
        *fields = same > votes ? rows[row].count : *fields;
        votes = MAX(votes, same);
    }
    bool has_words =
        seen->split.separator == BLANKS && sample_cell(seen, seen->top, 0).kind == CELL_TEXT;
    for (size_t row = seen->top; has_words && votes == 1 && row < seen->count; row++)
        if (rows[row].count != *fields && !rows[row].indented)
            return error_bad_input(error,
                                   "%s:%zu: %zu values follow the word, and %zu on line %zu; fix "
                                   "the file, or give --dimensions if a word ends in a number",
                                   file->in.path, line_of(seen, row), rows[row].count - 1,
                                   *fields - 1, line_of(seen, seen->top));
    /* A row of lists may end in an empty cell, or lack a key. */
    for (size_t row = seen->top - (seen->top > 0); rows[seen->top].listed && row < seen->count;
         row++)
        if (seen->split.separator != BLANKS && (row + 1 == seen->top || !seen->top))
            *fields = MAX(*fields, rows[row].count);
    return AUTOTUNE_OK;
}

/* Word vectors whose dimension a flag or word2vec's header gives need no guess. */
static autotune_status follow_dimension(const vectors *file, const sample *seen, layout *result,
                                        autotune_error *error)
{
    const vector_options *options = &file->options;
    double claimed =
        options->dimensions ? (double)options->dimensions : sample_cell(seen, 0, 1).value;
    const sample_row *top = &seen->rows[seen->top];
    result->labelled = options->label_column
                           ? options->label_column != NO_LABELS
                           : options->dimensions || (double)top->count > claimed ||
                                 top->numbers < top->count || top->indented;
    bool fits = options->dimensions;
    for (size_t row = seen->top; row < seen->count; row++)
        fits |= (double)seen->rows[row].count == claimed + result->labelled;
    if (!fits)
        return error_bad_input(error,
                               "%s:%zu: %zu values where the header claims %.0f; fix the file, or "
                               "pass over the header with --skip-lines 1",
                               file->in.path, line_of(seen, seen->top),
                               top->count - result->labelled, claimed);
    result->values = (size_t)claimed;
    result->fields = result->values + result->labelled;
    return AUTOTUNE_OK;
}

static autotune_status assign_roles(vectors *file, const sample *seen, layout *result,
                                    autotune_error *error)
{
    const vector_options *options = &file->options;
    bool is_given =
        result->claimed_rows >= 0 || (options->dimensions && seen->split.separator == BLANKS);
    TRY(is_given ? follow_dimension(file, seen, result, error)
                 : count_fields(file, seen, &result->fields, error));
    result->roles = calloc(result->fields + 1, 1);
    if (!result->roles)
        return error_no_memory(error);
    if (!is_given)
        return columns_assign(file, seen, result, error);
    if (options->label_column > 1 || options->columns.count)
        return error_bad_input(error,
                               "%s holds word vectors, which have no columns to choose; "
                               "drop --label-column and --columns",
                               file->in.path);
    result->roles[0] = result->labelled ? ROLE_ASIDE : ROLE_VALUE;
    return AUTOTUNE_OK;
}

static autotune_status choose_point(vectors *file, const sample *seen, layout *result,
                                    autotune_error *error)
{
    size_t commas = 0, points = 0, plainly_decimal = 0, last_line = 0;
    for (size_t row = seen->top; row < seen->count; row++)
        for (size_t column = 0; column < MIN(result->fields, seen->rows[row].count); column++) {
            cell next = sample_cell(seen, row, column);
            if (result->roles[column] != ROLE_VALUE || next.kind != CELL_NUMBER || !next.mark)
                continue;
            commas += next.mark == ',';
            points += next.mark == '.';
            plainly_decimal += !next.may_group;
            last_line = line_of(seen, row);
        }
    char separator = result->split.separator;
    bool told = file->options.decimal_comma;
    result->point = commas > 0 || told ? ',' : '.';
    if (commas > 0 && !plainly_decimal && separator != ';' && !told)
        return error_bad_input(error,
                               "%s:%zu: a comma may mark decimals or thousands here; give "
                               "--decimal-comma, or save it without thousands separators",
                               file->in.path, last_line);
    if (commas > 0 && !plainly_decimal && !told)
        vectors_warn(file,
                     "a comma, as on line %zu, could mark decimals or thousands, and is taken "
                     "to mark decimals; give --decimal-comma if it does",
                     last_line);
    else if (points > 0 && !plainly_decimal && !told && separator != ',' && separator != JSON)
        vectors_warn(file,
                     "a point, as on line %zu, could mark decimals or thousands, and is taken "
                     "to mark decimals; if it marks thousands, give --decimal-comma",
                     last_line);
    if (result->point == ',')
        text_format(&file->remarks, ", decimal commas");
    return AUTOTUNE_OK;
}

static autotune_status follow_sample(vectors *file, sample *seen, layout *result,
                                     autotune_error *error)
{
    if (seen->count > 0)
        TRY(header_find(file, seen, result, error));
    if (seen->top == seen->count)
        return AUTOTUNE_OK;
    result->split.separator = seen->split.separator;
    text_add(&result->split.keys, text_string(&seen->split.keys), seen->split.keys.length);
    TRY(assign_roles(file, seen, result, error));
    if (seen->top > 0)
        file->in.at = seen->rows[seen->top - 1].end;
    if (seen->top > 0 && result->claimed_rows < 0 && seen->split.separator != JSON)
        text_format(&file->remarks, ", after line %zu", file->in.at.line);
    return choose_point(file, seen, result, error);
}

autotune_status layout_find(vectors *file, layout *result, autotune_error *error)
{
    *result = (layout){.claimed_rows = -1};
    source *in = &file->in;
    line next = {"", ""};
    for (int64_t i = 0; i < file->options.skip_lines && next.start; i++)
        TRY(source_line(in, &next, error));

    source_place start = in->at;
    in->held = true;
    TRY(source_line(in, &next, error));
    char declared = (char)(next.start ? delimited_declared(next.start) : 0);
    if (!declared)
        in->at = start;

    sample seen;
    char separator = (char)(file->options.separator ? file->options.separator : declared);
    autotune_status status = sample_take(&seen, in, separator, error);
    if (!status)
        status = follow_sample(file, &seen, result, error);
    sample_free(&seen);
    return status;
}

void layout_free(layout *self)
{
    record_free(&self->split);
    free(self->roles);
}

/* Reads the rows of a text file. Each is first tried in one pass over its bytes, as programs write
 * it; one that fails is split with care, which either reads it or says what is wrong. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "core/error.h"
#include "io/decimal.h"
#include "io/layout.h"
#include "io/vector_format.h"

enum { LONGEST_QUOTED = 40 };

typedef struct reader {
    vectors *file;
    layout form;
    delimited record;
    double *values; /* of the current row */
    line label;
    bool blank;           /* the current row holds nothing */
    size_t doubtful_line; /* the first whose word ends in a number */
} reader;

static const char *skip_blanks(const char *at, char separator)
{
    while (is_blank(*at) && *at != separator)
        at++;
    return at;
}

static line trimmed(line field)
{
    while (field.start < field.end && is_blank(*field.start))
        field.start++;
    while (field.end > field.start && is_blank(field.end[-1]))
        field.end--;
    return field;
}

static autotune_status refuse_length(const reader *self, size_t found, size_t usual,
                                     const char *things, autotune_error *error)
{
    return error_bad_input(
        error,
        "%s:%zu: other rows have %zu %s, and this has %zu; mend the row, or if it is "
        "a title give --skip-lines",
        self->file->in.path, self->file->in.at.line, usual, things, found);
}

static autotune_status read_value(const reader *self, line field, size_t column, double *value,
                                  autotune_error *error)
{
    if (field.start < field.end && decimal_read(field.start, self->form.point, value) == field.end)
        return AUTOTUNE_OK;
    const source *in = &self->file->in;
    int length = (int)MIN(field.end - field.start, LONGEST_QUOTED);
    const char *remedy = "mend it, or if the column holds labels give --label-column";
    if (length == 0)
        remedy = "write nan for a missing value";
    else if (decimal_read(field.start, ',', value) == field.end)
        remedy = "give --decimal-comma if that is its decimal mark";
    else if (decimal_read(field.start, '.', value) == field.end)
        remedy = "other values have decimal commas, so use one mark throughout";
    return error_bad_input(error, "%s:%zu: '%.*s' in column %zu is not a number; %s", in->path,
                           in->at.line, length, field.start, column + 1, remedy);
}

/* Words and numbers between spaces */

static bool skim_words(reader *self, line row)
{
    const char *at = row.start;
    while (self->form.labelled && at < row.end && !is_blank(*at))
        at++;
    self->label = (line){row.start, at};
    for (size_t i = 0; i < self->form.values; i++) {
        at = decimal_read(skip_blanks(at, 0), self->form.point, &self->values[i]);
        if (!at || (!is_blank(*at) && at != row.end))
            return false;
    }
    return skip_blanks(at, 0) == row.end;
}

/* Takes the last field off `*row`, which is trimmed. */
static line take_last(line *row)
{
    line field = {row->end, row->end};
    while (field.start > row->start && !is_blank(field.start[-1]))
        field.start--;
    *row = trimmed((line){row->start, field.start});
    return field;
}

/* The last fields are the vector, and all that comes before them is the word. */
static autotune_status split_words(reader *self, line row, autotune_error *error)
{
    size_t count = 0;
    row = trimmed(row);
    for (line rest = row; rest.start < rest.end; count++)
        take_last(&rest);
    self->blank = count == 0;
    if (self->blank)
        return AUTOTUNE_OK;
    size_t wanted = self->form.values;
    if (self->form.labelled ? count <= wanted : count != wanted)
        return refuse_length(self, count - self->form.labelled, wanted, "values", error);
    for (size_t i = wanted; i-- > 0;)
        TRY(read_value(self, take_last(&row), --count, &self->values[i], error));
    self->label = row;
    double number;
    line last = take_last(&row);
    if (count > 1 && !self->doubtful_line &&
        decimal_read(last.start, self->form.point, &number) == last.end)
        self->doubtful_line = self->file->in.at.line;
    return AUTOTUNE_OK;
}

/* CSV and TSV */

static bool is_label(const layout *form, size_t column)
{
    return form->labelled && column == form->label;
}

static bool is_value(const layout *form, size_t column, size_t values_so_far)
{
    return column >= form->first_value && values_so_far < form->values && !is_label(form, column);
}

/* Returns the end of a field of text; NULL unless it is bare or simply quoted. */
static const char *skim_text(line rest, char separator, line *field)
{
    bool quoted = *rest.start == '"';
    const char *start = rest.start + quoted;
    const char *end = memchr(start, quoted ? '"' : separator, (size_t)(rest.end - start));
    if (!end && quoted)
        return NULL;
    *field = trimmed((line){start, end ? end : rest.end});
    return end ? end + quoted : rest.end;
}

static bool skim_fields(reader *self, line row)
{
    const layout *form = &self->form;
    const char *at = row.start;
    size_t values = 0;
    for (size_t column = 0; column < form->fields; column++) {
        if (column > 0 && (at == row.end || *at++ != form->separator))
            return false;
        at = skip_blanks(at, form->separator);
        line unused;
        if (is_value(form, column, values))
            at = decimal_read(at, form->point, &self->values[values++]);
        else
            at = skim_text((line){at, row.end}, form->separator,
                           is_label(form, column) ? &self->label : &unused);
        if (!at)
            return false;
        at = skip_blanks(at, form->separator);
    }
    while (at < row.end && *at == form->separator)
        at++;
    return at == row.end;
}

static autotune_status split_fields(reader *self, line row, autotune_error *error)
{
    const layout *form = &self->form;
    TRY(sample_split(&self->record, &self->file->in, row, error));
    size_t count = self->record.count;
    self->blank = count == 0;
    if (self->blank)
        return AUTOTUNE_OK;
    if (count > form->fields || count < form->first_value + form->values)
        return refuse_length(self, count, form->fields, "fields", error);
    for (size_t column = 0, values = 0; column < form->fields; column++) {
        const char *start = delimited_field(&self->record, column);
        line field = {start, start + strlen(start)};
        if (is_label(form, column))
            self->label = field;
        else if (is_value(form, column, values))
            TRY(read_value(self, field, column, &self->values[values++], error));
    }
    return AUTOTUNE_OK;
}

/* Both */

static autotune_status read_row(reader *self, line row, autotune_error *error)
{
    bool spaced = self->form.separator == ' ';
    /* Unquoted, a comma that separates fields cannot be a decimal mark too. */
    bool skimmable = self->form.point != self->form.separator;
    self->blank = false;
    if (spaced ? skim_words(self, row) : skimmable && skim_fields(self, row))
        return AUTOTUNE_OK;
    self->blank = is_comment(row) && self->form.claimed_rows < 0;
    if (self->blank)
        return AUTOTUNE_OK;
    return spaced ? split_words(self, row, error) : split_fields(self, row, error);
}

static autotune_status check_ending(const reader *self, int64_t rows, autotune_error *error)
{
    const vectors *file = self->file;
    int64_t claimed = self->form.claimed_rows;
    if (claimed >= 0 && rows != claimed)
        return error_bad_input(error,
                               "%s:%zu: the file ends after %lld rows, and its header claims %lld; "
                               "copy it again, or give --max-rows %lld",
                               file->in.path, file->in.at.line, (long long)rows, (long long)claimed,
                               (long long)rows);
    const char *last = rows > 1 ? vectors_word(file, rows - 1) : NULL;
    if (last && self->form.fields && !file->options.label_column &&
        (strcmp(last, "Total") == 0 || strcmp(last, "TOTAL") == 0))
        return error_bad_input(
            error,
            "%s:%zu: the last row is a total; leave it out with --max-rows %lld, "
            "or keep it with --label-column %zu",
            file->in.path, file->in.at.line, (long long)rows - 1, self->form.label + 1);
    return AUTOTUNE_OK;
}

static autotune_status read_rows(reader *self, autotune_error *error)
{
    vectors *file = self->file;
    int64_t rows = 0;
    while (!vectors_enough(file, rows)) {
        line row;
        TRY(source_line(&file->in, &row, error));
        if (!row.start)
            break;
        TRY(read_row(self, row, error));
        if (self->blank)
            continue;
        TRY(vectors_add(file, self->values, (int64_t)self->form.values, error));
        if (self->form.labelled)
            TRY(vectors_add_word(file, self->label.start, self->label.end, error));
        rows++;
    }
    if (!vectors_enough(file, rows))
        TRY(check_ending(self, rows, error));
    if (self->doubtful_line)
        text_format(&file->remarks, ", taking a surplus number on line %zu as part of its word",
                    self->doubtful_line);
    return AUTOTUNE_OK;
}

autotune_status text_load(vectors *self, autotune_error *error)
{
    reader rows = {.file = self};
    TRY(source_begin_text(&self->in, error));
    TRY(layout_find(self, &rows.form, error));
    if (rows.form.values == 0)
        return AUTOTUNE_OK;
    self->values.columns = (int64_t)rows.form.values;
    rows.record = (delimited){.path = self->in.path, .separator = rows.form.separator};
    rows.values = calloc(rows.form.values, sizeof *rows.values);
    if (!rows.values)
        return error_no_memory(error);
    autotune_status status = read_rows(&rows, error);
    free(rows.values);
    delimited_close(&rows.record);
    return status;
}

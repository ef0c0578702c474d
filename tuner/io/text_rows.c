/* Reads the rows of a text file. Each is first tried in one pass over its bytes, as programs write
 * it; one that fails is split with care, which either reads it or says what is wrong. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

#include "core/error.h"
#include "io/decimal.h"
#include "io/layout.h"
#include "io/list.h"
#include "io/vector_format.h"

enum { LONGEST_QUOTED = 40, MOST_NAMED = 8 };

typedef struct reader {
    vectors *file;
    layout *form;
    double *values; /* of the current row */
    line label;
    bool blank;       /* the current row holds nothing */
    bool warned_word; /* a notice has told of a word that ends in a number */
} reader;

static bool is_number(line content, char point, double *value)
{
    return content.start < content.end && decimal_read(content.start, point, value) == content.end;
}

static void set_aside(reader *self, size_t column, line content)
{
    layout *form = self->form;
    double unused;
    if (form->labelled && column == form->label)
        self->label = content;
    if (form->roles[column] == ROLE_WATCHED && is_number(content, form->point, &unused))
        form->roles[column] = ROLE_NUMERICAL;
}

/* The pass for plain rows */

/* Returns the end of a cell of text; NULL unless it is bare or simply quoted. */
static const char *skim_text(line rest, char separator, line *content)
{
    if (separator == BLANKS) {
        *content = (line){rest.start, rest.start};
        while (content->end < rest.end && !is_blank(*content->end))
            content->end++;
        return content->end > content->start ? content->end : NULL;
    }
    bool quoted = *rest.start == '"';
    const char *start = rest.start + quoted;
    const char *end = memchr(start, quoted ? '"' : separator, (size_t)(rest.end - start));
    if (!end && quoted)
        return NULL;
    *content = field_trimmed((line){start, end ? end : rest.end});
    return end ? end + quoted : rest.end;
}

static bool skim(reader *self, line row)
{
    const layout *form = self->form;
    const char separator = form->split.separator, point = form->point;
    const char kept = (char)(separator == '\t' ? '\t' : 0);
    double *value = self->values;
    const char *at = skip_blanks(row.start, kept);
    for (size_t column = 0; column < form->fields; column++) {
        if (column > 0) {
            at = separator == BLANKS ? at : skip_blanks(at, kept);
            if (*at != separator && !(separator == BLANKS && *at == '\t'))
                return false;
            at = skip_blanks(at + 1, kept);
        }
        line content;
        if (form->roles[column] == ROLE_VALUE)
            at = decimal_read(at, point, value++);
        else if ((at = skim_text((line){at, row.end}, separator, &content)))
            set_aside(self, column, content);
        if (!at)
            return false;
    }
    while (at < row.end && (*at == separator || is_blank(*at)))
        at++;
    return at == row.end;
}

/* The careful pass */

static autotune_status refuse_length(const reader *self, size_t found, size_t usual,
                                     const char *things, autotune_error *error)
{
    return error_bad_input(
        error,
        "%s:%zu: other rows have %zu %s, and this has %zu; fix the row, or if it is "
        "a title give --skip-lines",
        self->file->in.path, self->file->in.at.line, usual, things, found);
}

/* Reads 12.000,5, in which each point is followed by three digits. */
static bool is_grouped_number(line content, double *value)
{
    char plain[LONGEST_QUOTED] = "";
    size_t length = 0;
    for (const char *at = content.start; at < content.end && length + 1 < sizeof plain; at++)
        if (*at != '.' || strspn(at + 1, "0123456789") != 3 || strchr(plain, ',') ||
            !strpbrk(plain, "123456789"))
            plain[length++] = *at;
    return length + 1 < sizeof plain && is_number((line){plain, plain + length}, ',', value);
}

static autotune_status read_value(const reader *self, line content, size_t column, double *value,
                                  autotune_error *error)
{
    if (is_number(content, self->form->point, value) ||
        (self->file->options.decimal_comma && is_grouped_number(content, value)))
        return AUTOTUNE_OK;
    const source *in = &self->file->in;
    int length = (int)MIN(content.end - content.start, LONGEST_QUOTED);
    const char *remedy =
        "fix it, or if the column holds no values give --label-column or --columns";
    if (length == 0)
        remedy = "write nan for a missing value";
    else if (is_number(content, ',', value) ||
             (!is_number(content, '.', value) && is_grouped_number(content, value)))
        remedy = "give --decimal-comma if that is its decimal mark";
    else if (is_number(content, '.', value))
        remedy = "other values have decimal commas, so use one mark throughout, or give "
                 "--decimal-comma if the point marks thousands";
    return error_bad_input(error, "%s:%zu: '%.*s' in column %zu is not a number; %s", in->path,
                           in->at.line, length, content.start, column + 1, remedy);
}

static autotune_status read_list(const reader *self, line content, size_t column,
                                 autotune_error *error)
{
    const source *in = &self->file->in;
    list found = list_read(content, self->values, self->form->values);
    if (found.fault && strncmp(found.fault, "...", 3) == 0)
        return error_bad_input(
            error,
            "%s:%zu: the list in column %zu was shortened with '...' when it was "
            "saved, so its values are lost; save it again with tolist()",
            in->path, in->at.line, column + 1);
    if (found.fault == content.end)
        return error_bad_input(
            error, "%s:%zu: the list in column %zu never closes; put it on one line, or in quotes",
            in->path, in->at.line, column + 1);
    if (found.fault)
        return error_bad_input(error,
                               "%s:%zu: column %zu is not one list of numbers, at '%.*s'; fix it",
                               in->path, in->at.line, column + 1,
                               (int)MIN(content.end - found.fault, LONGEST_QUOTED), found.fault);
    return found.count == self->form->values
               ? AUTOTUNE_OK
               : refuse_length(self, found.count, self->form->values, "values", error);
}

/* Between blanks the last cells are the vector, and all before them is the word, even if that is
 * nothing but blanks. */
static autotune_status take_word(reader *self, line row, autotune_error *error)
{
    const record *split = &self->form->split;
    size_t after = self->form->fields - 1;
    bool is_short = split->count < after + !is_blank(*row.start);
    if (is_short && self->file->options.dimensions)
        return error_bad_input(
            error,
            "%s:%zu: --dimensions is %zu, but the word is followed by %zu; lower "
            "it, or give --label-column none",
            self->file->in.path, self->file->in.at.line, after, split->count - 1);
    if (is_short)
        return refuse_length(self, split->count - 1, after, "values", error);
    size_t parts = split->count - after;
    line last = record_cell(split, parts - (parts > 0));
    set_aside(self, 0,
              parts ? (line){record_cell(split, 0).start, last.end}
                    : (line){row.start, last.start - 1});
    double unused;
    if (parts > 1 && !self->warned_word && !self->form->listed &&
        is_number(last, self->form->point, &unused)) {
        vectors_warn(self->file,
                     "a surplus number on line %zu is taken as part of its word; if it "
                     "is a value, fix the row or give --dimensions",
                     self->file->in.at.line);
        self->warned_word = true;
    }
    return AUTOTUNE_OK;
}

static autotune_status split_row(reader *self, line row, autotune_error *error)
{
    layout *form = self->form;
    record *split = &form->split;
    TRY(record_split(split, &self->file->in, row, error));
    self->blank = split->count == 0;
    if (self->blank)
        return AUTOTUNE_OK;
    bool has_word = split->separator == BLANKS && form->labelled && form->label == 0;
    size_t needed = form->fields;
    while (form->roles[needed - 1] != ROLE_VALUE && split->separator != BLANKS)
        needed--;
    if (has_word)
        TRY(take_word(self, row, error));
    else if (split->count < needed ||
             (split->count > form->fields && !(split->separator == JSON && form->listed)))
        return refuse_length(self, split->count, form->fields,
                             split->separator == BLANKS ? "values" : "fields", error);
    double *value = self->values;
    for (size_t column = has_word; column < form->fields; column++) {
        size_t place = has_word ? column + split->count - form->fields : column;
        line content = record_cell(split, place);
        if (form->roles[column] != ROLE_VALUE)
            set_aside(self, column, content);
        else
            TRY(form->listed ? read_list(self, content, place, error)
                             : read_value(self, content, place, value++, error));
    }
    if (split->separator == JSON && form->labelled)
        self->label = json_unescape(split, self->label);
    return AUTOTUNE_OK;
}

static autotune_status read_row(reader *self, line row, autotune_error *error)
{
    const layout *form = self->form;
    /* Unquoted, a comma that separates fields cannot be a decimal mark too. */
    bool is_plain =
        !form->listed && form->split.separator != JSON && form->point != form->split.separator;
    bool is_remark = is_comment(row) && form->claimed_rows < 0;
    self->blank = false;
    /* Among word vectors, # is a word like any other. */
    if (is_plain && (!is_remark || form->split.separator == BLANKS) && skim(self, row))
        return AUTOTUNE_OK;
    self->blank = is_remark;
    return self->blank ? AUTOTUNE_OK : split_row(self, row, error);
}

/* The whole file */

static autotune_status check_ending(const reader *self, int64_t rows, autotune_error *error)
{
    static const char *const summaries[] = {"total", "totals", "grand total",
                                            "sum",   "mean",   "average"};
    vectors *file = self->file;
    int64_t claimed = self->form->claimed_rows;
    if (claimed >= 0 && rows != claimed)
        return error_bad_input(error,
                               "%s:%zu: the file ends after %lld rows, and its header claims %lld; "
                               "copy it again, or give --max-rows %lld",
                               file->in.path, file->in.at.line, (long long)rows, (long long)claimed,
                               (long long)rows);
    const char *last = rows > 1 ? vectors_word(file, rows - 1) : NULL;
    if (!last || claimed >= 0 || self->form->listed || file->options.label_column)
        return AUTOTUNE_OK;
    if (self->form->split.separator != BLANKS &&
        (strcmp(last, "Total") == 0 || strcmp(last, "TOTAL") == 0))
        return error_bad_input(
            error,
            "%s:%zu: the last row is a total; leave it out with --max-rows %lld, "
            "or keep it with --label-column %zu",
            file->in.path, file->in.at.line, (long long)rows - 1, self->form->label + 1);
    for (size_t i = 0; i < COUNT_OF(summaries); i++)
        if (strcasecmp(last, summaries[i]) == 0)
            vectors_warn(file,
                         "the last row, '%s', is taken as data; if it sums up the others, give "
                         "--max-rows %lld",
                         last, (long long)rows - 1);
    return AUTOTUNE_OK;
}

static void warn_columns(const reader *self)
{
    text named = {0};
    size_t count = 0;
    for (size_t column = 0; column < self->form->fields; column++)
        if (self->form->roles[column] == ROLE_NUMERICAL && count++ <= MOST_NAMED)
            text_format(&named, count > MOST_NAMED ? ", ..." : ", %zu", column + 1);
    if (count == 1 && self->form->labelled &&
        self->form->roles[self->form->label] == ROLE_NUMERICAL)
        vectors_warn(
            self->file,
            "column %zu is taken as labels, though it holds numbers; to read it otherwise, "
            "give --label-column none, --columns or --separator",
            self->form->label + 1);
    else if (count > 0)
        vectors_warn(
            self->file,
            "the numbers in column%s%s are not taken as values; to read it otherwise, give "
            "--label-column none, --columns or --separator",
            count > 1 ? "s" : "", text_string(&named) + !named.failed);
    text_free(&named);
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
        TRY(vectors_add(file, self->values, (int64_t)self->form->values, error));
        if (self->form->labelled)
            TRY(vectors_add_word(file, self->label.start, self->label.end, error));
        rows++;
    }
    warn_columns(self);
    return vectors_enough(file, rows) ? AUTOTUNE_OK : check_ending(self, rows, error);
}

autotune_status text_open(vectors *self, autotune_error *error)
{
    self->form = calloc(1, sizeof *self->form);
    if (!self->form)
        return error_no_memory(error);
    TRY(source_begin_text(&self->in, error));
    TRY(layout_find(self, self->form, error));
    self->claim =
        (vector_claim){.rows = 1, .columns = (int64_t)self->form->values, .open_ended = true};
    return AUTOTUNE_OK;
}

autotune_status text_load(vectors *self, autotune_error *error)
{
    reader rows = {.file = self, .form = self->form};
    rows.values = calloc(self->form->values, sizeof *rows.values);
    if (!rows.values)
        return error_no_memory(error);
    autotune_status status = read_rows(&rows, error);
    free(rows.values);
    return status;
}

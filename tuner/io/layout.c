/* Rows of words and numbers between spaces, or a table with titles, a header and labels. */
#include "io/layout.h"

#include <sys/param.h>

#include "core/error.h"

typedef struct survey {
    vectors *file;
    const vector_options *options;
    sample seen;
    size_t first; /* the sample's first row of values */
    layout *result;
} survey;

static cell cell_at(const survey *self, size_t row, size_t column)
{
    return sample_cell(&self->seen, row, column);
}

static size_t line_of(const survey *self, size_t row)
{
    return self->seen.rows[row].end.line;
}

/* The commonest of the sizes of the rows of values; of equals, the first. */
static size_t usual(const survey *self, const size_t sizes[SAMPLE_ROWS], size_t *votes)
{
    size_t best = 0;
    *votes = 0;
    for (size_t row = self->first; row < self->seen.count; row++) {
        size_t same = 0;
        for (size_t other = row; other < self->seen.count; other++)
            same += sizes[other] == sizes[row];
        if (same > *votes) {
            best = sizes[row];
            *votes = same;
        }
    }
    return best;
}

static autotune_status refuse_row_numbers(const survey *self, autotune_error *error)
{
    return error_bad_input(error,
                           "%s:%zu: the first column counts the rows, so it may be an index; give "
                           "--label-column 1 if so, or --label-column none if it is data",
                           self->file->in.path, line_of(self, self->first));
}

/* Words and numbers between spaces */

static bool starts_with_counts(const survey *self)
{
    if (self->seen.rows[0].count != 2 || !cell_at(self, 0, 0).digits ||
        !cell_at(self, 0, 1).digits || cell_at(self, 0, 0).value > 0x1p56 ||
        self->options->header == HEADER_ABSENT)
        return false;
    return self->seen.count == 1 || self->seen.rows[1].count != 2 || !cell_at(self, 1, 0).number ||
           self->options->header == HEADER_PRESENT;
}

static autotune_status check_header(const survey *self, autotune_error *error)
{
    double claimed = cell_at(self, 0, 1).value;
    if (self->result->claimed_rows < 0 || claimed == (double)self->result->values)
        return AUTOTUNE_OK;
    return error_bad_input(error,
                           "%s:%zu: the header claims %.0f values a row, and the rows have %zu; "
                           "mend it, or pass over it with --skip-lines 1",
                           self->file->in.path, line_of(self, 0), claimed, self->result->values);
}

static autotune_status survey_words(survey *self, autotune_error *error)
{
    layout *result = self->result;
    int64_t label_column = self->options->label_column;
    bool has_header = result->claimed_rows >= 0;
    size_t sizes[SAMPLE_ROWS] = {0};
    for (size_t row = self->first; row < self->seen.count; row++) {
        size_t count = self->seen.rows[row].count;
        result->labelled |= !cell_at(self, row, 0).number;
        result->labelled |= has_header && (double)count > cell_at(self, 0, 1).value;
        while (sizes[row] + 1 < count && cell_at(self, row, count - 1 - sizes[row]).number)
            sizes[row]++;
    }
    size_t votes = 0;
    size_t after_first = usual(self, sizes, &votes);
    size_t dimensions = (size_t)self->options->dimensions;
    if (label_column > 1)
        return error_bad_input(error,
                               "%s: between spaces only the first column can hold labels; "
                               "give --label-column 1, or save it as CSV",
                               self->file->in.path);
    if (label_column || dimensions)
        result->labelled = label_column != NO_LABELS;
    else if (!result->labelled && !has_header && sample_counts_rows(&self->seen, self->first))
        return refuse_row_numbers(self, error);
    result->values = dimensions ? dimensions : MAX(1, after_first + !result->labelled);
    if (dimensions ||
        (has_header && votes == 1 && cell_at(self, 0, 1).value < (double)after_first &&
         self->seen.count > self->first + 1)) {
        result->values = dimensions ? dimensions : (size_t)MAX(1, cell_at(self, 0, 1).value);
        return AUTOTUNE_OK;
    }
    /* With no majority, a longer row is as likely to be ragged as to have a word like "route 66".
     */
    for (size_t row = self->first; votes == 1 && !has_header && row < self->seen.count; row++)
        if (result->labelled && sizes[row] > after_first)
            return error_bad_input(error,
                                   "%s:%zu: %zu values follow the word, and %zu on line %zu; mend "
                                   "the file, or give --dimensions if a word ends in a number",
                                   self->file->in.path, line_of(self, row), sizes[row], after_first,
                                   line_of(self, self->first));
    return check_header(self, error);
}

/* CSV and TSV */

/* Whether a row's numbers are 0, 1, 2... or 1, 2, 3..., as a data frame names its columns. */
static bool counts_columns(const survey *self, size_t row)
{
    const sample_row *whole = &self->seen.rows[row];
    size_t lead = whole->count - whole->numbers;
    double start = cell_at(self, row, lead).value;
    for (size_t column = lead; column < whole->count; column++) {
        cell next = cell_at(self, row, column);
        if (!next.digits || start > 1 || next.value != start + (double)(column - lead))
            return false;
    }
    return true;
}

static bool only_digits_below(const survey *self, size_t above)
{
    for (size_t row = above + 1; row < self->seen.count; row++)
        for (size_t column = 0; column < self->seen.rows[row].count; column++)
            if (cell_at(self, row, column).number && !cell_at(self, row, column).digits)
                return false;
    return true;
}

/* A header of text is behind `first` already; this passes one of numbers. */
static autotune_status pass_numbered_header(survey *self, autotune_error *error)
{
    size_t row = self->first;
    vector_header told = self->options->header;
    bool titled = row > 0 && self->seen.rows[row - 1].count + 1 >= self->seen.rows[row].count &&
                  self->seen.rows[row - 1].count > 1;
    if (titled || told == HEADER_ABSENT || row + 1 == self->seen.count)
        return AUTOTUNE_OK;
    cell corner = cell_at(self, row, 0);
    bool counting = counts_columns(self, row);
    bool cornered = corner.empty ? !cell_at(self, row + 1, 0).empty : corner.heads_labels;
    if (told == HEADER_PRESENT || (counting && cornered))
        self->first++;
    else if (counting && self->seen.rows[row].numbers > 2 && !only_digits_below(self, row) &&
             cell_at(self, row, self->seen.rows[row].count - self->seen.rows[row].numbers).value ==
                 0)
        return error_bad_input(error,
                               "%s:%zu: this row counts the columns, so it may be a header; give "
                               "--header yes if so, or --header no if it is data",
                               self->file->in.path, line_of(self, row));
    return AUTOTUNE_OK;
}

typedef enum column_kind { COLUMN_VALUES, COLUMN_BLANK, COLUMN_INDEX, COLUMN_TEXT } column_kind;

static column_kind kind_of(const survey *self, size_t column)
{
    size_t numbers = 0, words = 0;
    for (size_t row = self->first; row < self->seen.count; row++) {
        cell next = cell_at(self, row, column);
        numbers += next.number;
        words += !next.number && !next.empty;
    }
    if (numbers + words == 0)
        return COLUMN_BLANK;
    if (self->options->label_column == NO_LABELS)
        return COLUMN_VALUES;
    /* A number among words is a word; a word among numbers is a fault, except in first place. */
    if (words > numbers || (words == numbers && column == 0))
        return COLUMN_TEXT;
    size_t headings = self->first > 0 ? self->seen.rows[self->first - 1].count : 0;
    size_t fields = self->result->fields;
    if (headings == fields) {
        cell heading = cell_at(self, self->first - 1, column);
        return heading.heads_labels || heading.empty ? COLUMN_INDEX : COLUMN_VALUES;
    }
    /* R gives its row names no heading. */
    return column == 0 && headings > 1 && headings + 1 == fields ? COLUMN_INDEX : COLUMN_VALUES;
}

/* Sets aside the columns that are not values, from either edge, and takes the best as labels. */
static void trim_columns(survey *self)
{
    layout *result = self->result;
    size_t told = (size_t)MAX(self->options->label_column, 0);
    size_t first = 0, end = result->fields;
    while (first + 1 < end && (first + 1 == told || kind_of(self, first) != COLUMN_VALUES))
        first++;
    while (end > first + 1 && (end == told || kind_of(self, end - 1) != COLUMN_VALUES))
        end--;
    column_kind best = COLUMN_BLANK;
    for (size_t column = 0; column < result->fields; column++)
        if ((column < first || column >= end) && kind_of(self, column) > best) {
            best = kind_of(self, column);
            result->label = column;
        }
    result->labelled = told || best != COLUMN_BLANK;
    result->label = told ? told - 1 : result->label;
    result->first_value = first;
    result->values = end - first - (told > first && told <= end);
}

static autotune_status survey_table(survey *self, autotune_error *error)
{
    layout *result = self->result;
    TRY(pass_numbered_header(self, error));
    size_t sizes[SAMPLE_ROWS] = {0}, votes = 0;
    for (size_t row = self->first; row < self->seen.count; row++)
        sizes[row] = self->seen.rows[row].count;
    result->fields = usual(self, sizes, &votes);
    trim_columns(self);
    if (result->values == 0 || (result->labelled && result->label >= result->fields))
        return error_bad_input(error, "%s has %zu columns; choose another --label-column",
                               self->file->in.path, result->fields);
    if (!self->options->label_column && result->first_value == 0 &&
        sample_counts_rows(&self->seen, self->first))
        return refuse_row_numbers(self, error);
    if (result->labelled)
        text_format(&self->file->remarks, ", labels from column %zu", result->label + 1);
    size_t unused = result->fields - result->values - result->labelled;
    if (unused > 0)
        text_format(&self->file->remarks, ", %zu more column%s left out", unused,
                    unused > 1 ? "s" : "");
    return AUTOTUNE_OK;
}

/* Both */

static autotune_status choose_point(const survey *self, autotune_error *error)
{
    const layout *result = self->result;
    size_t commas = 0, grouped = 0, last_row = 0;
    for (size_t row = self->first; row < self->seen.count; row++) {
        size_t count = self->seen.rows[row].count;
        size_t first = result->fields ? result->first_value : count - MIN(count, result->values);
        for (size_t column = first; column < MIN(count, first + result->values); column++) {
            cell next = cell_at(self, row, column);
            commas += next.comma;
            grouped += next.grouped;
            last_row = next.comma ? row : last_row;
        }
    }
    self->result->point = commas > 0 || self->options->decimal_comma ? ',' : '.';
    if (commas > 0 && commas == grouped && result->separator != ';' &&
        !self->options->decimal_comma)
        return error_bad_input(error,
                               "%s:%zu: a comma may mark decimals or thousands here; give "
                               "--decimal-comma, or save it without thousands separators",
                               self->file->in.path, line_of(self, last_row));
    if (result->point == ',')
        text_format(&self->file->remarks, ", decimal commas");
    return AUTOTUNE_OK;
}

static autotune_status survey_sample(survey *self, autotune_error *error)
{
    layout *result = self->result;
    bool spaced = self->seen.separator == ' ';
    result->separator = self->seen.separator;
    if (self->seen.count == 0)
        return AUTOTUNE_OK;
    if (spaced && starts_with_counts(self)) {
        result->claimed_rows = (int64_t)cell_at(self, 0, 0).value;
        self->first = 1;
    } else if (self->options->header != HEADER_ABSENT) {
        while (self->first < self->seen.count && self->seen.rows[self->first].numbers == 0)
            self->first++;
        self->first += spaced && self->first == 0 && self->options->header == HEADER_PRESENT;
    }
    if (self->first == self->seen.count)
        return AUTOTUNE_OK;
    TRY(spaced ? survey_words(self, error) : survey_table(self, error));
    if (self->first > 0)
        self->file->in.at = self->seen.rows[self->first - 1].end;
    if (self->first > 0 && result->claimed_rows < 0)
        text_format(&self->file->remarks, ", after line %zu", self->file->in.at.line);
    return choose_point(self, error);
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

    survey self = {.file = file, .options = &file->options, .result = result};
    char separator = (char)(file->options.separator ? file->options.separator : declared);
    autotune_status status = sample_take(&self.seen, in, separator, error);
    if (!status)
        status = survey_sample(&self, error);
    sample_free(&self.seen);
    return status;
}

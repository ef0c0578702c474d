/* Which columns of a text file are values. A column of lists is the vector by itself. Otherwise the
 * values lie side by side, and what is not a value is trimmed from either edge. */
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "core/error.h"
#include "io/array_choice.h"
#include "io/layout.h"

typedef struct table {
    vectors *file;
    const sample *seen;
    layout *form;
    size_t rows;      /* of values, in the sample */
    size_t numbered;  /* headings that end in a digit, as e0 and V1 do */
    size_t fractions; /* the most that a row has */
} table;

/* What the sample has in one column. */
typedef struct census {
    size_t of_kind[CELL_KINDS];
    size_t whole, numerical, zeros;
    bool distinct, increasing, counts_rows;
    double magnitude; /* of all its numbers together */
    cell longest_list;
} census;

/* In the order in which they are preferred as labels. */
typedef enum column_kind { VALUES, BLANK, LIKELY_IDS, ROW_NAMES, IDS, WORDS } column_kind;

static census census_of(const table *self, size_t column)
{
    const sample *seen = self->seen;
    double start = sample_cell(seen, seen->top, column).value;
    census found = {.distinct = true, .increasing = true, .counts_rows = start <= 1};
    for (size_t row = seen->top; row < seen->count; row++) {
        cell next = sample_cell(seen, row, column);
        bool is_grouped =
            next.kind == CELL_DRESSED && next.may_group && self->file->options.decimal_comma;
        found.of_kind[is_grouped ? CELL_NUMBER : next.kind]++;
        found.whole += next.kind == CELL_NUMBER && next.whole;
        found.numerical += next.numerical;
        found.magnitude += fabs(next.value);
        found.zeros += next.value == 0;
        found.counts_rows &= next.value == start + (double)(row - seen->top);
        found.increasing &=
            row == seen->top || next.value > sample_cell(seen, row - 1, column).value;
        for (size_t earlier = seen->top; column == 0 && earlier < row; earlier++)
            found.distinct &= next.value != sample_cell(seen, earlier, column).value;
        if (next.kind == CELL_LIST && next.value > found.longest_list.value)
            found.longest_list = next;
    }
    return found;
}

/* NULL if there is no header. Row names have no heading, and R leaves no place for one. */
static const char *heading_of(const table *self, size_t column)
{
    const sample *seen = self->seen;
    size_t headings =
        seen->top > 0 && self->form->claimed_rows < 0 ? seen->rows[seen->top - 1].count : 0;
    if (headings == self->form->fields)
        return sample_spelling(seen, seen->top - 1, column);
    if (headings > 1 && headings + 1 == self->form->fields)
        return column == 0 ? "" : sample_spelling(seen, seen->top - 1, column - 1);
    return NULL;
}

static bool is_numbered(const char *heading)
{
    return heading && *heading && isdigit((unsigned char)heading[strlen(heading) - 1]);
}

/* Whether its heading is not of the series that the others are of. */
static bool is_odd_one_out(const table *self, size_t column)
{
    return self->numbered > 1 && 2 * self->numbered >= self->form->fields &&
           !is_numbered(heading_of(self, column));
}

static column_kind kind_of(const table *self, size_t column)
{
    census has = census_of(self, column);
    size_t numbers = has.of_kind[CELL_NUMBER],
           words = has.of_kind[CELL_TEXT] + has.of_kind[CELL_LIST];
    /* Dates may name the rows. Elsewhere such cells are refused, rather than left out unseen. */
    bool word_first = column == 0 && self->form->split.separator == BLANKS;
    *(column == 0 && (numbers == 0 || word_first) ? &words : &numbers) += has.of_kind[CELL_DRESSED];
    if (numbers + words == 0)
        return BLANK;
    if (self->file->options.label_column == NO_LABELS)
        return VALUES;
    /* A word may look like a whole number, but seldom like a fraction. */
    if (words > 0 && words + (column == 0) > numbers - (word_first ? has.whole : 0))
        return WORDS;
    const char *heading = heading_of(self, column);
    if (heading && !*heading)
        return ROW_NAMES;
    if (heading && cell_heads_labels(heading))
        return IDS;
    bool among_fractions = self->fractions > 1 && self->fractions + 2 >= self->form->fields;
    bool stands_out = heading ? is_odd_one_out(self, column) : among_fractions && self->rows > 2;
    return column == 0 && has.whole == self->rows && has.distinct && stands_out ? LIKELY_IDS
                                                                                : VALUES;
}

/* A few numbers in a cell, such as (3, 4), are not the vector of a table that has many more. */
static bool holds_vectors(const table *self, size_t column)
{
    census has = census_of(self, column);
    cell longest = has.longest_list;
    size_t numbers = self->seen->rows[self->seen->top].numbers;
    size_t rivals = longest.bracketed ? longest.whole * self->fractions
                    : longest.whole   ? numbers
                                      : self->fractions;
    return has.of_kind[CELL_LIST] > has.of_kind[CELL_TEXT] + has.of_kind[CELL_NUMBER] &&
           (longest.value > 1 ? longest.value >= (double)rivals : numbers == 0);
}

/* Leaves `values` alone if no column holds lists. */
static autotune_status choose_list(const table *self, span *values, autotune_error *error)
{
    array_choice choice = {.wanted = self->file->options.tensor};
    for (size_t column = (size_t)values->first; column < (size_t)(values->first + values->count);
         column++)
        if (holds_vectors(self, column)) {
            char number[24];
            snprintf(number, sizeof number, "%zu", column + 1);
            const char *heading = heading_of(self, column);
            array_choice_offer(&choice, heading && *heading ? heading : number, true,
                               (int64_t)column);
        }
    if (choice.offered == 0)
        return AUTOTUNE_OK;
    *values = (span){.count = 1};
    TRY(array_choice_make(&choice, self->file, "lists in the columns", &values->first, error));
    size_t row = self->seen->top;
    while (sample_cell(self->seen, row, (size_t)values->first).kind != CELL_LIST)
        row++;
    cell first = sample_cell(self->seen, row, (size_t)values->first);
    self->form->listed = true;
    self->form->values = (size_t)first.value;
    text_format(&self->file->remarks, ", from the lists in column %lld",
                (long long)values->first + 1);
    if (!first.bracketed && self->form->split.separator == BLANKS && !self->file->options.separator)
        vectors_warn(self->file, "a space is taken to end each label; if not, give --separator");
    return AUTOTUNE_OK;
}

static span trim_edges(const table *self)
{
    size_t told = (size_t)MAX(self->file->options.label_column, 0);
    size_t first = 0, end = self->form->fields;
    while (first + 1 < end && (first + 1 == told || kind_of(self, first) != VALUES))
        first++;
    while (end > first + 1 && (end == told || kind_of(self, end - 1) != VALUES))
        end--;
    return (span){(int64_t)first, (int64_t)(end - first)};
}

static autotune_status refuse_index(const table *self, autotune_error *error)
{
    enum { SUGGESTIVE = 3, CONVINCING = 8 };
    census has = census_of(self, 0);
    if (self->form->fields < 2 || !has.counts_rows || has.whole < self->rows ||
        self->rows < (self->fractions ? SUGGESTIVE : CONVINCING) || kind_of(self, 0) > LIKELY_IDS ||
        kind_of(self, 1) != VALUES)
        return AUTOTUNE_OK;
    return error_bad_input(error,
                           "%s:%zu: the first column counts the rows, so it may be an index; give "
                           "--label-column 1 if so, or --label-column none if it is data",
                           self->file->in.path, self->seen->rows[self->seen->top].end.line);
}

static void warn_values(const table *self, size_t column, bool at_edge)
{
    enum { LONG_RUN = 6, RATIO = 20 };
    const char *heading = heading_of(self, column);
    census has = at_edge ? census_of(self, column) : (census){0};
    bool whole = has.whole == self->rows && has.zeros < MAX(self->rows, 2);
    double middle = whole ? census_of(self, self->form->fields / 2).magnitude : 0;
    bool is_unlike =
        has.increasing || has.magnitude > RATIO * middle || RATIO * has.magnitude < middle;
    if (is_odd_one_out(self, column) || (heading && cell_heads_labels(heading)) ||
        (whole && 2 * self->fractions >= self->form->values) ||
        (whole && is_unlike && self->rows >= LONG_RUN))
        vectors_warn(self->file,
                     "column %zu is taken as data, but is unlike the others; to set it aside, give "
                     "--label-column %zu, or the others as --columns",
                     column + 1, column + 1);
}

static void set_aside(const table *self, size_t column, column_kind *best)
{
    const vector_options *options = &self->file->options;
    layout *form = self->form;
    column_kind kind = kind_of(self, column);
    if (!options->label_column && kind > *best) {
        *best = kind;
        form->labelled = true;
        form->label = column;
    }
    bool numerical = 2 * census_of(self, column).numerical > self->rows;
    bool expected = options->columns.count || (int64_t)column + 1 == options->label_column ||
                    (column == 0 && (kind == ROW_NAMES || (kind == WORDS && !numerical)));
    form->roles[column] = expected ? ROLE_ASIDE : numerical ? ROLE_NUMERICAL : ROLE_WATCHED;
}

static table table_of(vectors *file, const sample *seen, layout *form)
{
    table self = {file, seen, form, .rows = seen->count - seen->top};
    for (size_t column = 0; column < form->fields; column++)
        self.numbered += is_numbered(heading_of(&self, column));
    for (size_t row = seen->top; row < seen->count; row++)
        self.fractions = MAX(self.fractions, seen->rows[row].fractions);
    return self;
}

autotune_status columns_assign(vectors *file, const sample *seen, layout *result,
                               autotune_error *error)
{
    const vector_options *options = &file->options;
    table self = table_of(file, seen, result);
    span values = options->columns.count ? options->columns : (span){0, (int64_t)result->fields};
    if (MAX(options->label_column, values.first + values.count) > (int64_t)result->fields)
        return error_bad_input(error, "%s has %zu columns; choose another --%s", file->in.path,
                               result->fields, options->columns.count ? "columns" : "label-column");
    TRY(choose_list(&self, &values, error));
    bool guesses = !result->listed && !options->columns.count;
    if (guesses && !options->label_column)
        TRY(refuse_index(&self, error));
    values = guesses ? trim_edges(&self) : values;

    size_t first = (size_t)values.first, end = first + (size_t)values.count;
    result->labelled = options->label_column > 0;
    result->label = result->labelled ? (size_t)options->label_column - 1 : 0;
    column_kind best = BLANK;
    for (size_t column = 0; column < result->fields; column++)
        if (column < first || column >= end || (int64_t)column + 1 == options->label_column)
            set_aside(&self, column, &best);
        else
            result->values += !result->listed;
    if (result->values == 0 || (result->listed && result->roles[first] != ROLE_VALUE))
        return error_bad_input(error, "%s would have no values; choose another --label-column",
                               file->in.path);
    bool has_choice = guesses && options->label_column != NO_LABELS && result->values > 1;
    for (size_t column = first; has_choice && column < end; column++)
        if (result->roles[column] == ROLE_VALUE)
            warn_values(&self, column, column == first || column + 1 == end);

    if (result->labelled && (result->label > 0 || result->split.separator != BLANKS))
        text_format(&file->remarks, ", labels from column %zu", result->label + 1);
    size_t unused = result->fields - (result->listed ? 1 : result->values) - result->labelled;
    if (unused > 0)
        text_format(&file->remarks, ", %zu more column%s left out", unused, unused > 1 ? "s" : "");
    return AUTOTUNE_OK;
}

/* Takes a sample under each separator in turn, and keeps the one that reads best. */
#include "io/sample.h"

#include <string.h>
#include <strings.h>

#include "core/error.h"
#include "io/decimal.h"

enum { ENOUGH_BYTES = 1 << 17, FEWEST_ROWS = 8, MOST_LINES_A_RECORD = 32 };

static bool spells(line field, const char *word)
{
    size_t length = (size_t)(field.end - field.start);
    return length == strlen(word) && strncasecmp(field.start, word, length) == 0;
}

static cell classify(line field)
{
    static const char *const headings[] = {"#",     "id",   "idx",       "index", "key",
                                           "label", "name", "row",       "token", "word",
                                           "class", "no",   "Unnamed: 0"};
    cell result = {.empty = field.start == field.end};
    if (result.empty)
        return result;
    size_t length = (size_t)(field.end - field.start);
    const char *comma = memchr(field.start, ',', length);
    result.number = decimal_read(field.start, comma ? ',' : '.', &result.value) == field.end;
    result.digits = strspn(field.start, "0123456789") == length;
    result.dressed = !result.number && strspn(field.start, "0123456789 .,'+-()%$") >= length &&
                     strcspn(field.start, "0123456789") < length;
    result.comma = result.number && comma;
    const char *whole = field.start + (*field.start == '-');
    result.grouped = result.comma && field.end - comma == 4 && comma - whole <= 3 && *whole != '0';
    for (size_t i = 0; !result.number && i < COUNT_OF(headings); i++)
        result.heads_labels |= spells(field, headings[i]);
    return result;
}

static void add_cell(sample *self, sample_row *row, line field)
{
    cell added = classify(field);
    text_add(&self->cells, &added, sizeof added);
    row->count++;
    row->numbers += added.number;
}

static void add_words(sample *self, sample_row *row, line whole)
{
    for (const char *at = whole.start; at < whole.end; at++) {
        const char *start = at;
        while (at < whole.end && !is_blank(*at))
            at++;
        if (at > start)
            add_cell(self, row, (line){start, at});
    }
}

static bool has_open_quote(const text *record)
{
    bool open = false;
    for (const char *at = text_string(record); (at = strchr(at, '"')); at++)
        open = !open;
    return open;
}

autotune_status sample_split(delimited *record, source *in, line first, autotune_error *error)
{
    size_t number = in->at.line;
    text joined = {0};
    autotune_status status = AUTOTUNE_OK;
    for (line next = first; next.start;) {
        text_add(&joined, next.start, (size_t)(next.end - next.start));
        status = delimited_split(record, text_string(&joined), joined.length, number, error);
        text_add(&joined, "\n", 1);
        if (!status || !has_open_quote(&joined) || in->at.line - number == MOST_LINES_A_RECORD)
            break;
        if (source_line(in, &next, error))
            status = error->status;
    }
    if (joined.failed)
        status = error_no_memory(error);
    text_free(&joined);
    return status;
}

static void add_fields(sample *self, sample_row *row, source *in, line first)
{
    delimited record = {.path = in->path, .separator = self->separator};
    source_place after = in->at;
    autotune_error ignored; /* a title need not be well formed, nor this the separator */
    if (sample_split(&record, in, first, &ignored) != AUTOTUNE_OK)
        in->at = after;
    for (size_t i = 0; i < record.count; i++) {
        const char *field = delimited_field(&record, i);
        add_cell(self, row, (line){field, field + strlen(field)});
    }
    delimited_close(&record);
}

static autotune_status add_rows(sample *self, source *in, autotune_error *error)
{
    int64_t enough = in->at.offset + ENOUGH_BYTES;
    while (self->count < SAMPLE_ROWS && (in->at.offset < enough || self->count < FEWEST_ROWS) &&
           in->at.offset < enough + LONGEST_LINE) {
        line next;
        TRY(source_line(in, &next, error));
        if (!next.start)
            break;
        sample_row row = {.first = self->cells.length / sizeof(cell)};
        if (is_comment(next))
            continue;
        if (self->separator == ' ')
            add_words(self, &row, next);
        else
            add_fields(self, &row, in, next);
        row.end = in->at;
        if (row.count > 0)
            self->rows[self->count++] = row;
    }
    return self->cells.failed ? error_no_memory(error) : AUTOTUNE_OK;
}

static autotune_status take(sample *self, source *in, char separator, autotune_error *error)
{
    *self = (sample){.separator = separator};
    source_place start = in->at;
    in->held = true;
    autotune_status status = add_rows(self, in, error);
    in->held = false;
    in->at = start;
    return status;
}

/* Spaces also occur in labels and titles, so they must win by a wide margin. */
static size_t merit(const sample *self)
{
    size_t numbers = 0;
    for (size_t i = 0; i < self->count; i++)
        numbers += self->rows[i].numbers;
    return self->separator == ' ' ? numbers : 2 * numbers;
}

autotune_status sample_take(sample *self, source *in, char separator, autotune_error *error)
{
    TRY(take(self, in, (char)(separator ? separator : '\t'), error));
    for (const char *next = ";|, "; !separator && *next; next++) {
        sample other;
        autotune_status status = take(&other, in, *next, error);
        bool better = !status && merit(&other) > merit(self);
        sample_free(better ? self : &other);
        if (better)
            *self = other;
        TRY(status);
    }
    return AUTOTUNE_OK;
}

void sample_free(sample *self)
{
    text_free(&self->cells);
}

cell sample_cell(const sample *self, size_t row, size_t column)
{
    if (column >= self->rows[row].count)
        return (cell){.empty = true};
    return ((const cell *)self->cells.bytes)[self->rows[row].first + column];
}

bool sample_counts_rows(const sample *self, size_t first)
{
    enum { SUGGESTIVE = 3, CONVINCING = 8 };
    double start = sample_cell(self, first, 0).value;
    bool stands_out = false; /* it is whole, among values that are not */
    for (size_t row = first; row < self->count; row++) {
        cell lead = sample_cell(self, row, 0);
        if (!lead.digits || start > 1 || lead.value != start + (double)(row - first) ||
            self->rows[row].numbers < 2)
            return false;
        for (size_t column = 1; column < self->rows[row].count; column++)
            stands_out |= !sample_cell(self, row, column).digits;
    }
    return self->count - first >= (stands_out ? SUGGESTIVE : CONVINCING);
}

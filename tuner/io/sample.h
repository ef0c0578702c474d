/* The first rows of a text file, split and classified, from which its layout is worked out. */
#ifndef IO_SAMPLE_H
#define IO_SAMPLE_H

#include "io/delimited.h"
#include "io/source.h"

enum { SAMPLE_ROWS = 100 };

typedef struct cell {
    double value;
    bool empty, number;
    bool digits;       /* a number that is nothing but digits */
    bool dressed;      /* text that was meant as a number: "1 234", "5%" */
    bool comma;        /* a number with a decimal comma */
    bool grouped;      /* one whose comma might mark thousands instead: 1,234 */
    bool heads_labels; /* a heading such as "word" or "id" */
} cell;

typedef struct sample_row {
    source_place end;
    size_t first, count; /* of its cells */
    size_t numbers;
} sample_row;

typedef struct sample {
    char separator; /* ' ' stands for any run of spaces and tabs, and knows no quotes */
    size_t count;
    sample_row rows[SAMPLE_ROWS]; /* less blank ones and comments */
    text cells;
} sample;

/* Splits the rows at `separator`, or if that is 0 at whichever yields most numbers. `in` is left
 * where it was. Free `self` whatever the status. */
autotune_status sample_take(sample *self, source *in, char separator, autotune_error *error);
void sample_free(sample *self);

/* An empty cell past a row's last. */
cell sample_cell(const sample *self, size_t row, size_t column);

/* Whether, from row `first` on, the first column looks more like row numbers than like data. */
bool sample_counts_rows(const sample *self, size_t first);

/* Splits the record that starts with `first`, reading on while a quoted field holds a newline. */
autotune_status sample_split(delimited *record, source *in, line first, autotune_error *error);

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static inline bool is_comment(line row)
{
    return row.start[0] == '#' && row.start[1] == ' ';
}

#endif

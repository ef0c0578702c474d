/* The working-out of a layout: layout.c begins and ends it, and survey_words.c or survey_table.c
 * does the middle. */
#ifndef IO_SURVEY_H
#define IO_SURVEY_H

#include "core/error.h"
#include "io/layout.h"

typedef struct survey {
    vectors *file;
    const vector_options *options;
    sample seen;
    size_t first; /* the sample's first row of values */
    layout *result;
} survey;

static inline cell cell_at(const survey *self, size_t row, size_t column)
{
    return sample_cell(&self->seen, row, column);
}

static inline size_t line_of(const survey *self, size_t row)
{
    return self->seen.rows[row].end.line;
}

/* The commonest of the sizes of the rows of values; of equals, the first. */
size_t survey_usual(const survey *self, const size_t sizes[SAMPLE_ROWS], size_t *votes);

/* Refuses a first column that counts the rows. */
autotune_status survey_refuse_index(const survey *self, autotune_error *error);

/* Whether the first row is word2vec's: the counts of rows and of columns. */
bool survey_starts_with_counts(const survey *self);

autotune_status survey_words(survey *self, autotune_error *error);
autotune_status survey_table(survey *self, autotune_error *error);

#endif

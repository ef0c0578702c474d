/* Scans Python and JSON literals: arrays' headers, JSON Lines and word2vec's counts. A
 * fault sticks, so a caller reads freely and checks `failed` once. */
#ifndef IO_LITERAL_H
#define IO_LITERAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { LITERAL_STRING_SIZE = 256, LITERAL_MOST_COUNTS = 32 };

typedef struct literal {
    const char *at, *end;
    bool failed;
} literal;

/* Passes `word` if it comes next. */
bool literal_accept(literal *self, const char *word);
void literal_expect(literal *self, const char *word);

/* Whether all was read without a fault. */
bool literal_ended(literal *self);

/* As it is written, less its quotes, and cut to fit. */
void literal_string(literal *self, char string[LITERAL_STRING_SIZE]);

/* A whole number below 2^56. */
int64_t literal_count(literal *self);

/* A tuple or a list of those. Returns its length. */
size_t literal_counts(literal *self, int64_t counts[LITERAL_MOST_COUNTS]);

/* After a dictionary's "{": reads up to the next value, or passes the "}" and returns false. */
bool literal_next_key(literal *self, char key[LITERAL_STRING_SIZE]);

/* Passes a value of any kind. */
void literal_skip(literal *self);

#endif

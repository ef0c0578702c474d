/* Finds what a mistyped word was meant to be. */
#ifndef CORE_SPELLING_H
#define CORE_SPELLING_H

#include <stddef.h>

/* Insertions, deletions, substitutions and swaps of neighbours, ignoring case. */
size_t spelling_edits(const char *x, const char *y);

/* The choice that the fewest edits turn `word` into, ignoring case; NULL if there is no choice. */
const char *spelling_nearest(const char *word, const char *const *choices, size_t count);

#endif

/* Writes markup, and spells figures for it. */
#ifndef REPORT_HTML_H
#define REPORT_HTML_H

#include "core/text.h"

/* Like `text_format`, but every string argument is escaped, for an element or a quoted attribute.
 * So markup comes from formats alone. It knows %s, %.*s, %d, %zu, %% and those of a double. */
void html_add(text *page, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* A figure in words, for use within one expression: `spell_time(t).text`. NaN gives a dash. */
typedef struct phrase {
    char text[40];
} phrase;

phrase spell_number(double value); /* to three digits */
phrase spell_count(double count);  /* in full, with commas */
phrase spell_time(double microseconds);
phrase spell_ratio(double ratio);
phrase spell_share(double share);

/* The ending of a noun of which there are `count`. */
const char *spell_plural(size_t count);

#endif

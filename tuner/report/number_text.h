/* Formats the numbers that the page shows. */
#ifndef REPORT_NUMBER_TEXT_H
#define REPORT_NUMBER_TEXT_H

#include <stddef.h>

/* A formatted number, for use within one expression: `format_time(t).text`. NaN gives a dash. */
typedef struct number_text {
    char text[40];
} number_text;

number_text format_number(double value); /* to three digits */
number_text format_count(double count);  /* in full, with commas */
number_text format_time(double microseconds);
number_text format_ratio(double ratio);
number_text format_share(double share);

/* The ending of a noun of which there are `count`. */
const char *plural_ending(size_t count);

#endif

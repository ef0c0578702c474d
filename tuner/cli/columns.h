/* Programs get every column of a result. People get a chosen few, rounded and with units. */
#ifndef CLI_COLUMNS_H
#define CLI_COLUMNS_H

#include "cli/sheet.h"

enum { PAGE_WIDTH = 120 };

/* Ways to spell a number. The results are for `free`. */
char *as_time(double microseconds);
char *as_figure(double value); /* about three digits */
char *as_percent(double share);
char *as_ratio(double ratio);
char *as_error(double error);
char *as_bytes(double bytes);

typedef struct column {
    const char *field; /* NULL ends a list */
    const char *title;
    char *(*spell)(double value); /* NULL leaves the cell as it is */
} column;

/* The chosen columns of `rows`, less those that are empty in every row. */
sheet columns_choose(const sheet *rows, const column *chosen);

/* Prints `rows` as --format asked. With `chosen` NULL, people too get every column. */
void columns_print(const sheet *rows, table_format how, const column *chosen);

/* The same for one of the library's tables. */
void columns_print_table(const autotune_table *table, table_format how, const column *chosen);

#endif

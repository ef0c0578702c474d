/* A table that the command can add to and print. It owns copies of its text. */
#ifndef CLI_SHEET_H
#define CLI_SHEET_H

#include <stdio.h>

#include "cli/command.h"

/* Start from {0}, add the headings, then add cells row by row. A number that has `text` as well
 * is shown to people as that text. */
typedef struct sheet {
    size_t columns;
    char **headings;
    size_t count, capacity;
    autotune_cell *cells;
} sheet;

void sheet_add_heading(sheet *self, const char *heading);
void sheet_add(sheet *self, autotune_cell cell);
void sheet_add_text(sheet *self, const char *text); /* NULL adds a null */

/* A copy of one of the library's tables. */
sheet sheet_from(const autotune_table *table);
void sheet_free(sheet *self);

size_t sheet_rows(const sheet *self);
autotune_cell sheet_cell(const sheet *self, size_t row, size_t column);
/* A null cell where there is no such column. */
autotune_cell sheet_field(const sheet *self, size_t row, const char *heading);

void sheet_print_csv(const sheet *self);
void sheet_print_json(const sheet *self);
void sheet_print_json_row(const sheet *self, size_t row); /* one object, and no newline */

/* One field of text, which stays text for a spreadsheet or a parser. */
void write_csv_text(FILE *stream, const char *text);
void print_json_text(const char *text);

/* Aligned, for people. Unless `width` is 0, the last column wraps to keep within it. */
void sheet_print_table(const sheet *self, size_t width);

/* Prints `label`, then `text` wrapped at its commas and spaces to keep within `width`. */
void print_labelled(const char *label, const char *text, size_t width);

#endif

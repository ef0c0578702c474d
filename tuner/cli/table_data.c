/* Prints rows for programs to read, as CSV, TSV or JSON. Every number reads back exactly, and JSON
 * is valid whatever bytes the text holds. */
#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/support.h"
#include "cli/table.h"
#include "format/number.h"

static void print_number(autotune_cell cell)
{
    assert(cell.kind == AUTOTUNE_INTEGER || cell.kind == AUTOTUNE_REAL);
    char digits[NUMBER_SIZE];
    if (cell.text)
        fputs_unlocked(cell.text, stdout);
    else if (cell.kind == AUTOTUNE_INTEGER)
        printf("%" PRId64, cell.integer);
    else
        fwrite(digits, 1, number_shortest(digits, cell.real, false), stdout);
}

/* Whether a spreadsheet would run this as a formula. A problem string ("--op dot --fp16") is left
 * as it is, since programs match on it, unless it has characters that a function call needs. */
static bool is_formula(const char *text)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyz0123456789 ._-=,@";
    if (strncmp(text, "--op ", 5) == 0 && text[strspn(text, plain)] == '\0')
        return false;
    char first = text[strspn(text, " \t\r\n")];
    return first && strchr("=+-@", first);
}

static void write_csv_text(FILE *stream, const char *text)
{
    const char *quote = !*text || strpbrk(text, ",;\"\t\r\n") ? "\"" : "";
    fprintf(stream, "%s%s", quote, is_formula(text) ? "'" : "");
    for (const char *c = text; *c; c++) {
        if (*c == '"')
            fputc('"', stream);
        fputc(*c, stream);
    }
    fputs(quote, stream);
}

static void write_tsv_text(FILE *stream, const char *text)
{
    static const char breaks[] = "\t\n\r";
    for (; *text; text++) {
        const char *found = strchr(breaks, *text);
        if (found)
            fprintf(stream, "\\%c", "tnr"[found - breaks]);
        else
            putc_unlocked(*text, stream);
    }
}

void write_delimited_text(FILE *stream, bool csv, const char *text)
{
    (csv ? write_csv_text : write_tsv_text)(stream, text);
}

static void print_field(bool csv, autotune_cell cell, bool last)
{
    if (cell.kind == AUTOTUNE_TEXT)
        write_delimited_text(stdout, csv, cell.text);
    else if (cell.kind != AUTOTUNE_NULL)
        print_number(cell);
    putchar_unlocked(last ? '\n' : csv ? ',' : '\t');
}

void print_delimited_headings(bool csv, const char *const *headings, size_t count)
{
    for (size_t i = 0; i < count; i++)
        print_field(csv, (autotune_cell){AUTOTUNE_TEXT, .text = headings[i]}, i + 1 == count);
}

void print_delimited_row(bool csv, const autotune_cell *cells, size_t count)
{
    for (size_t i = 0; i < count; i++)
        print_field(csv, cells[i], i + 1 == count);
}

static void print_json_text(const char *text)
{
    putchar('"');
    while (*text) {
        size_t length = character_length(text);
        if (length == 0)
            fputs("\\ufffd", stdout);
        else if (*text == '"' || *text == '\\')
            printf("\\%c", *text);
        else if (*text == '\n')
            fputs("\\n", stdout);
        else if ((unsigned char)*text < ' ')
            printf("\\u%04x", (unsigned)*text);
        else
            fwrite(text, 1, length, stdout);
        text += length ? length : 1;
    }
    putchar('"');
}

void print_json_row(const char *const *headings, const autotune_cell *cells, size_t count)
{
    putchar(headings ? '{' : '[');
    for (size_t i = 0; i < count; i++) {
        fputs(i ? ", " : "", stdout);
        if (headings) {
            print_json_text(headings[i]);
            fputs(": ", stdout);
        }
        if (cells[i].kind == AUTOTUNE_TEXT)
            print_json_text(cells[i].text);
        else if (cells[i].kind == AUTOTUNE_NULL || !isfinite(cells[i].real))
            fputs("null", stdout);
        else
            print_number(cells[i]);
    }
    putchar(headings ? '}' : ']');
}

/* The cells of one row, in an array for `free`. */
static autotune_cell *row_cells(const autotune_table *self, size_t row)
{
    autotune_cell *cells = resize(NULL, autotune_table_columns(self), sizeof *cells);
    for (size_t column = 0; column < autotune_table_columns(self); column++)
        cells[column] = autotune_table_cell(self, row, column);
    return cells;
}

void table_print_csv(const autotune_table *self)
{
    const char **headings = table_headings(self, 0);
    print_delimited_headings(true, headings, autotune_table_columns(self));
    free((void *)headings);
    for (size_t row = 0; row < autotune_table_rows(self); row++) {
        autotune_cell *cells = row_cells(self, row);
        print_delimited_row(true, cells, autotune_table_columns(self));
        free(cells);
    }
}

void table_print_json_row(const autotune_table *self, size_t row)
{
    const char **headings = table_headings(self, 0);
    autotune_cell *cells = row_cells(self, row);
    print_json_row(headings, cells, autotune_table_columns(self));
    free(cells);
    free((void *)headings);
}

void table_print_json(const autotune_table *self)
{
    putchar('[');
    for (size_t row = 0; row < autotune_table_rows(self); row++) {
        fputs("\n  ", stdout);
        table_print_json_row(self, row);
        putchar(row + 1 < autotune_table_rows(self) ? ',' : '\n');
    }
    puts("]");
}

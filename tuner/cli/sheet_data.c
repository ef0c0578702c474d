/* Prints a sheet for programs, as CSV or JSON. Numbers read back exactly. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/sheet.h"
#include "cli/support.h"

static void print_number(autotune_cell cell)
{
    if (cell.kind == AUTOTUNE_INTEGER) {
        printf("%" PRId64, cell.integer);
        return;
    }
    char digits[32];
    for (int precision = 15; precision <= 17; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, cell.real);
        if (strtod(digits, NULL) == cell.real)
            break;
    }
    fputs(digits, stdout);
}

/* Whether a spreadsheet would evaluate this. A problem ("--op dot --fp16") is let through, as
 * programs match on it, and nothing can be called with so few signs. */
static bool is_formula(const char *text)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyz0123456789 ._-";
    if (strncmp(text, "--op ", 5) == 0 && text[strspn(text, plain)] == '\0')
        return false;
    char first = text[strspn(text, " \t\r\n")];
    return first && strchr("=+-@", first);
}

void write_csv_text(FILE *stream, const char *text)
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

void sheet_print_csv(const sheet *self)
{
    for (size_t column = 0; column < self->columns; column++) {
        write_csv_text(stdout, self->headings[column]);
        putchar(column + 1 < self->columns ? ',' : '\n');
    }
    for (size_t row = 0; row < sheet_rows(self); row++)
        for (size_t column = 0; column < self->columns; column++) {
            autotune_cell cell = sheet_cell(self, row, column);
            if (cell.kind == AUTOTUNE_TEXT)
                write_csv_text(stdout, cell.text);
            else if (cell.kind != AUTOTUNE_NULL)
                print_number(cell);
            putchar(column + 1 < self->columns ? ',' : '\n');
        }
}

void print_json_text(const char *text)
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

static void print_json_cell(autotune_cell cell)
{
    if (cell.kind == AUTOTUNE_TEXT)
        print_json_text(cell.text);
    else if (cell.kind == AUTOTUNE_NULL || !isfinite(cell.real))
        fputs("null", stdout);
    else
        print_number(cell);
}

void sheet_print_json_row(const sheet *self, size_t row)
{
    putchar('{');
    for (size_t column = 0; column < self->columns; column++) {
        fputs(column ? ", " : "", stdout);
        print_json_text(self->headings[column]);
        fputs(": ", stdout);
        print_json_cell(sheet_cell(self, row, column));
    }
    putchar('}');
}

void sheet_print_json(const sheet *self)
{
    putchar('[');
    for (size_t row = 0; row < sheet_rows(self); row++) {
        fputs("\n  ", stdout);
        sheet_print_json_row(self, row);
        putchar(row + 1 < sheet_rows(self) ? ',' : '\n');
    }
    puts("]");
}

/* There may be more rows than fit in memory, so none is kept and nothing is aligned. */
#include "cli/listing.h"

#include <math.h>
#include <string.h>

#include "cli/console.h"
#include "cli/output.h"

void write_tsv_text(FILE *stream, const char *text)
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

static void print_delimited(bool csv, autotune_cell cell, bool last)
{
    if (cell.kind == AUTOTUNE_TEXT)
        (csv ? write_csv_text : write_tsv_text)(stdout, cell.text);
    else
        fputs_unlocked(cell.text, stdout);
    putchar_unlocked(last ? '\n' : csv ? ',' : '\t');
}

static void print_json(const char *const *headings, const autotune_cell *cells, size_t count)
{
    putchar(headings ? '{' : '[');
    for (size_t i = 0; i < count; i++) {
        fputs(i ? ", " : "", stdout);
        if (headings)
            printf("\"%s\": ", headings[i]);
        if (cells[i].kind == AUTOTUNE_TEXT)
            print_json_text(cells[i].text);
        else
            fputs(isfinite(cells[i].real) ? cells[i].text : "null", stdout);
    }
    putchar(headings ? '}' : ']');
}

autotune_status listing_print(void *context, const char *const *headings,
                              const autotune_cell *cells, size_t count, autotune_error *error)
{
    listing *self = context;
    bool csv = self->format == FORMAT_CSV;
    console_clear();
    if (self->format == FORMAT_JSON) {
        fputs(self->started ? ",\n  " : "[\n  ", stdout);
        print_json(headings, cells, count);
    } else {
        for (size_t i = 0; headings && !self->started && i < count; i++)
            print_delimited(csv, (autotune_cell){AUTOTUNE_TEXT, .text = headings[i]},
                            i + 1 == count);
        for (size_t i = 0; i < count; i++)
            print_delimited(csv, cells[i], i + 1 == count);
    }
    self->started = true;
    return ferror(stdout) ? output_flush(error) : AUTOTUNE_OK;
}

void listing_end(const listing *self)
{
    if (self->format == FORMAT_JSON && self->started)
        puts("\n]");
}

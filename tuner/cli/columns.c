/* Chooses and spells columns for people. */
#include "cli/columns.h"

#include <math.h>
#include <stdlib.h>

#include "cli/support.h"

static int decimals(double value)
{
    return (fabs(value) < 99.95) + (fabs(value) < 9.995);
}

char *as_time(double microseconds)
{
    static const char *const units[] = {"us", "ms", "s"};
    double value = microseconds;
    size_t unit = 0;
    for (; unit < 2 && value >= 999.5; unit++)
        value /= 1000;
    return formatted("%.*f %s", decimals(value), value, units[unit]);
}

char *as_figure(double value)
{
    return fabs(value) < 0.1 ? formatted("%.2g", value) : formatted("%.*f", decimals(value), value);
}

char *as_percent(double share)
{
    return formatted("%.0f%%", 100 * share);
}

char *as_ratio(double ratio)
{
    return ratio < 0.1 ? formatted("%.2gx", ratio) : formatted("%.*fx", decimals(ratio), ratio);
}

char *as_error(double error)
{
    return error == 0 ? formatted("0") : formatted("%.1e", error);
}

char *as_bytes(double bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB"};
    size_t unit = 0;
    for (; unit < 3 && bytes >= 1024; unit++)
        bytes /= 1024;
    return formatted("%.*f %s", unit > 0 && bytes < 99.95, bytes, units[unit]);
}

static bool is_empty(const sheet *rows, const char *field)
{
    for (size_t row = 0; row < sheet_rows(rows); row++) {
        autotune_cell cell = sheet_field(rows, row, field);
        if (cell.kind != AUTOTUNE_NULL && !same_text(cell.text, ""))
            return false;
    }
    return true;
}

static void add_spelt(sheet *self, autotune_cell cell, const column *how)
{
    char *spelt = NULL;
    if (how->spell && (cell.kind == AUTOTUNE_INTEGER || cell.kind == AUTOTUNE_REAL))
        cell.text = spelt = how->spell(cell.real);
    sheet_add(self, cell);
    free(spelt);
}

sheet columns_choose(const sheet *rows, const column *chosen)
{
    sheet result = {0};
    column *kept = NULL;
    size_t count = 0;
    for (; chosen->field; chosen++)
        if (!is_empty(rows, chosen->field)) {
            kept = resize(kept, count + 1, sizeof *kept);
            kept[count++] = *chosen;
            sheet_add_heading(&result, chosen->title);
        }
    for (size_t row = 0; row < sheet_rows(rows); row++)
        for (size_t i = 0; i < count; i++)
            add_spelt(&result, sheet_field(rows, row, kept[i].field), &kept[i]);
    free(kept);
    return result;
}

void columns_print(const sheet *rows, table_format how, const column *chosen)
{
    if (how == FORMAT_CSV) {
        sheet_print_csv(rows);
    } else if (how == FORMAT_JSON) {
        sheet_print_json(rows);
    } else if (!chosen) {
        sheet_print_table(rows, 0);
    } else {
        sheet view = columns_choose(rows, chosen);
        sheet_print_table(&view, 0);
        sheet_free(&view);
    }
}

void columns_print_table(const autotune_table *table, table_format how, const column *chosen)
{
    sheet rows = sheet_from(table);
    columns_print(&rows, how, chosen);
    sheet_free(&rows);
}

/* Builds and reads sheets. */
#include "cli/sheet.h"

#include <stdlib.h>

#include "cli/support.h"

void sheet_add_heading(sheet *self, const char *heading)
{
    self->headings = (char **)resize((void *)self->headings, self->columns + 1, sizeof(char *));
    self->headings[self->columns++] = formatted("%s", heading);
}

void sheet_add(sheet *self, autotune_cell cell)
{
    if (self->count == self->capacity) {
        self->capacity = 2 * self->capacity + 64;
        self->cells = resize(self->cells, self->capacity, sizeof cell);
    }
    if (cell.text)
        cell.text = formatted("%s", cell.text);
    self->cells[self->count++] = cell;
}

void sheet_add_text(sheet *self, const char *text)
{
    sheet_add(self, (autotune_cell){.kind = text ? AUTOTUNE_TEXT : AUTOTUNE_NULL, .text = text});
}

sheet sheet_from(const autotune_table *table)
{
    sheet self = {0};
    for (size_t column = 0; column < autotune_table_columns(table); column++)
        sheet_add_heading(&self, autotune_table_heading(table, column));
    for (size_t row = 0; row < autotune_table_rows(table); row++)
        for (size_t column = 0; column < self.columns; column++)
            sheet_add(&self, autotune_table_cell(table, row, column));
    return self;
}

void sheet_free(sheet *self)
{
    for (size_t i = 0; i < self->columns; i++)
        free(self->headings[i]);
    for (size_t i = 0; i < self->count; i++)
        free((char *)self->cells[i].text);
    free((void *)self->headings);
    free(self->cells);
    *self = (sheet){0};
}

size_t sheet_rows(const sheet *self)
{
    return self->columns ? self->count / self->columns : 0;
}

autotune_cell sheet_cell(const sheet *self, size_t row, size_t column)
{
    size_t index = row * self->columns + column;
    return column < self->columns && index < self->count ? self->cells[index] : (autotune_cell){0};
}

autotune_cell sheet_field(const sheet *self, size_t row, const char *heading)
{
    size_t column = 0;
    while (column < self->columns && !same_text(self->headings[column], heading))
        column++;
    return sheet_cell(self, row, column);
}

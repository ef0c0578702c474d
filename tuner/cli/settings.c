/* A growing request. It borrows its names and values. */
#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "cli/support.h"

settings settings_new(void)
{
    settings self = {.items = resize(NULL, 1, sizeof *self.items)};
    self.items[0] = (autotune_setting){0};
    return self;
}

settings settings_copy(const settings *original)
{
    settings self = settings_new();
    for (size_t i = 0; i < original->count; i++)
        settings_add(&self, original->items[i].name, original->items[i].value);
    return self;
}

void settings_add(settings *self, const char *name, const char *value)
{
    self->items = resize(self->items, self->count + 2, sizeof *self->items);
    self->items[self->count++] = (autotune_setting){name, value};
    self->items[self->count] = (autotune_setting){0};
}

const char *settings_get(const settings *self, const char *name)
{
    for (size_t i = self->count; i-- > 0;)
        if (strcmp(self->items[i].name, name) == 0)
            return self->items[i].value;
    return NULL;
}

void settings_free(settings *self)
{
    free(self->items);
    *self = (settings){0};
}

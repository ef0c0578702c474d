#include "search/ledger.h"

#include <math.h>
#include <stdlib.h>

bool ledger_open(ledger *self, const space *family)
{
    *self = (ledger){.space = family, .best = INFINITY};
    self->entries = calloc(family->count + 1, sizeof *self->entries);
    self->order = calloc(family->count + 1, sizeof *self->order);
    if (!self->entries || !self->order)
        return false;
    for (size_t i = 0; i < family->count; i++) {
        self->entries[i] = (ledger_entry){.time = INFINITY, .place = i};
        self->order[i] = i;
    }
    return true;
}

void ledger_close(ledger *self)
{
    free(self->entries);
    free(self->order);
}

bool ledger_is_taken(const ledger *self, size_t index)
{
    return self->entries[index].state >= LEDGER_PENDING;
}

size_t ledger_left(const ledger *self)
{
    return self->space->count - self->taken;
}

size_t ledger_draw(const ledger *self, dice *chance)
{
    return self->order[self->taken + dice_roll(chance, ledger_left(self))];
}

/* Swaps a configuration with the first one that is not taken. */
static void take(ledger *self, size_t index)
{
    size_t place = self->entries[index].place;
    size_t displaced = self->order[self->taken];
    self->order[place] = displaced;
    self->entries[displaced].place = place;
    self->order[self->taken] = index;
    self->entries[index].place = self->taken++;
}

void ledger_propose(ledger *self, size_t index)
{
    take(self, index);
    self->entries[index].state = LEDGER_PENDING;
    self->proposed++;
}

void ledger_report(ledger *self, size_t index, double time)
{
    ledger_entry *entry = &self->entries[index];
    if (!ledger_is_taken(self, index))
        take(self, index);
    if (entry->state != LEDGER_REPORTED) {
        entry->state = LEDGER_REPORTED;
        self->reported++;
        self->failed++;
    }
    if (!(time > 0 && time < entry->time))
        return;
    if (isinf(entry->time))
        self->failed--;
    entry->time = time;
    self->best = fmin(self->best, time);
}

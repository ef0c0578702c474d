/* What a search knows of one family: which configurations are taken, and how long they took. */
#ifndef SEARCH_LEDGER_H
#define SEARCH_LEDGER_H

#include "core/space.h"
#include "search/dice.h"

typedef enum ledger_state {
    LEDGER_UNTRIED,
    LEDGER_SUGGESTED, /* untried, and queued to be proposed */
    LEDGER_PENDING,   /* proposed, and not yet reported */
    LEDGER_REPORTED
} ledger_state;

typedef struct ledger_entry {
    double time;  /* once reported; INFINITY for a failure */
    size_t place; /* in `order` */
    ledger_state state;
} ledger_entry;

typedef struct ledger {
    const space *space;
    ledger_entry *entries; /* by configuration */
    size_t *order;         /* every configuration: the taken ones first, oldest first */
    size_t taken;          /* pending or reported */
    size_t proposed;       /* by this search, as against reported from an earlier one */
    size_t reported;
    size_t failed;
    double best; /* INFINITY until something works */
} ledger;

/* False if memory ran out. Close it either way. */
bool ledger_open(ledger *self, const space *family);
void ledger_close(ledger *self);

bool ledger_is_taken(const ledger *self, size_t index);
size_t ledger_left(const ledger *self);

/* A configuration that is not taken. One must be left. */
size_t ledger_draw(const ledger *self, dice *chance);

void ledger_propose(ledger *self, size_t index);

/* Of several reports of one configuration, the fastest stands. */
void ledger_report(ledger *self, size_t index, double time);

#endif

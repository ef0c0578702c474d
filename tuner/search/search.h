/* Decides which variant to try next. A search does no I/O: its proposals depend on its seed and on
 * what it has been told, and on nothing else.
 *
 * Open it, report what is already known, suggest starting points, then alternate `search_next` and
 * `search_report`. Many proposals may be outstanding at once, and be reported in any order.
 */
#ifndef SEARCH_SEARCH_H
#define SEARCH_SEARCH_H

#include "autotune.h"
#include "core/space.h"

typedef struct search search;

typedef struct search_point {
    size_t family; /* index into the space list */
    size_t index;  /* of the configuration in that space */
} search_point;

/* The strategies' names, the default first, ended by NULL. */
extern const char *const search_strategies[];

/* `strategy` is "model" (also NULL), "random" or "exhaustive". `spaces` must outlive the search. */
autotune_status search_open(const space_list *spaces, const char *strategy, uint64_t seed,
                            search **self, autotune_error *error);
void search_close(search *self); /* accepts NULL */

/* Has `point` proposed ahead of the strategy's own choices, unless it is known already. */
void search_suggest(search *self, search_point point);

/* A point that was neither proposed nor reported before; false when none is left. */
bool search_next(search *self, search_point *point);

/* `time` is INFINITY for a variant that failed. The point need not have been proposed. */
void search_report(search *self, search_point point, double time);

#endif

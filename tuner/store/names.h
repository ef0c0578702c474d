/* Outcomes and phases as the database spells them. `outcome_name` is in store.h. */
#ifndef STORE_NAMES_H
#define STORE_NAMES_H

#include "store/store.h"

const char *phase_name(phase when);

/* The schema admits no other names than ours. */
outcome outcome_named(const char *name);
phase phase_named(const char *name);

#endif

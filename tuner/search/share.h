/* Shares a search's tries among families by promise. */
#ifndef SEARCH_SHARE_H
#define SEARCH_SHARE_H

#include "search/ledger.h"

/* The family that is furthest behind its share. One of them must have a configuration left. */
size_t share_choose(const ledger *families, size_t count);

#endif

/* Narrows a family to what a Gaussian process has room for, so that the cost of a proposal is
 * bounded whatever the size of the space and however many results are stored. */
#ifndef SEARCH_FOCUS_H
#define SEARCH_FOCUS_H

#include "search/gaussian.h"
#include "search/ledger.h"

/* Resets `process` to a pool of untried configurations, those near the fastest and a sample of the
 * rest, and to a basis of taken ones that leaves room for more. `scratch` has an element for each
 * configuration. */
void focus_process(gaussian *process, const ledger *family, dice *chance, size_t *scratch);

#endif

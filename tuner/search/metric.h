/* How far apart two configurations of a family are, and how alike that makes their times. */
#ifndef SEARCH_METRIC_H
#define SEARCH_METRIC_H

#include "core/space.h"

/* Measures from one configuration: what each value of each parameter adds to the distance. */
typedef struct metric {
    const space *space;
    float terms[SPACE_MAX_PARAMETERS][SPACE_MAX_LEVELS];
} metric;

void metric_centre(metric *self, const space *family, size_t centre);

/* The squared distance from the centre. */
float metric_distance(const metric *self, size_t index);

/* The prior correlation with the centre: 1 there, and falling towards 0. */
float metric_correlation(const metric *self, size_t index);

#endif

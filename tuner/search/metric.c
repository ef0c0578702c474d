#include "search/metric.h"

#include <math.h>

/* Neighbouring values are alike, but any change may cross a cliff, such as a bank conflict. */
static const float ACROSS_THE_RANGE = 0.2F;
static const float ANY_CHANGE = 0.05F;

static const uint8_t *row_of(const space *family, size_t index)
{
    return family->points + index * (size_t)family->parameter_count;
}

void metric_centre(metric *self, const space *family, size_t centre)
{
    self->space = family;
    for (int p = 0; p < family->parameter_count; p++) {
        int levels = family->parameters[p].levels;
        int own = row_of(family, centre)[p];
        for (int level = 0; level < levels; level++) {
            float way = level == own ? 0 : (float)(level - own) / (float)(levels - 1);
            self->terms[p][level] = level == own ? 0 : ACROSS_THE_RANGE * way * way + ANY_CHANGE;
        }
    }
}

float metric_distance(const metric *self, size_t index)
{
    float sum = 0;
    for (int p = 0; p < self->space->parameter_count; p++)
        sum += self->terms[p][row_of(self->space, index)[p]];
    return sum;
}

/* Matern 3/2. */
float metric_correlation(const metric *self, size_t index)
{
    float scaled = sqrtf(3 * metric_distance(self, index));
    return (1 + scaled) * expf(-scaled);
}

#include "search/model.h"

#include <math.h>
#include <stdlib.h>

#include "search/focus.h"

enum {
    RANDOM_TRIES = 16, /* before the model is asked */
    FEWEST_RESULTS = 4,
    SHORTEST_FOCUS = 16 /* tries before the pool is chosen afresh */
};

struct model {
    const ledger *family;
    size_t *scratch;
    size_t followed;   /* how many of the taken configurations the process has been offered */
    size_t refocus_at; /* a count of taken configurations */
    gaussian process;
};

model *model_open(const ledger *family)
{
    model *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->family = family;
    self->scratch = calloc(family->space->count + 1, sizeof *self->scratch);
    if (!self->scratch) {
        free(self);
        return NULL;
    }
    return self;
}

void model_close(model *self)
{
    if (self)
        free(self->scratch);
    free(self);
}

/* Brings the basis up to date with the ledger. */
static void follow(model *self, dice *chance)
{
    const ledger *family = self->family;
    if (family->taken >= self->refocus_at) {
        focus_process(&self->process, family, chance, self->scratch);
        self->followed = family->taken;
        self->refocus_at = family->taken + SHORTEST_FOCUS + self->process.basis_count / 8;
    }
    while (self->followed < family->taken)
        gaussian_add(&self->process, family->order[self->followed++]);
}

/* The standardised rank of each time in the basis, higher for faster, with failures tied last and
 * NAN where it is pending. Ranks keep a few very slow kernels from flattening all the others. */
static void score_basis(const model *self, float *scores)
{
    size_t count = self->process.basis_count;
    double times[GAUSSIAN_MAX_BASIS];
    for (size_t i = 0; i < count; i++) {
        const ledger_entry *entry = &self->family->entries[self->process.basis[i]];
        times[i] = entry->state == LEDGER_REPORTED ? entry->time : NAN;
    }
    float squares = 0;
    float known = 0;
    for (size_t i = 0; i < count; i++) {
        int lead = 0;
        for (size_t j = 0; j < count; j++)
            lead += (times[i] < times[j]) - (times[i] > times[j]);
        scores[i] = isnan(times[i]) ? NAN : (float)lead;
        squares += (float)(lead * lead);
        known += isnan(times[i]) ? 0 : 1;
    }
    for (size_t i = 0; i < count && squares > 0; i++)
        scores[i] /= sqrtf(squares / known);
}

static double expected_improvement(double lead, double variance)
{
    double deviation = sqrt(fmax(variance, 1e-6));
    double z = lead / deviation;
    return lead * 0.5 * erfc(-z * M_SQRT1_2) + deviation * exp(-0.5 * z * z) / sqrt(2 * M_PI);
}

static size_t most_promising(const model *self, float record)
{
    const gaussian *process = &self->process;
    size_t chosen = 0;
    double highest = -INFINITY;
    for (size_t i = 0; i < process->pool_count; i++) {
        if (ledger_is_taken(self->family, process->pool[i]))
            continue;
        double gain = expected_improvement(process->mean[i] - record, process->variance[i]);
        if (gain > highest) {
            highest = gain;
            chosen = process->pool[i];
        }
    }
    return chosen;
}

size_t model_choose(model *self, dice *chance)
{
    const ledger *family = self->family;
    if (family->taken < RANDOM_TRIES || family->reported < FEWEST_RESULTS || isinf(family->best))
        return ledger_draw(family, chance);

    follow(self, chance);
    float scores[GAUSSIAN_MAX_BASIS];
    score_basis(self, scores);
    gaussian_predict(&self->process, scores);
    float record = 0;
    for (size_t i = 0; i < self->process.basis_count; i++)
        record = fmaxf(record, scores[i]);
    return most_promising(self, record);
}

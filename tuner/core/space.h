/* A family's valid configurations, each a row of indices into its parameters' values. */
#ifndef CORE_SPACE_H
#define CORE_SPACE_H

#include <stdbool.h>
#include <stddef.h>

#include "core/problem.h"

enum { SPACE_MAX_PARAMETERS = 32, SPACE_MAX_LEVELS = 255 };

typedef struct space_parameter {
    char name[NAME_SIZE];
    int levels;
    char (*values)[NAME_SIZE]; /* in declared order, so that neighbours are alike */
} space_parameter;

typedef struct space {
    char family[NAME_SIZE];
    int parameter_count;
    space_parameter parameters[SPACE_MAX_PARAMETERS];
    size_t count;
    uint8_t *points; /* count rows of parameter_count indices */
} space;

typedef struct space_list {
    size_t count;
    space *spaces; /* the most promising family first */
} space_list;

static inline uint8_t *space_point(const space *self, size_t index)
{
    return self->points + index * (size_t)self->parameter_count;
}

variant space_variant(const space *self, size_t index);

/* Finds the configuration that `space_variant` would spell as `config`. */
bool space_find(const space *self, const char *config, size_t *index);

void space_list_free(space_list *self);

#endif

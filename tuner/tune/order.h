/* What the caller asks the tuner to do: the problem, the device and the limits of the search. Every
 * stage of tuning reads the order, and none changes it. */
#ifndef TUNE_ORDER_H
#define TUNE_ORDER_H

#include <string.h>

#include "generate/generate.h"

enum { TUNE_MAX_FILES = 2 };

/* The user's own vectors are the data "own-" and a hash of them. */
#define OWN_DATA "own-"

static inline bool data_is_own(const char *data)
{
    return data && strncmp(data, OWN_DATA, strlen(OWN_DATA)) == 0;
}

typedef struct tune_order {
    problem task;
    device on;
    int device_index; /* -1 on a machine with no NVIDIA device */
    narrowing only;
    const char *data;
    char files[TUNE_MAX_FILES][NAME_SIZE]; /* if named, they hold the first inputs that are timed */
    trial_value scalars[MAX_EXTRA_ARGUMENTS]; /* if named, an epilogue's in the timed calls */
    const char *strategy;
    uint64_t seed;
    double start;      /* in `clock_seconds` */
    double budget;     /* seconds from `start`, for everything */
    uint64_t variants; /* the most to try */
    bool fresh;        /* measure again what is stored */
    bool calibrates;   /* only time the candidates of an untuned choice */
    bool resume;       /* leave a problem alone if it has a current local winner */

    const trial *own_trial; /* NULL, or the only call to check and time, with the caller's data */
    autotune_table *tried;  /* NULL, or a table for `findings_list` to fill */

    struct relay *handed; /* NULL unless the problem is one size of a range */
} tune_order;

#endif

/* Picks the kernel to use for a problem, from what is stored and without measuring anything. */
#ifndef TUNE_CHOICE_H
#define TUNE_CHOICE_H

#include "tune/workbench.h"

/* In order of preference. */
typedef enum choice_kind {
    CHOICE_WINNER,    /* of this device and problem, as it was stored */
    CHOICE_MEASURED,  /* the fastest that --family and --config leave */
    CHOICE_NEIGHBOUR, /* the configuration that won at the nearest shape */
    CHOICE_DEFAULT
} choice_kind;

typedef struct choice {
    choice_kind kind;
    char reason[2 * LINE_SIZE]; /* "the winner for this device and problem" */
    winner kernel; /* `which` and `code` always; the rest is NaN or empty unless it was measured */
} choice;

/* `exact` refuses a kernel that was not measured on this device and problem. */
autotune_status choice_make(const workbench *bench, const device *on, const problem *task,
                            narrowing only, bool exact, choice *result, autotune_error *error);

/* Tells the observer which kernel was taken, and why. */
void choice_announce(const workbench *bench, const choice *self);

void choice_free(choice *self);

#endif

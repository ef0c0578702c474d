/* What a request works with: the scripts, the results, and whoever is listening. */
#ifndef TUNE_WORKBENCH_H
#define TUNE_WORKBENCH_H

#include <signal.h>

#include "autotune.h"
#include "generate/generate.h"
#include "store/store.h"

typedef struct workbench {
    generator *scripts;
    store *results;
    autotune_observer observer;
    volatile sig_atomic_t interrupted; /* set from a signal handler */
} workbench;

/* Tells the observer one line. */
void workbench_notice(const workbench *self, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif

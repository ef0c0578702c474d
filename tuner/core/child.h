/* Child processes: `autotune worker ROLE`, with a socket to the tuner as standard input.
 *
 * A child is started by exec, since CUDA does not survive a fork, and in a process group of its
 * own, so that Ctrl-C reaches the tuner alone. The program is $AUTOTUNE_WORKER, else the running
 * one, else the `autotune` beside the library or program that holds this code, else that on PATH.
 */
#ifndef CORE_CHILD_H
#define CORE_CHILD_H

#include <sys/types.h>

#include "autotune.h"
#include "core/problem.h"

typedef struct child {
    pid_t pid; /* 0 if it is not running */
    int socket;
    char ending[NAME_SIZE]; /* after `child_stop`: "Segmentation fault", "exit status 1" */
} child;

autotune_status child_start(const char *role, child *self, autotune_error *error);

/* Kills it, if it is running, and waits until it has gone. */
void child_stop(child *self);

int64_t child_resident_bytes(const child *self); /* 0 if that is unknown */

/* The child's first call. From then on the process ends as soon as the tuner does, whatever it is
 * stuck in. */
autotune_status child_attach(int *socket, autotune_error *error);

#endif

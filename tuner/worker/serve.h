/* The body of `autotune worker ROLE`. */
#ifndef WORKER_SERVE_H
#define WORKER_SERVE_H

#include "autotune.h"

/* `role` is "compile" or "gpu". The process ends when the tuner that started it goes away. */
autotune_status worker_serve(const char *role, autotune_error *error);

#endif

/* Loads CUDA's libraries when they are needed. They stay loaded. */
#ifndef CORE_LIBRARY_H
#define CORE_LIBRARY_H

#include "autotune.h"

typedef struct library_symbol {
    const char *name;
    size_t offset; /* of its function pointer in the caller's table */
} library_symbol;

typedef struct library {
    const char *sonames[2]; /* the newest first; the second may be NULL */
    const char *package;    /* what to install: "the CUDA toolkit" */
    const library_symbol *symbols;
    size_t symbol_count;
} library;

/* Looks where the system's loader does, then in $AUTOTUNE_CUDA_LIBDIR, $CUDA_HOME/lib64,
 * $CUDA_PATH/lib64, the toolkit of the build and /usr/local/cuda/lib64, and fills `table`. Unless
 * `path` is NULL it gets the file's real path, in PATH_MAX bytes. */
autotune_status library_load(const library *wanted, void *table, char *path, autotune_error *error);

#endif

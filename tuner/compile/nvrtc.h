/* NVRTC in this process. Only a compile worker loads it: it is large, it initialises the driver,
 * and it can crash. */
#ifndef COMPILE_NVRTC_H
#define COMPILE_NVRTC_H

#include "autotune.h"
#include "compile/compilation.h"

/* Comes before the others. */
autotune_status nvrtc_load(char version[NAME_SIZE], autotune_error *error);

/* A hash of all that decides the cubin: source, options, and NVRTC's version and file. */
uint64_t nvrtc_key(const char *source, int capability);

void nvrtc_compile(const char *source, int capability, compilation *result);

#endif

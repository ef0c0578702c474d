/* Reads what NVRTC and ptxas printed. */
#ifndef COMPILE_LOG_H
#define COMPILE_LOG_H

#include "compile/compilation.h"

/* If `result->ok`, fills in the resources and any finding; else the first error, if there is one.
 * Cuts `log` into lines. */
void log_read(char *log, compilation *result);

#endif

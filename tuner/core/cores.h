/* The processor cores that this process may use. */
#ifndef CORE_CORES_H
#define CORE_CORES_H

enum { CPU_MOST_CORES = 256 };

/* From 1 to CPU_MOST_CORES. */
int cpu_cores(void);

#endif

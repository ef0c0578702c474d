/* Queued work, whether it comes through the driver or the runtime: checked, traced and done at
 * once. The trace is appended to the file that AUTOTUNE_SHIM_TRACE names, if it names one. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "machine.h"

enum { MAX_GRID_X = 0x7fffffff, MAX_GRID_Y = 65535 };

__attribute__((format(printf, 1, 2))) static void trace(const char *format, ...)
{
    const char *path = getenv("AUTOTUNE_SHIM_TRACE");
    FILE *file = path ? fopen(path, "a") : NULL;
    if (!file)
        return;
    va_list arguments;
    va_start(arguments, format);
    vfprintf(file, format, arguments);
    va_end(arguments);
    fclose(file);
}

static void trace_launch(const shim_kernel *kernel, shim_index grid, shim_index block,
                         unsigned shared, void **values)
{
    trace("launch %s grid=%u,%u block=%u shared=%u", kernel->name, grid.x, grid.y, block.x, shared);
    for (size_t i = 0; kernel->kinds[i]; i++)
        switch (kernel->kinds[i]) {
        case 'p':
            trace(" %p", *(void **)values[i]);
            break;
        case 'i':
            trace(" %d", *(int *)values[i]);
            break;
        case 'l':
            trace(" %lld", *(long long *)values[i]);
            break;
        case 'f':
            trace(" %.9g", *(float *)values[i]);
            break;
        case 'd':
            trace(" %.17g", *(double *)values[i]);
            break;
        default:
            trace(" {}");
        }
    trace("\n");
}

int shim_capability(void)
{
    const char *wanted = getenv("AUTOTUNE_SHIM_CAPABILITY");
    return wanted && strcmp(wanted, "80") == 0 ? 80 : 75;
}

int shim_shared_limit(void)
{
    return shim_capability() == 80 ? SHIM_AMPERE_SHARED : SHIM_TURING_SHARED;
}

static bool within_limits(const shim_kernel *kernel, shim_index grid, shim_index block,
                          unsigned shared)
{
    double threads = (double)block.x * block.y * block.z;
    return grid.x >= 1 && grid.x <= MAX_GRID_X && grid.y >= 1 && grid.y <= MAX_GRID_Y &&
           grid.z >= 1 && grid.z <= MAX_GRID_Y && threads >= 1 && threads <= SHIM_MAX_THREADS &&
           threads <= kernel->max_threads && shared <= (unsigned)kernel->max_dynamic_shared;
}

bool shim_launch(const shim_kernel *kernel, shim_index grid, shim_index block, unsigned shared,
                 void **parameters)
{
    if (!within_limits(kernel, grid, block, shared))
        return false;
    trace_launch(kernel, grid, block, shared, parameters);
    shim_run(kernel, grid, block, shared, parameters);
    return true;
}

void shim_fill(void *to, int value, unsigned long bytes)
{
    if (value == 0)
        trace("clear %p %lu\n", to, bytes);
    memset(to, value, bytes);
}

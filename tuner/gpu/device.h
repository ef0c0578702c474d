/* The GPUs of this machine. Nothing here creates a CUDA context. */
#ifndef GPU_DEVICE_H
#define GPU_DEVICE_H

#include <stdbool.h>

#include "autotune.h"
#include "core/problem.h"

enum { DEVICE_MAX_COUNT = 64 };

typedef struct device_list {
    int count;
    device devices[DEVICE_MAX_COUNT]; /* in CUDA's order */
} device_list;

/* A machine with no NVIDIA device, or with all hidden by CUDA_VISIBLE_DEVICES, gives an empty list.
 * A device that is present but unusable is an error. */
autotune_status device_list_present(device_list *result, autotune_error *error);

/* Describes one device of an initialised driver. */
autotune_status device_describe(int index, device *result, autotune_error *error);

/* As "580.65.06", in a few milliseconds. False if there is no driver. */
bool device_driver_version(char version[NAME_SIZE]);

#endif

/* Finds the device that the settings `device` and `arch` mean.
 *
 * Asking the driver what is present costs a good part of a second, so it is left until the stored
 * devices have failed to settle the matter. */
#ifndef API_TARGET_H
#define API_TARGET_H

#include "api/session.h"

typedef struct target {
    device on;
    int index; /* for CUDA; -1 for a device that is not present, or was not looked for */
} target;

/* The device whose results to read: present, stored, or known only by its architecture. */
autotune_status target_to_read(autotune_session *session, const autotune_setting *request,
                               target *result, autotune_error *error);

/* The device to measure on. Only on a machine with no NVIDIA device may it be an absent one. */
autotune_status target_to_measure(autotune_session *session, const autotune_setting *request,
                                  target *result, autotune_error *error);

/* Fails if the request has require-gpu and `index` is no device's. `otherwise` is what the request
 * would do without. */
autotune_status target_require_gpu(const autotune_setting *request, int index,
                                   const char *otherwise, autotune_error *error);

#endif

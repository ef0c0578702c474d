/* Reads a request's settings. A reader leaves `*value` alone where the setting is absent, so the
 * caller puts the default there first. A value that makes no sense is AUTOTUNE_BAD_INPUT. */
#ifndef API_SETTINGS_H
#define API_SETTINGS_H

#include <stdbool.h>

#include "autotune.h"
#include "generate/generate.h"

/* The last value given, or NULL. `request` may be NULL. */
const char *settings_text(const autotune_setting *request, const char *name);

/* Whether a flag without a value is set. */
bool settings_flag(const autotune_setting *request, const char *name);

narrowing settings_narrowing(const autotune_setting *request);

/* One of `choices`, which NULL ends. */
autotune_status settings_word(const autotune_setting *request, const char *name,
                              const char *const *choices, const char **value,
                              autotune_error *error);

/* A whole number from `least` up. */
autotune_status settings_count(const autotune_setting *request, const char *name, uint64_t least,
                               uint64_t *value, autotune_error *error);

/* The same, up to `most`. */
autotune_status settings_size(const autotune_setting *request, const char *name, uint64_t least,
                              int64_t most, int64_t *value, autotune_error *error);

/* A duration: 500ms, 30s, 2m, 1h, or bare seconds. */
autotune_status settings_seconds(const autotune_setting *request, const char *name, double *value,
                                 autotune_error *error);

/* A size: 800000, 64K, 512M, 1.5GiB or 2GB, all in powers of 1024. */
autotune_status settings_bytes(const autotune_setting *request, const char *name, int64_t *value,
                               autotune_error *error);

/* A percentage such as 5% or 5, as a fraction. */
autotune_status settings_share(const autotune_setting *request, const char *name, double *value,
                               autotune_error *error);

/* The setting `arch`: sm_89, sm_90a or 90. */
autotune_status settings_capability(const autotune_setting *request, int *value,
                                    autotune_error *error);

#endif

/* The settings that say how a file of vectors is to be read. */
#ifndef API_VECTOR_SETTINGS_H
#define API_VECTOR_SETTINGS_H

#include "io/vectors.h"

/* Fills in the options that `request` gives, and refuses a bad value. */
autotune_status vector_settings_read(const autotune_setting *request, vector_options *options,
                                     autotune_error *error);

#endif

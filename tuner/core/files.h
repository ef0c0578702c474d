/* Whole files and the folders that hold them. */
#ifndef CORE_FILES_H
#define CORE_FILES_H

#include <limits.h>
#include <stdio.h>

#include "autotune.h"
#include "core/text.h"

/* Appends the file's bytes to `content`, which the caller frees whatever the status. */
autotune_status files_read(const char *path, text *content, autotune_error *error);

/* Readers see the old file or the new one, never a part of either. */
autotune_status files_write(const char *path, const void *bytes, size_t length,
                            autotune_error *error);

enum { DRAFT_PATH_SIZE = PATH_MAX + 32 };

/* Creates a file beside `path`, for the caller to rename over it, and puts its name in `draft`. It
 * has the permissions of the file that it will replace. On failure, returns NULL and sets errno. */
FILE *files_open_draft(const char *path, char draft[DRAFT_PATH_SIZE]);

/* Makes the folder and any missing parents. */
autotune_status files_make_folder(const char *path, autotune_error *error);

typedef enum user_folder { FOLDER_DATA, FOLDER_CACHE } user_folder;

/* Appends "$XDG_DATA_HOME/autotune" or "$XDG_CACHE_HOME/autotune" to `path`, with the usual
 * defaults under $HOME. Creates nothing. */
autotune_status files_user_folder(user_folder which, text *path, autotune_error *error);

#endif

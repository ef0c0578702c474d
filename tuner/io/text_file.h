/* Reads a text file into one plain form, whichever program saved it. */
#ifndef IO_TEXT_FILE_H
#define IO_TEXT_FILE_H

#include "autotune.h"
#include "core/text.h"

/* UTF-16 with a byte-order mark becomes UTF-8, and other bytes stay as they are. Lines end in \n,
 * marks are dropped and no-break spaces become spaces. A file that holds a NUL is refused. The
 * caller frees `content`, which starts empty, whatever the status. */
autotune_status text_file_read(const char *path, text *content, autotune_error *error);

/* Two of its steps, for a reader that streams. */
bool text_file_is_utf16(const char *start);
autotune_status text_file_from_utf16(const char *path, text *content, autotune_error *error);

/* The last, for `content` that holds no NUL. */
void text_file_tidy(text *content);

#endif

/* Cuts a JSON file, plain or gzipped, into values that are small enough to hand to SQLite. It only
 * matches quotes and brackets: whether a value is valid is for SQLite to say. */
#ifndef REPLAY_RECORDED_STREAM_H
#define REPLAY_RECORDED_STREAM_H

#include <zlib.h>

#include "autotune.h"
#include "core/text.h"

typedef struct json_stream {
    gzFile file;
    size_t line;
    size_t at, end; /* in `block` */
    bool ended;     /* a read has gone past the last byte */
    char block[1 << 16];
} json_stream;

autotune_status json_stream_open(json_stream *self, const char *path, autotune_error *error);

/* Fails if the file could not be read or unpacked as far as it was asked for. */
autotune_status json_stream_close(json_stream *self, autotune_error *error);

/* Steps past white space, and past `mark` if that comes next. */
bool json_stream_accept(json_stream *self, char mark);

/* Replaces `value` with the next one, in which Python's NaN and Infinity become null. False if
 * there is none, or if the file ends inside it. */
bool json_stream_value(json_stream *self, text *value);

#endif

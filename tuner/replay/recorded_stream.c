/* Cuts a JSON file into values, for SQLite to parse one at a time.
 *
 * SQLite parses only text that is wholly in memory, and needs several times its size again, while
 * a recorded space can run to gigabytes. So this file matches quotes and brackets by hand, and
 * leaves all else to SQLite. It holds one block of the file, of which `at` to `end` is unread.
 */
#include "replay/recorded_stream.h"

#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "core/error.h"
#include "core/utf8.h"

enum { LONGEST_VALUE = 64 << 20 };

static int peek(json_stream *self)
{
    assert(self->at <= self->end && self->end <= sizeof self->block);
    if (self->at == self->end && !self->ended) {
        int count = gzread(self->file, self->block, sizeof self->block);
        self->at = 0;
        self->end = count > 0 ? (size_t)count : 0;
        self->ended = count <= 0;
    }
    return self->ended ? EOF : (unsigned char)self->block[self->at];
}

autotune_status json_stream_open(json_stream *self, const char *path, autotune_error *error)
{
    *self = (json_stream){.file = gzopen(path, "rbe"), .line = 1};
    if (!self->file)
        return error_bad_input(error, "cannot read %s: %s", path, strerror(errno));
    if (peek(self) != EOF)
        self->at = utf8_bom_length(self->block, self->end);
    return AUTOTUNE_OK;
}

autotune_status json_stream_close(json_stream *self, autotune_error *error)
{
    int code = Z_OK;
    const char *cause = gzerror(self->file, &code); /* it starts with the path */
    autotune_status status = AUTOTUNE_OK;
    if (code == Z_MEM_ERROR)
        status = error_no_memory(error);
    else if (code == Z_ERRNO)
        status = error_bad_input(error, "cannot read %s", cause);
    else if (code != Z_OK)
        status = error_bad_input(error, "cannot unpack %s; copy the file again", cause);
    gzclose(self->file);
    return status;
}

static void skip_space(json_stream *self)
{
    while (isspace(peek(self)))
        self->line += self->block[self->at++] == '\n';
}

bool json_stream_accept(json_stream *self, char mark)
{
    skip_space(self);
    if (peek(self) != mark)
        return false;
    self->at++;
    return true;
}

typedef struct nesting {
    size_t depth;
    bool quoted;
    bool escaped;
    bool done;
    bool foreign; /* it holds a word that Python writes and JSON lacks */
} nesting;

/* Returns whether `c` belongs to the value. */
static bool nest(nesting *self, char c)
{
    if (self->quoted) {
        self->quoted = self->escaped || c != '"';
        self->escaped = !self->escaped && c == '\\';
        self->done = !self->quoted && self->depth == 0;
    } else if (c == '"') {
        self->quoted = true;
    } else if (c == '{' || c == '[') {
        self->depth++;
    } else if (self->depth == 0 && (c == ',' || c == '}' || c == ']')) {
        self->done = true;
        return false;
    } else if (c == '}' || c == ']') {
        self->done = --self->depth == 0;
    } else if (c == 'N' || c == 'I') {
        self->foreign = true;
    }
    return true;
}

static void replace_foreign_words(text *value)
{
    static const char *const words[] = {"NaN", "Infinity", "-Infinity"};
    text plain = {0};
    nesting state = {0};
    for (const char *c = value->bytes; *c;) {
        size_t length = 0;
        for (size_t i = 0; i < COUNT_OF(words) && !state.quoted; i++)
            if (strncmp(c, words[i], strlen(words[i])) == 0)
                length = strlen(words[i]);
        nest(&state, *c);
        text_add(&plain, length ? "null" : c, length ? 4 : 1);
        c += length ? length : 1;
    }
    text_free(value);
    *value = plain;
}

bool json_stream_value(json_stream *self, text *value)
{
    skip_space(self);
    value->length = 0;
    nesting state = {0};
    while (!state.done && value->length < LONGEST_VALUE && peek(self) != EOF) {
        const char *start = self->block + self->at;
        size_t length = 0;
        while (!state.done && length < self->end - self->at && nest(&state, start[length]))
            self->line += start[length++] == '\n';
        text_add(value, start, length);
        self->at += length;
    }
    if (state.done && state.foreign && !value->failed)
        replace_foreign_words(value);
    return state.done && value->length > 0 && !value->failed;
}

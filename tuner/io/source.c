/* zlib passes a file that is not gzipped through as it is, so one path serves both. */
#include "io/source.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/error.h"
#include "core/utf8.h"
#include "io/text_file.h"

enum { BLOCK = 1 << 18 };

autotune_status source_open(source *self, const char *path,
                            const volatile sig_atomic_t *interrupted, autotune_error *error)
{
    bool piped = strcmp(path, "-") == 0;
    *self =
        (source){.path = piped ? "standard input" : path, .size = -1, .interrupted = interrupted};
    self->descriptor = piped ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (self->descriptor < 0)
        return error_bad_input(error, "cannot read %s: %s", self->path, strerror(errno));
    self->file = gzdopen(self->descriptor, "rb");
    if (!self->file) {
        close(self->descriptor);
        return error_no_memory(error);
    }
    gzbuffer(self->file, BLOCK / 4);
    TRY(source_peek(self, 1, error));
    struct stat facts;
    if (!piped && gzdirect(self->file) && fstat(self->descriptor, &facts) == 0 &&
        S_ISREG(facts.st_mode))
        self->size = facts.st_size;
    return AUTOTUNE_OK;
}

void source_close(source *self)
{
    if (self->stream.close)
        self->stream.close(self->stream.context);
    self->stream = (source_stream){0};
    if (self->file)
        gzclose(self->file);
    text_free(&self->window);
    self->file = NULL;
}

const char *source_here(const source *self)
{
    return text_string(&self->window) + (self->at.offset - self->window_offset);
}

size_t source_visible(const source *self)
{
    return self->window.length - (size_t)(self->at.offset - self->window_offset);
}

static autotune_status read_gzip(const source *self, char *bytes, size_t *length,
                                 autotune_error *error)
{
    int count = gzread(self->file, bytes, (unsigned)*length);
    int cause = errno, code = Z_OK;
    *length = count > 0 ? (size_t)count : 0;
    gzerror(self->file, &code);
    if (code == Z_ERRNO)
        return error_bad_input(error, "cannot read %s: %s", self->path, strerror(cause));
    if (code != Z_OK)
        return error_bad_input(error, "%s: the gzip stream is %s at byte %lld; copy the file again",
                               self->path, code == Z_BUF_ERROR ? "cut short" : "damaged",
                               (long long)gzoffset(self->file));
    return AUTOTUNE_OK;
}

static autotune_status read_plain(const source *self, char *bytes, size_t *length,
                                  autotune_error *error)
{
    ssize_t count = read(self->descriptor, bytes, *length);
    *length = count > 0 ? (size_t)count : 0;
    return count < 0 ? error_bad_input(error, "cannot read %s: %s", self->path, strerror(errno))
                     : AUTOTUNE_OK;
}

static autotune_status read_block(source *self, autotune_error *error)
{
    char *room = text_extend(&self->window, BLOCK);
    if (!room)
        return error_no_memory(error);
    size_t length = BLOCK;
    autotune_status status =
        (self->stream.read ? self->stream.read : read_gzip)(self, room, &length, error);
    self->ended = length < BLOCK;
    self->window.length -= BLOCK - length;
    self->window.bytes[self->window.length] = '\0';
    if (source_interrupted(self))
        return error_interrupted(error);
    return status;
}

static void empty_window(source *self, int64_t offset)
{
    self->window.length = 0;
    self->at.offset = self->window_offset = offset;
    self->ended = false;
}

autotune_status source_restart(source *self, autotune_error *error)
{
    empty_window(self, 0);
    self->size = -1;
    return source_peek(self, 1, error);
}

autotune_status source_reopen_plain(source *self, autotune_error *error)
{
    struct stat facts;
    if (fstat(self->descriptor, &facts) != 0 || !S_ISREG(facts.st_mode))
        return error->status;
    lseek(self->descriptor, 0, SEEK_SET);
    self->stream = (source_stream){.read = read_plain};
    TRY(source_restart(self, error));
    self->size = facts.st_size;
    return AUTOTUNE_OK;
}

autotune_status source_peek(source *self, size_t wanted, autotune_error *error)
{
    size_t visible = source_visible(self);
    if (visible >= wanted || self->ended)
        return AUTOTUNE_OK;
    if (!self->held && self->window.bytes) {
        memmove(self->window.bytes, source_here(self), visible);
        self->window.length = visible;
        self->window_offset = self->at.offset;
    }
    while (source_visible(self) < wanted && !self->ended)
        TRY(read_block(self, error));
    return AUTOTUNE_OK;
}

autotune_status source_skip(source *self, int64_t length, autotune_error *error)
{
    int64_t target = self->at.offset + length;
    if (length > (int64_t)source_visible(self) && target <= self->size && !self->stream.read &&
        gzseek(self->file, target, SEEK_SET) == target) {
        empty_window(self, target);
        return source_peek(self, 1, error);
    }
    while (length > 0) {
        TRY(source_peek(self, 1, error));
        int64_t visible = (int64_t)source_visible(self);
        if (visible == 0)
            break;
        self->at.offset += visible < length ? visible : length;
        length -= visible;
    }
    return AUTOTUNE_OK;
}

autotune_status source_begin_text(source *self, autotune_error *error)
{
    if (text_file_is_utf16(source_here(self))) {
        TRY(source_peek(self, SIZE_MAX, error));
        TRY(text_file_from_utf16(self->path, &self->window, error));
    }
    /* A CR ends a line only where no LF does, since a word may hold one. */
    const char *start = source_here(self);
    const char *first = memchr(start, '\r', source_visible(self));
    bool by_cr = first && first + 2 < start + source_visible(self) &&
                 !memchr(start, '\n', source_visible(self) - 1);
    self->line_end = by_cr ? '\r' : '\n';
    return AUTOTUNE_OK;
}

/* Brings the next line into view, and measures it less its ending. */
static autotune_status find_line_end(source *self, size_t *length, autotune_error *error)
{
    for (*length = 0;;) {
        const char *start = source_here(self);
        const char *end = memchr(start + *length, self->line_end, source_visible(self) - *length);
        *length = end ? (size_t)(end - start) : source_visible(self);
        if (*length > LONGEST_LINE)
            return error_bad_input(error, "%s:%zu: a line may have 64 MiB; save the file as .npy",
                                   self->path, self->at.line + 1);
        if (end || self->ended)
            return AUTOTUNE_OK;
        TRY(source_peek(self, *length + 1, error));
    }
}

autotune_status source_line(source *self, line *next, autotune_error *error)
{
    size_t length = 0;
    *next = (line){0};
    if (source_interrupted(self))
        return error_interrupted(error);
    TRY(find_line_end(self, &length, error));
    if (source_visible(self) == 0)
        return AUTOTUNE_OK;
    const char *start = source_here(self);
    const char *end = start + length;
    self->at.offset += (int64_t)length + (length < source_visible(self));
    self->at.line++;
    if (memchr(start, '\0', length))
        return error_bad_input(error,
                               "%s:%zu: this is not text; a binary file needs its extension, such "
                               "as .npy, .fvecs, .fbin, .safetensors or .bin for word2vec",
                               self->path, self->at.line);
    while (utf8_bom_length(start, (size_t)(end - start)))
        start += strlen(UTF8_BOM);
    while (end > start && (end[-1] == '\r' || end[-1] == '\n'))
        end--;
    *next = (line){start, end};
    return AUTOTUNE_OK;
}

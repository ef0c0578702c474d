/* Runs the compilers' processes. Each has at most one source at a time, and stays busy until its
 * result is collected. One that has died or grown too large is replaced when it is next needed. */
#include "compile/compilers.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compile/cache.h"
#include "compile/server.h"
#include "core/child.h"
#include "core/clock.h"
#include "core/error.h"
#include "core/message.h"

enum { TIMEOUT_SECONDS = 60, RECYCLE_BYTES = 1 << 30 /* NVRTC's memory only grows */ };

typedef struct seat {
    child process;
    bool busy;
    double deadline;
    void *tag;
} seat;

struct compilers {
    size_t size;
    bool cache_grew;
    char version[NAME_SIZE]; /* empty until it is asked for */
    text message;            /* the last one sent or received */
    seat seats[COMPILERS_MAX];
};

autotune_status compilers_open(size_t size, compilers **self, autotune_error *error)
{
    *self = calloc(1, sizeof **self);
    if (!*self)
        return error_no_memory(error);
    assert(size >= 1 && size <= COMPILERS_MAX);
    (*self)->size = size;
    return AUTOTUNE_OK;
}

void compilers_close(compilers *self)
{
    if (!self)
        return;
    for (size_t i = 0; i < self->size; i++)
        child_stop(&self->seats[i].process);
    if (self->cache_grew)
        cache_trim(CACHE_LIMIT_BYTES);
    text_free(&self->message);
    free(self);
}

size_t compilers_idle(const compilers *self)
{
    size_t count = 0;
    for (size_t i = 0; i < self->size; i++)
        count += !self->seats[i].busy;
    return count;
}

/* The first idle seat, with a live child. */
static autotune_status take_seat(compilers *self, seat **taken, autotune_error *error)
{
    assert(compilers_idle(self) > 0);
    seat *idle = self->seats;
    while (idle->busy)
        idle++;
    assert(idle < self->seats + self->size);
    *taken = idle;
    if (idle->process.pid && message_waiting(idle->process.socket)) /* it died while idle */
        child_stop(&idle->process);
    return idle->process.pid ? AUTOTUNE_OK : child_start("compile", &idle->process, error);
}

autotune_status compilers_version(compilers *self, char version[NAME_SIZE], autotune_error *error)
{
    if (!self->version[0]) {
        seat *idle = NULL;
        TRY(take_seat(self, &idle, error));
        int kind = 0;
        if (!message_send(idle->process.socket, COMPILE_VERSION, "", 0) ||
            !message_receive(idle->process.socket, &kind, &self->message)) {
            child_stop(&idle->process);
            return error_failed(error, "the compiler did not start (%s); check AUTOTUNE_WORKER",
                                idle->process.ending);
        }
        if (kind != COMPILE_VERSION)
            return error_failed(error, "%s", text_string(&self->message));
        TEXT_COPY(self->version, text_string(&self->message));
    }
    text_copy(version, NAME_SIZE, self->version);
    return AUTOTUNE_OK;
}

autotune_status compilers_submit(compilers *self, const char *source, int capability, void *tag,
                                 autotune_error *error)
{
    /* A compiler that cannot start at all must not look like a source that crashes it. */
    char version[NAME_SIZE];
    TRY(compilers_version(self, version, error));
    seat *idle = NULL;
    TRY(take_seat(self, &idle, error));
    self->message.length = 0;
    message_add_part(&self->message, &capability, sizeof capability);
    message_add_part(&self->message, source, strlen(source));
    if (self->message.failed)
        return error_no_memory(error);
    /* If this fails the child is gone, and collecting will say so. */
    message_send(idle->process.socket, COMPILE_SOURCE, self->message.bytes, self->message.length);
    idle->busy = true;
    idle->deadline = clock_seconds() + TIMEOUT_SECONDS;
    idle->tag = tag;
    return AUTOTUNE_OK;
}

size_t compilers_watch(const compilers *self, struct pollfd *entries)
{
    size_t count = 0;
    for (size_t i = 0; i < self->size; i++)
        if (self->seats[i].busy)
            entries[count++] =
                (struct pollfd){.fd = self->seats[i].process.socket, .events = POLLIN};
    return count;
}

double compilers_deadline(const compilers *self)
{
    double first = INFINITY;
    for (size_t i = 0; i < self->size; i++)
        if (self->seats[i].busy && self->seats[i].deadline < first)
            first = self->seats[i].deadline;
    return first;
}

static autotune_status receive(compilers *self, child *process, compilation *result,
                               autotune_error *error)
{
    int kind = 0;
    bool received = message_receive(process->socket, &kind, &self->message);
    if (received && kind == COMPILE_UNABLE)
        return error_failed(error, "%s", text_string(&self->message));
    if (!received || !compilation_decode(&self->message, result)) {
        child_stop(process);
        *result = (compilation){0};
        snprintf(result->detail, sizeof result->detail, "the compiler crashed (%s)",
                 process->ending);
    } else if (!result->cached) {
        self->cache_grew = true;
        if (child_resident_bytes(process) > RECYCLE_BYTES)
            child_stop(process);
    }
    return AUTOTUNE_OK;
}

autotune_status compilers_collect(compilers *self, bool *done, compilation *result, void **tag,
                                  autotune_error *error)
{
    /* The oldest first, so that quick cache hits in one seat cannot starve the others. */
    seat *oldest = NULL;
    double now = clock_seconds();
    for (seat *at = self->seats; at < self->seats + self->size; at++)
        if (at->busy && (!oldest || at->deadline < oldest->deadline) &&
            (now >= at->deadline || message_waiting(at->process.socket)))
            oldest = at;
    *done = oldest != NULL;
    if (!oldest)
        return AUTOTUNE_OK;

    oldest->busy = false;
    *tag = oldest->tag;
    *result = (compilation){0};
    if (message_waiting(oldest->process.socket))
        return receive(self, &oldest->process, result, error);
    child_stop(&oldest->process);
    snprintf(result->detail, sizeof result->detail, "the compiler ran for more than %d s",
             TIMEOUT_SECONDS);
    return AUTOTUNE_OK;
}

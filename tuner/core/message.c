/* Frames messages on a socket, and packs parts into a message's body. Every part starts at a
 * multiple of ALIGNMENT, and a reader never moves past the end of the body. */
#include "core/message.h"

#include <assert.h>
#include <errno.h>
#include <poll.h>
#include <stdint.h>
#include <string.h>
#include <sys/socket.h>

enum { ALIGNMENT = 16 };

typedef struct header {
    int64_t kind;
    size_t length;
} header;

_Static_assert(sizeof(header) == ALIGNMENT, "a part's header keeps its bytes aligned");

bool message_send_bytes(int socket, const char *bytes, size_t length)
{
    while (length > 0) {
        ssize_t sent = send(socket, bytes, length, MSG_NOSIGNAL);
        if (sent < 0 && errno == EINTR)
            continue;
        if (sent <= 0)
            return false;
        bytes += sent;
        length -= (size_t)sent;
    }
    return true;
}

/* `body` grows only as bytes arrive, so a corrupt length cannot cause a huge allocation. */
static bool receive_all(int socket, text *body, size_t length)
{
    char block[1 << 16];
    body->length = 0;
    text_add(body, "", 0);
    while (body->length < length && !body->failed) {
        size_t left = length - body->length;
        ssize_t got = recv(socket, block, left < sizeof block ? left : sizeof block, 0);
        if (got < 0 && errno == EINTR)
            continue;
        if (got <= 0)
            return false;
        text_add(body, block, (size_t)got);
    }
    return !body->failed;
}

bool message_send(int socket, int kind, const void *body, size_t length)
{
    header head = {kind, length};
    return message_send_bytes(socket, (const char *)&head, sizeof head) &&
           message_send_bytes(socket, body, length);
}

bool message_receive(int socket, int *kind, text *body)
{
    header head;
    if (!receive_all(socket, body, sizeof head))
        return false;
    memcpy(&head, body->bytes, sizeof head);
    *kind = (int)head.kind;
    return receive_all(socket, body, head.length);
}

bool message_waiting(int socket)
{
    struct pollfd entry = {.fd = socket, .events = POLLIN};
    return poll(&entry, 1, 0) > 0;
}

static size_t padding(size_t length)
{
    return ALIGNMENT - length % ALIGNMENT;
}

void message_add_part(text *body, const void *bytes, size_t length)
{
    static const char zeros[ALIGNMENT];
    assert(body->failed || body->length % ALIGNMENT == 0);
    header head = {.length = length};
    text_add(body, &head, sizeof head);
    text_add(body, bytes, length);
    text_add(body, zeros, padding(length));
}

const void *message_part(message_reader *self, size_t *length)
{
    header head;
    assert(self->offset <= self->body->length);
    size_t left = self->body->length - self->offset;
    if (left < sizeof head)
        return NULL;
    const char *start = self->body->bytes + self->offset;
    memcpy(&head, start, sizeof head);
    left -= sizeof head;
    if (head.length > left || head.length + padding(head.length) > left)
        return NULL;
    self->offset += sizeof head + head.length + padding(head.length);
    *length = head.length;
    return start + sizeof head;
}

const void *message_part_of(message_reader *self, size_t length)
{
    size_t found = 0;
    const void *part = message_part(self, &found);
    return found == length ? part : NULL;
}

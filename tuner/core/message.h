/* Messages between the tuner and its children: a kind, a length, and that many bytes. Both ends are
 * the same build, so plain structs cross as they are. */
#ifndef CORE_MESSAGE_H
#define CORE_MESSAGE_H

#include "core/text.h"

/* Each waits until the whole message has passed, and is false if the other end has gone. Neither
 * raises SIGPIPE. Receiving replaces what `body` held. */
bool message_send(int socket, int kind, const void *body, size_t length);
bool message_receive(int socket, int *kind, text *body);

/* Whether `message_receive` has something to read, or an end to notice. */
bool message_waiting(int socket);

/* A body of several parts. Each keeps its length, is followed by a NUL, and is aligned for any
 * type, so a reader uses it where it lies. */
void message_add_part(text *body, const void *bytes, size_t length);

typedef struct message_reader {
    const text *body;
    size_t offset;
} message_reader;

/* NULL if no whole part is left. */
const void *message_part(message_reader *self, size_t *length);

/* Also NULL if the part is not `length` bytes long. */
const void *message_part_of(message_reader *self, size_t length);

/* Bytes with no header, for a peer that knows how many to expect. */
bool message_send_bytes(int socket, const char *bytes, size_t length);

#endif

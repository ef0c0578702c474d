/* A child of the compile pool, and what it says. It answers each request with one message. */
#ifndef COMPILE_SERVER_H
#define COMPILE_SERVER_H

typedef enum compile_message {
    COMPILE_VERSION, /* asked with nothing, answered with text */
    COMPILE_SOURCE,  /* asked with two parts, capability and source; answered with a compilation */
    COMPILE_UNABLE   /* answers either with an error's message */
} compile_message;

/* Serves until the socket closes. */
void compile_serve(int socket);

#endif

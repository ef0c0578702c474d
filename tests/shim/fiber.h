/* Fibers: stacks that take turns on one thread, with AddressSanitizer told of each switch. */
#ifndef SHIM_FIBER_H
#define SHIM_FIBER_H

#include <stddef.h>

/* All zero stands for the thread's own stack. */
typedef struct fiber {
    void *top; /* the stack pointer, while suspended */
    const void *stack;
    size_t stack_size;
} fiber;

/* `body` starts at the first switch to the fiber, and must never return. */
void fiber_create(fiber *self, void (*body)(void));

void fiber_switch(fiber *from, fiber *to);

#endif

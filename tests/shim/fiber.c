/* Switching stacks on x86-64. swapcontext would cost a system call each time. */
#include "fiber.h"

#include <sanitizer/common_interface_defs.h>
#include <stdlib.h>
#include <sys/mman.h>

/* One build of the shim serves programs with and without the sanitizer. */
#pragma weak __sanitizer_start_switch_fiber
#pragma weak __sanitizer_finish_switch_fiber

enum { STACK_SIZE = 256 << 10, PAGE = 4096, CACHE_LINE = 64, SAVED_REGISTERS = 6 };

void swap_stacks(void **from, void *to);
void enter_fiber(void);
void start_fiber(void (*body)(void));

__asm__(".pushsection .text\n"
        ".hidden swap_stacks, enter_fiber, start_fiber\n"
        ".globl swap_stacks, enter_fiber\n"
        "swap_stacks:\n"
        "    push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "    mov %rsp, (%rdi)\n"
        "    mov %rsi, %rsp\n"
        "    pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "    ret\n"
        "enter_fiber:\n"
        "    mov %r15, %rdi\n"
        "    call start_fiber\n"
        ".popsection\n");

static fiber *left_behind;

static void finish_switch(void *fake_stack)
{
    if (__sanitizer_finish_switch_fiber)
        __sanitizer_finish_switch_fiber(fake_stack, &left_behind->stack, &left_behind->stack_size);
}

void start_fiber(void (*body)(void))
{
    finish_switch(NULL);
    body();
}

void fiber_create(fiber *self, void (*body)(void))
{
    char *stack = mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (stack == MAP_FAILED || mprotect(stack, PAGE, PROT_NONE) != 0)
        abort();

    /* Staggered, or the tops of all stacks would share a few cache sets. */
    static size_t created;
    char *end = stack + STACK_SIZE - CACHE_LINE * (1 + 5 * created++ % 256);
    void (**frame)(void) = (void (**)(void))end - (SAVED_REGISTERS + 1);
    frame[0] = body; /* popped into r15 */
    frame[SAVED_REGISTERS] = enter_fiber;
    *self = (fiber){.top = frame, .stack = stack, .stack_size = STACK_SIZE};
}

void fiber_switch(fiber *from, fiber *to)
{
    if (from == to)
        return;
    void *fake_stack = NULL;
    left_behind = from;
    if (__sanitizer_start_switch_fiber)
        __sanitizer_start_switch_fiber(&fake_stack, to->stack, to->stack_size);
    swap_stacks(&from->top, to->top);
    finish_switch(fake_stack);
}

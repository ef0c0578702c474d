/* Standard error: notices, and a progress bar where it is a terminal. */
#ifndef CLI_CONSOLE_H
#define CLI_CONSOLE_H

#include "autotune.h"

/* Shows what the library has to say. */
autotune_observer console_observer(void);

void console_say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Takes the bar away, as anything that prints to standard output first must. */
void console_clear(void);

#endif

/* Ctrl-C and SIGTERM: the first asks the library to stop, and a second ends the program. */
#ifndef CLI_SIGNALS_H
#define CLI_SIGNALS_H

#include <stdbool.h>

#include "autotune.h"

/* Passes signals on to `session`. While it is NULL nothing is at stake, and one signal is enough.
 */
void signals_watch(autotune_session *session);

bool signals_interrupted(void);

#endif

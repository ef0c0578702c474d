/* Reads the command line, and explains it. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "cli/command.h"

/* `words` follow the program's name and end with NULL. Fills all of `call` but its session; free
 * `call->given` whatever the status. With --help, `call->command` is NULL if none was named. */
autotune_status options_read(char *const *words, invocation *call, autotune_error *error);

/* Prints the help for `topic`; with NULL, the list of commands and the default's flags. */
void options_help(const command *topic);

#endif

/* The autotune command: reads the command line, opens a session, and runs one command. */
#include <stdio.h>

#include "cli/console.h"
#include "cli/options.h"
#include "cli/output.h"
#include "cli/signals.h"

static autotune_status run_in_session(invocation *call, autotune_error *error)
{
    autotune_observer observer = console_observer();
    signals_watch(NULL);
    autotune_status status = autotune_open(call->given.items, &observer, &call->session, error);
    if (status != AUTOTUNE_OK)
        return status;
    signals_watch(call->session);
    status = call->command->run(call, error);
    signals_watch(NULL);
    autotune_close(call->session);
    return signals_interrupted() ? AUTOTUNE_INTERRUPTED : status;
}

static autotune_status run(invocation *call, autotune_error *error)
{
    if (settings_get(&call->given, "help"))
        options_help(call->command);
    else if (settings_get(&call->given, "version"))
        puts("autotune " AUTOTUNE_VERSION);
    else if (call->command->sessionless)
        return call->command->run(call, error);
    else
        return run_in_session(call, error);
    return AUTOTUNE_OK;
}

int main(int argc, char **argv)
{
    invocation call;
    autotune_error error = {0};
    autotune_status status = options_read(argv + (argc > 0), &call, &error);
    if (status == AUTOTUNE_OK)
        status = run(&call, &error);
    if (status == AUTOTUNE_OK)
        status = output_flush(&error);
    if (status == AUTOTUNE_INTERRUPTED)
        console_say("autotune: interrupted; all that was measured is kept");
    else if (status != AUTOTUNE_OK)
        console_say("autotune: %s", error.message);
    settings_free(&call.given);
    return (int)status;
}

/* autotune db dump: the user's own results as text that diffs. */
#include "cli/command.h"
#include "cli/output.h"

static autotune_status run(const invocation *call, autotune_error *error)
{
    char *text = NULL;
    autotune_status status = autotune_dump(call->session, call->given.items, &text, error);
    if (status != AUTOTUNE_OK)
        return status;
    const char *path = settings_get(&call->given, "output");
    status = output_write(path ? path : "-", text, error);
    autotune_free(text);
    return status;
}

static const flag own_flags[] = {
    {"winners", NULL, "only the winners, without the measurements behind them", 0},
    {"family", "FAMILY", "only this family of kernels", 0},
    {"data", "KIND", "only what was timed on this kind of data", 0},
    {"format", "text|t4", "t4 is the JSON that other tuners read", 0},
    {"output", "FILE", "where to write it (by default standard output)", 'o'},
    {0},
};

const command db_dump_command = {
    .name = "db dump",
    .usage = "[FLAGS]",
    .summary = "Write your own results as text that diffs",
    .flags = {problem_flags, own_flags, device_flags, script_flags, database_flags},
    .run = run,
};

/* autotune query: stored winners, every measurement, or the rows of a SELECT. */
#include "cli/columns.h"
#include "cli/console.h"
#include "cli/support.h"

static const column winner_columns[] = {
    {"device", "device", NULL},   {"problem", "problem", NULL},      {"method", "method", NULL},
    {"time_us", "time", as_time}, {"speedup", "speed-up", as_ratio}, {"error", "error", as_error},
    {"origin", "origin", NULL},   {"stale", "stale", NULL},          {0},
};

static const column measurement_columns[] = {
    {"run", "run", NULL},         {"device", "device", NULL},
    {"problem", "problem", NULL}, {"status", "status", NULL},
    {"time_us", "time", as_time}, {"error", "error", as_error},
    {"family", "family", NULL},   {"method", "method", NULL},
    {"config", "config", NULL},   {0},
};

/* Whether a flag asks for some rows only, which a statement would not heed. */
static bool narrows(const settings *given)
{
    for (const flag *known = problem_flags; known->name; known++)
        if (settings_get(given, known->name))
            return true;
    return settings_get(given, "dtype") || settings_get(given, "device") ||
           settings_get(given, "family") || settings_get(given, "all");
}

static autotune_status run(const invocation *call, autotune_error *error)
{
    if (settings_get(&call->given, "sql") && narrows(&call->given))
        return refuse(error, "--sql chooses its own rows; put the other conditions in its WHERE");
    autotune_table *rows = NULL;
    autotune_status status = autotune_query(call->session, call->given.items, &rows, error);
    if (status != AUTOTUNE_OK)
        return status;
    const column *chosen = settings_get(&call->given, "all") ? measurement_columns : winner_columns;
    if (settings_get(&call->given, "sql"))
        chosen = NULL;
    else if (autotune_table_rows(rows) == 0)
        console_say("No stored result matches. 'autotune tune' measures one.");
    columns_print(rows, call->format, chosen);
    autotune_table_free(rows);
    return AUTOTUNE_OK;
}

static const flag own_flags[] = {
    {"all", NULL, "every measurement, not only the winners", 0},
    {"sql", "'SELECT ...'", "a read-only statement on winners, measurements and the other views",
     0},
    {"family", "FAMILY", "only this family of kernels", 0},
    {0},
};

const command query_command = {
    .name = "query",
    .usage = "[FLAGS]",
    .summary = "List the stored results that match the flags given",
    .flags = {problem_flags, own_flags, device_flags, script_flags, database_flags, format_flags},
    .run = run,
};

/* autotune report: the stored results as one HTML page. */
#include "cli/command.h"
#include "cli/output.h"

static autotune_status run(const invocation *call, autotune_error *error)
{
    char *page = NULL;
    autotune_status status = autotune_report(call->session, call->given.items, &page, error);
    if (status != AUTOTUNE_OK)
        return status;
    const char *path = settings_get(&call->given, "output");
    status = output_write(path ? path : "report.html", page, error);
    autotune_free(page);
    return status;
}

static const flag own_flags[] = {
    {"output", "FILE.html", "where to write it (by default report.html; - is standard output)",
     'o'},
    {0},
};

const command report_command = {
    .name = "report",
    .usage = "[FLAGS]",
    .summary = "Draw the stored results as one HTML page",
    .flags = {problem_flags, own_flags, device_flags, script_flags, database_flags},
    .run = run,
};

#include "compile/log.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Raises `*most` to the number that stands before `unit`, as in "Used 168 registers". */
static void note_most(const char *line, const char *unit, int *most)
{
    const char *start = strstr(line, unit);
    if (!start)
        return;
    while (start > line && isdigit((unsigned char)start[-1]))
        start--;
    int number = (int)strtol(start, NULL, 10);
    if (number > *most)
        *most = number;
}

static void note_finding(compilation *result, const char *finding)
{
    size_t used = strlen(result->detail);
    if (!strstr(result->detail, finding))
        snprintf(result->detail + used, sizeof result->detail - used, "%s%s", used ? "; " : "",
                 finding);
}

static void read_report(const char *line, compilation *result)
{
    if (strstr(line, "ptxas")) { /* a warning may quote a line of source */
        note_most(line, " registers", &result->registers);
        note_most(line, " bytes smem", &result->shared_bytes);
        if (strstr(line, "setmaxnreg") && strstr(line, "ignored"))
            note_finding(result, "ptxas ignored setmaxnreg");
        if (strstr(line, "wgmma") && strstr(line, "serialized"))
            note_finding(result, "ptxas serialised wgmma");
    }
    note_most(line, " bytes spill stores", &result->spill_bytes);
}

static bool is_error(const char *line)
{
    return strstr(line, " error:") || strstr(line, " error  ") || strstr(line, " error #") ||
           strstr(line, "ptxas fatal") || strncmp(line, "error", strlen("error")) == 0;
}

void log_read(char *log, compilation *result)
{
    while (log) {
        const char *line = strsep(&log, "\n");
        if (result->ok) {
            read_report(line, result);
        } else if (is_error(line)) {
            TEXT_COPY(result->detail, line);
            return;
        }
    }
}

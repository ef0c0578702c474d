/* Requests that read stored results: query, dump and report. */
#include <stdlib.h>
#include <string.h>

#include "api/settings.h"
#include "api/target.h"
#include "core/error.h"
#include "report/report.h"

/* A store_filter, and what it points to. */
typedef struct selection {
    store_filter filter;
    target where;
    char *flags; /* for `free` */
} selection;

static autotune_status select_results(autotune_session *session, const autotune_setting *request,
                                      selection *result, autotune_error *error)
{
    *result = (selection){.filter.family = settings_text(request, "family")};
    if (settings_text(request, "device") || settings_text(request, "arch")) {
        TRY(target_to_read(session, request, &result->where, error));
        result->filter.on = &result->where.on;
    }
    TRY(session_filter(session, request, &result->flags, error));
    result->filter.flags = result->flags;
    return AUTOTUNE_OK;
}

autotune_status autotune_query(autotune_session *session, const autotune_setting *request,
                               autotune_table **rows, autotune_error *error)
{
    SESSION_LOCK(session);
    store *results = session->context.results;
    const char *sql = settings_text(request, "sql");
    if (sql)
        return session_conclude(session, store_query_sql(results, sql, rows, error), error);
    selection chosen;
    TRY(select_results(session, request, &chosen, error));
    autotune_status status = settings_flag(request, "all")
                                 ? store_query_measurements(results, chosen.filter, rows, error)
                                 : store_query_winners(results, chosen.filter, rows, error);
    free(chosen.flags);
    return status;
}

autotune_status autotune_dump(autotune_session *session, const autotune_setting *request,
                              char **text, autotune_error *error)
{
    SESSION_LOCK(session);
    static const char *const formats[] = {"text", "t4", NULL};
    const char *format = formats[0];
    TRY(settings_word(request, "format", formats, &format, error));
    const char *data = settings_text(request, "data");
    if (data)
        TRY(store_require_data(session->context.results, data, error));
    selection chosen;
    TRY(select_results(session, request, &chosen, error));
    chosen.filter.data = data;
    autotune_status status = (strcmp(format, "t4") == 0 ? store_dump_t4 : store_dump)(
        session->context.results, chosen.filter, settings_flag(request, "winners"), text, error);
    free(chosen.flags);
    return status;
}

autotune_status autotune_report(autotune_session *session, const autotune_setting *request,
                                char **page, autotune_error *error)
{
    SESSION_LOCK(session);
    selection chosen;
    TRY(session_load_scripts(session, error));
    TRY(select_results(session, request, &chosen, error));
    autotune_status status = report_page(&session->context, chosen.filter, page, error);
    free(chosen.flags);
    return session_conclude(session, status, error);
}

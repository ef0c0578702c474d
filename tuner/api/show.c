/* Says what a problem would get, with no GPU: its kernel, its candidates, or its whole space. */
#include <math.h>
#include <string.h>

#include "api/choose.h"
#include "api/settings.h"
#include "api/target.h"
#include "core/error.h"
#include "core/table.h"
#include "core/text.h"
#include "tune/shortlist.h"

static autotune_status show_kernel(autotune_session *session, const autotune_setting *request,
                                   autotune_table **rows, autotune_error *error)
{
    static const char *const headings[] = {"problem", "device",  "choice", "family", "method",
                                           "config",  "time_us", "stale",  "source", "plan"};
    choice taken;
    TRY(choose_as_asked(session, request, &taken, error));
    const winner *kernel = &taken.kernel;
    autotune_table *table = table_new(headings, COUNT_OF(headings));
    table_add_text(table, kernel->task.text);
    table_add_text(table, kernel->on.name);
    table_add_text(table, taken.reason);
    table_add_text(table, kernel->which.family);
    table_add_text(table, kernel->code.method);
    table_add_text(table, kernel->which.config);
    table_add_real(table, kernel->time_us);
    table_add_text(table, *kernel->stale ? kernel->stale : NULL);
    table_add_text(table, kernel->code.source);
    table_add_text(table, kernel->code.plan);
    choice_free(&taken);
    return table_finish(table, rows, error);
}

static void add_parameter(autotune_table *table, const space *family,
                          const space_parameter *parameter)
{
    char values[SPACE_MAX_LEVELS * NAME_SIZE] = "";
    char *end = values;
    for (int level = 0; level < parameter->levels; level++)
        end = stpcpy(stpcpy(end, level ? "|" : ""), parameter->values[level]);
    table_add_text(table, family->family);
    table_add_integer(table, (int64_t)family->count);
    table_add_text(table, parameter->name);
    table_add_text(table, values);
}

static autotune_status show_space(autotune_session *session, const autotune_setting *request,
                                  autotune_table **rows, autotune_error *error)
{
    static const char *const headings[] = {"family", "variants", "parameter", "values"};
    problem task;
    target where;
    space_list list;
    TRY(session_problem(session, request, &task, error));
    TRY(target_to_read(session, request, &where, error));
    TRY(generate_spaces(session->context.scripts, &task, where.on.capability,
                        settings_narrowing(request), &list, error));
    autotune_table *table = table_new(headings, COUNT_OF(headings));
    for (const space *family = list.spaces; family < list.spaces + list.count; family++)
        for (int p = 0; p < family->parameter_count; p++)
            add_parameter(table, family, &family->parameters[p]);
    space_list_free(&list);
    return table_finish(table, rows, error);
}

static autotune_status show_candidates(autotune_session *session, const autotune_setting *request,
                                       autotune_table **rows, autotune_error *error)
{
    static const char *const headings[] = {"family", "estimate_us", "model_us", "group", "config"};
    problem task;
    target where;
    shortlist listed;
    TRY(session_problem(session, request, &task, error));
    TRY(target_to_read(session, request, &where, error));
    TRY(shortlist_make(&session->context, &where.on, &task, settings_narrowing(request),
                       MAX_ESTIMATES, &listed, error));
    autotune_table *table = table_new(headings, COUNT_OF(headings));
    for (size_t i = 0; i < listed.ranked.count; i++) {
        const estimate *row = &listed.ranked.rows[i];
        table_add_text(table, row->which.family);
        table_add_real(table, round(10 * row->estimate_us) / 10);
        table_add_real(table, round(10 * row->model_us) / 10);
        table_add_text(table, row->group);
        table_add_text(table, row->which.config);
    }
    return table_finish(table, rows, error);
}

autotune_status autotune_show(autotune_session *session, const autotune_setting *request,
                              autotune_table **rows, autotune_error *error)
{
    SESSION_LOCK(session);
    if (settings_flag(request, "candidates"))
        return show_candidates(session, request, rows, error);
    return settings_flag(request, "space") ? show_space(session, request, rows, error)
                                           : show_kernel(session, request, rows, error);
}

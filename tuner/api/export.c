/* Exports the kernel that a problem or a range would get. It needs no GPU. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "api/choose.h"
#include "api/settings.h"
#include "api/target.h"
#include "core/error.h"
#include "core/text.h"
#include "tune/cover.h"

/* Adds " --name value", quoted for a shell where it needs to be; nothing if `value` is NULL. */
static void add_flag(text *command, const char *name, const char *value)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_-=,./";
    if (!value)
        return;
    const char *quote = *value && value[strspn(value, plain)] == '\0' ? "" : "'";
    text_format(command, " --%s %s", name, quote);
    for (; *value; value++)
        if (*value == '\'')
            text_format(command, "'\\''");
        else
            text_add(command, value, 1);
    text_format(command, "%s", quote);
}

/* One spelling however the request was put, so that the same kernel gives the same file. */
static text spell_command(const autotune_session *session, const autotune_setting *request,
                          const char *problem_text, const device *on)
{
    text command = {0};
    text_format(&command, "autotune export %s", problem_text);
    add_flag(&command, "op-file", session->op_file);
    add_flag(&command, "templates", session->overlay);
    if (on->sm_count)
        add_flag(&command, "device", on->name);
    else
        text_format(&command, " --arch sm_%d", on->capability);
    add_flag(&command, "family", settings_text(request, "family"));
    add_flag(&command, "config", settings_text(request, "config"));
    add_flag(&command, "name", settings_text(request, "name"));
    return command;
}

/* Empty if it was not measured. */
static const char *spell_time(double time_us, char buffer[NAME_SIZE])
{
    *buffer = '\0';
    if (isfinite(time_us))
        snprintf(buffer, NAME_SIZE, "%.2f", time_us);
    return buffer;
}

static autotune_status wrap(autotune_session *session, const autotune_setting *request,
                            const choice *taken, const char *command, autotune_table **files,
                            autotune_error *error)
{
    const winner *kernel = &taken->kernel;
    char time_us[NAME_SIZE], baseline_us[NAME_SIZE];
    const autotune_setting optional[] = {
        {"device", kernel->on.sm_count ? kernel->on.name : ""},
        {"choice", taken->reason},
        {"family", kernel->which.family},
        {"config", kernel->which.config},
        {"time_us", spell_time(kernel->time_us, time_us)},
        {"baseline", kernel->baseline},
        {"baseline_us", spell_time(kernel->baseline_us, baseline_us)},
        {"data", kernel->under.data},
        {"measured_at", kernel->measured_at},
        {"driver", kernel->under.driver},
        {"nvrtc", kernel->under.nvrtc},
        {"command", command},
    };
    autotune_setting facts[COUNT_OF(optional) + 2] = {{0}};
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(optional); i++)
        if (*optional[i].value)
            facts[count++] = optional[i];
    if (settings_text(request, "name"))
        facts[count] = (autotune_setting){"name", settings_text(request, "name")};
    return generate_export(session->context.scripts, &kernel->task, kernel->on.capability,
                           &kernel->code, facts, files, error);
}

static autotune_status export_range(autotune_session *session, const autotune_setting *request,
                                    const shape_range *range, autotune_table **files,
                                    autotune_error *error)
{
    target where;
    cover *all = NULL;
    TRY(target_to_read(session, request, &where, error));
    text command = spell_command(session, request, range->text, &where.on);
    const autotune_setting facts[] = {{"name", settings_text(request, "name")},
                                      {"device", where.on.sm_count ? where.on.name : NULL},
                                      {"command", command.bytes},
                                      {0}};
    autotune_status status =
        cover_make(&session->context, &where.on, range, settings_narrowing(request),
                   settings_flag(request, "exact"), &all, error);
    if (!status && command.failed)
        status = error_no_memory(error);
    if (!status)
        status = generate_range_export(session->context.scripts, &all->kernels, where.on.capability,
                                       facts, files, error);
    if (!status)
        cover_announce(&session->context, all);
    cover_free(all);
    text_free(&command);
    return status;
}

autotune_status autotune_export(autotune_session *session, const autotune_setting *request,
                                autotune_table **files, autotune_error *error)
{
    SESSION_LOCK(session);
    shape_range range;
    TRY(session_range(session, request, &range, error));
    if (range.count > 1)
        return export_range(session, request, &range, files, error);
    choice taken;
    TRY(choose_as_asked(session, request, &taken, error));
    text command = spell_command(session, request, taken.kernel.task.text, &taken.kernel.on);
    autotune_status status;
    if (command.failed)
        status = error_no_memory(error);
    else
        status = wrap(session, request, &taken, command.bytes, files, error);
    if (!status)
        choice_announce(&session->context, &taken);
    text_free(&command);
    choice_free(&taken);
    return status;
}

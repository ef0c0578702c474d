/* Turns a request's settings into the order of a run. No file is opened here, so that a bad flag
 * costs no wait. */
#include "api/inputs.h"

#include "api/settings.h"
#include "api/target.h"
#include "core/error.h"

autotune_status inputs_set_problem(inputs *self, autotune_session *session,
                                   const autotune_setting *request, const char *dtype,
                                   autotune_error *error)
{
    const autotune_setting fallback = {"dtype", dtype};
    text joined = {0};
    if (dtype)
        text_add(&joined, &fallback, sizeof fallback);
    for (const autotune_setting *given = request; given && given->name; given++)
        text_add(&joined, given, sizeof *given);
    if (settings_text(request, "allow"))
        text_add(&joined, &(autotune_setting){"with-allow", "1"}, sizeof fallback);
    text_add(&joined, &(autotune_setting){0}, sizeof fallback);
    problem task;
    autotune_status status;
    if (joined.failed)
        status = error_no_memory(error);
    else
        status = session_problem(session, (const autotune_setting *)joined.bytes, &task, error);
    text_free(&joined);
    TRY(status);
    workload *work = &self->order.work;
    TRY(workload_of_problem(work, session->context.scripts, &task, error));
    return *work->takes.device_only ? error_bad_input(error, "%s", work->takes.device_only)
                                    : AUTOTUNE_OK;
}

autotune_status inputs_open(inputs *self, autotune_session *session, size_t count,
                            const autotune_setting *request, autotune_error *error)
{
    *self = (inputs){.excludes_self = settings_flag(request, "exclude-self")};
    run_order *order = &self->order;
    if (settings_text(request, "shape"))
        return error_bad_input(error, "the files give the sizes; drop --shape, or see --max-rows");
    TRY(inputs_set_problem(self, session, request, NULL, error));
    const workload *work = &order->work;
    size_t most = 1 + workload_has_b(work);
    if (count < 1 || count > most)
        return error_bad_input(error, "%s does not fit %zu files; give it %s", work->task.op, count,
                               most == 1 ? "one file" : "one file or two");
    if (self->excludes_self && !(workload_selects(work) && work->has_depth))
        return error_bad_input(error, "--exclude-self is for kNN and radius searches; drop it");
    if (settings_text(request, "query") && (work->a_by_columns || work->is_elementwise))
        return error_bad_input(error,
                               "--query picks rows, which this op does not take apart; drop it");
    TRY(settings_size(request, "batch", 1, INT32_MAX, &order->batch, error));
    TRY(settings_bytes(request, "max-memory", &order->max_bytes, error));
    order->only = settings_narrowing(request);
    order->exact = settings_flag(request, "exact");

    target where;
    TRY(target_to_measure(session, request, &where, error));
    TRY(target_require_gpu(request, where.index, "use the CPU", error));
    order->on = where.on;
    order->device_index = where.index;
    return AUTOTUNE_OK;
}

void inputs_close(inputs *self)
{
    for (size_t i = 0; i < COUNT_OF(self->files); i++)
        vectors_close(&self->files[i]);
    arguments_close(&self->arguments);
    text_free(&self->allowed);
    text_free(&self->chosen);
    text_free(&self->gathered);
}

int64_t inputs_query_row(const inputs *self, int64_t row)
{
    return self->chosen.length ? ((const int64_t *)self->chosen.bytes)[row] : row;
}

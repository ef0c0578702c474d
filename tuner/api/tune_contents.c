/* Tunes on one call alone, whose buffers hold what the caller gives. */
#include <string.h>

#include "api/order.h"
#include "api/own_data.h"
#include "api/settings.h"
#include "core/error.h"
#include "core/hash.h"
#include "core/table.h"
#include "gpu/samples.h"
#include "tune/findings.h"

/* The timed trial, with the caller's contents. */
typedef struct own_call {
    trial what;
    bool takes_answers;
    FILE *files[TRIAL_MAX_BUFFERS][2];
    uint64_t hash;
} own_call;

static autotune_status find_buffer(trial *call, const autotune_contents *given, int *place,
                                   autotune_error *error)
{
    for (*place = 0; *place < call->buffer_count; ++*place)
        if (strcmp(call->buffers[*place].name, given->name) == 0)
            return AUTOTUNE_OK;
    if (*place == TRIAL_MAX_BUFFERS)
        return error_bad_input(error, "a call has at most %d buffers and variables", *place);
    if (strlen(given->name) >= NAME_SIZE || !given->before)
        return error_bad_input(error, "'%s' is no buffer, nor a variable with a value",
                               given->name);
    trial_buffer *variable = &call->buffers[call->buffer_count++];
    *variable = (trial_buffer){.role = BUFFER_VARIABLE, .bytes = (int64_t)given->bytes};
    TEXT_COPY(variable->name, given->name);
    return AUTOTUNE_OK;
}

static autotune_status add_contents(own_call *self, const autotune_contents *given,
                                    autotune_error *error)
{
    int place = 0;
    TRY(find_buffer(&self->what, given, &place, error));
    trial_buffer *buffer = &self->what.buffers[place];
    bool is_written = buffer->role == BUFFER_OUTPUT || buffer->role == BUFFER_INOUT;
    if (*buffer->file || *buffer->answer)
        return error_bad_input(error, "the contents of '%s' are given twice", given->name);
    if (given->bytes != (size_t)buffer->bytes)
        return error_bad_input(error, "'%s' has %zu bytes; at this shape it needs %lld",
                               given->name, given->bytes, (long long)buffer->bytes);
    if (given->after && !(is_written && self->takes_answers))
        return error_bad_input(error,
                               "'%s' takes no answer: only the checked outputs of an op with no "
                               "reference do",
                               given->name);
    const void *const parts[] = {given->before, given->after};
    char *const paths[] = {buffer->file, buffer->answer};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        self->hash = hash_string(self->hash, parts[i] ? given->name : "");
        if (parts[i])
            TRY(own_data_share(matrix_dense(DTYPE_BYTE, 1, buffer->bytes, (void *)parts[i]),
                               &self->files[place][i], paths[i], &self->hash, error));
    }
    return AUTOTUNE_OK;
}

static autotune_status read_call(autotune_session *session, const autotune_setting *request,
                                 const tune_order *order, const autotune_contents *contents,
                                 own_call *self, autotune_error *error)
{
    int64_t iterations = 0;
    TRY(settings_size(request, "iterations", 1, SAMPLES_MOST, &iterations, error));
    if (order->device_index < 0)
        return error_failed(error, "this machine has no NVIDIA device to tune on");
    harness usual = {0};
    TRY(generate_harness(session->context.scripts, &order->task, order->on.capability, NULL, &usual,
                         error));
    self->what = usual.trials[0];
    self->takes_answers = usual.first_default.source != NULL;
    harness_free(&usual);
    self->what.iterations = (int)iterations;
    TEXT_COPY(self->what.name, "the given data");
    for (const autotune_contents *given = contents; given && given->name; given++)
        TRY(add_contents(self, given, error));
    return AUTOTUNE_OK;
}

static autotune_status tune_on_call(autotune_session *session, tune_order order,
                                    const own_call *call, autotune_table **tried,
                                    autotune_error *error)
{
    char data[NAME_SIZE];
    own_data_name(call->hash, data);
    order.data = data;
    order.own_trial = &call->what;
    order.resume = order.calibrates = false;
    order.tried = findings_table();
    if (!order.tried)
        return error_no_memory(error);
    autotune_table *ranking = NULL;
    autotune_status status = tune_problem(&session->context, &order, &ranking, error);
    autotune_table_free(ranking);
    if (autotune_table_rows(order.tried) > 0)
        TRY(table_finish(order.tried, tried, error));
    else
        autotune_table_free(order.tried);
    return status;
}

autotune_status autotune_tune_contents(autotune_session *session, const autotune_setting *request,
                                       const autotune_contents *contents, autotune_table **tried,
                                       autotune_error *error)
{
    SESSION_LOCK(session);
    *tried = NULL;
    tune_order order;
    own_call call = {.hash = HASH_START};
    autotune_status status = order_read(session, request, &order, error);
    if (!status)
        status = read_call(session, request, &order, contents, &call, error);
    if (!status)
        status = tune_on_call(session, order, &call, tried, error);
    for (int b = 0; b < TRIAL_MAX_BUFFERS; b++)
        for (size_t i = 0; i < COUNT_OF(call.files[b]); i++)
            if (call.files[b][i])
                fclose(call.files[b][i]);
    return session_conclude(session, status, error);
}

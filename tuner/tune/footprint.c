#include "tune/footprint.h"

#include <string.h>

#include "core/plan.h"

static autotune_status pass_clear(void *context, int64_t address, int64_t bytes,
                                  autotune_error *error)
{
    (void)context, (void)address, (void)bytes, (void)error;
    return AUTOTUNE_OK;
}

static autotune_status pass_map(void *context, const map_step *step, autotune_error *error)
{
    (void)context, (void)step, (void)error;
    return AUTOTUNE_OK;
}

static autotune_status note_launch(void *context, const launch_step *step, autotune_error *error)
{
    (void)error;
    footprint *seen = context;
    if ((int)step->shared_bytes > seen->shared_bytes)
        seen->shared_bytes = (int)step->shared_bytes;
    return AUTOTUNE_OK;
}

static autotune_status note_gemm(void *context, const gemm_step *step, autotune_error *error)
{
    (void)step, (void)error;
    ((footprint *)context)->cublas = true;
    return AUTOTUNE_OK;
}

/* The trial's values, and one well aligned address for every buffer. */
static plan_call imagine_call(const routine *run, const trial *timed, int sm_count)
{
    const int64_t somewhere = INT64_C(1) << 32;
    plan_call call = {.workspace = somewhere, .sm_count = sm_count > 0 ? sm_count : 1};
    for (size_t p = 0; p < routine_parameter_count(run); p++) {
        const plan_parameter *parameter = routine_parameter(run, p);
        call.arguments[p].integer = somewhere;
        for (const trial_value *value = timed->values; value < timed->values + timed->value_count;
             value++)
            if (strcmp(value->name, parameter->name) == 0)
                call.arguments[p] = parameter->kind == PARAMETER_SIZE
                                        ? (plan_value){.integer = value->integer}
                                        : (plan_value){.real = value->real};
    }
    return call;
}

footprint footprint_of(const char *plan_text, const trial *timed, int sm_count)
{
    footprint seen = {0};
    plan *parsed = NULL;
    autotune_error ignored;
    if (plan_parse(plan_text, &parsed, &ignored) != AUTOTUNE_OK)
        return seen;
    const routine *run = plan_routine(parsed, "run");
    if (run) {
        plan_call call = imagine_call(run, timed, sm_count);
        plan_sink sink = {pass_clear, pass_map, note_launch, note_gemm, &seen};
        if (routine_run(run, &call, &sink, &ignored) != AUTOTUNE_OK)
            seen = (footprint){0};
    }
    plan_free(parsed);
    return seen;
}

#include "gpu/entrant.h"

autotune_status entrant_load(entrant *self, rig *on, const void *cubin, const char *plan_text,
                             autotune_error *error)
{
    on->entrant = self->number;
    rig_announce(on, PACE_PATIENT, "loading");
    if (module_load(cubin, plan_text, &self->code, error) != AUTOTUNE_OK ||
        module_routine(self->code, "run", &self->run, error) != AUTOTUNE_OK)
        return rig_blame(on, OUTCOME_LAUNCH_FAILED, NULL, error);
    return AUTOTUNE_OK;
}

void entrant_free(entrant *self)
{
    module_free(self->code);
    self->code = NULL;
}

static pace pace_of(const entrant *self, const fixture *task)
{
    if (!self->warm && routine_has_gemm(self->run))
        return PACE_PATIENT;
    return task->what.stage == TRIAL_HARD ? PACE_HARD : PACE_BRISK;
}

autotune_status entrant_ready(entrant *self, rig *on, const fixture *task, autotune_error *error)
{
    on->entrant = self->number;
    int64_t bytes = 0;
    if (fixture_bind(task, on, self->run, &self->call, &bytes, error) != AUTOTUNE_OK ||
        region_fit(&on->workspace, bytes, 0, error) != AUTOTUNE_OK)
        return rig_blame(on, OUTCOME_LAUNCH_FAILED, task->what.name, error);
    self->call.workspace = (int64_t)on->workspace.address;
    rig_announce(on, pace_of(self, task), task->what.name);
    return AUTOTUNE_OK;
}

autotune_status entrant_queue(entrant *self, rig *on, const fixture *task, autotune_error *error)
{
    const multiplier *gemm = self->gemm.queue ? &self->gemm : NULL;
    if (module_queue(self->code, self->run, &self->call, on->stream, gemm, error) == AUTOTUNE_OK)
        return AUTOTUNE_OK;
    /* A launch also fails when the kernel before it has faulted. */
    TRY(entrant_finish(self, on, task, error));
    return rig_blame(on, OUTCOME_LAUNCH_FAILED, task->what.name, error);
}

autotune_status entrant_finish(entrant *self, rig *on, const fixture *task, autotune_error *error)
{
    self->warm = true;
    CUresult result = driver.stream_wait(on->stream);
    if (result == CUDA_SUCCESS)
        return AUTOTUNE_OK;
    error_write(error, AUTOTUNE_FAILED, "%s", driver_reason(result));
    return rig_blame(on, OUTCOME_FAULTED, task->what.name, error);
}

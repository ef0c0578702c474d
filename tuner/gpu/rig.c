#include "gpu/rig.h"

#include "core/text.h"
#include "gpu/device.h"

enum { JUNK_PER_L2 = 5 };

autotune_status rig_open(int device_index, rig_watcher watcher, rig *self, autotune_error *error)
{
    *self = (rig){.watcher = watcher};
    TRY(driver_enter(device_index, error));
    TRY(device_describe(device_index, &self->on, error));
    TRY(driver_check(driver.stream_create(&self->stream, CU_STREAM_NON_BLOCKING), "make a stream",
                     error));
    TRY(driver_check(driver.event_create(&self->start, CU_EVENT_DEFAULT), "make an event", error));
    TRY(driver_check(driver.event_create(&self->stop, CU_EVENT_DEFAULT), "make an event", error));
    TRY(region_fit(&self->notes, sizeof(rig_notes), 0, error));
    TRY(region_fit(&self->junk, JUNK_PER_L2 * self->on.l2_bytes, 0, error));
    return region_fill(&self->junk, 0, self->stream, error);
}

void rig_announce(rig *self, pace expected, const char *trial_name)
{
    self->watcher.starting(self->watcher.context, expected, self->entrant, trial_name);
}

autotune_status rig_wait(rig *self, const char *action, autotune_error *error)
{
    return driver_check(driver.stream_wait(self->stream), action, error);
}

autotune_status rig_blame(rig *self, outcome how, const char *trial_name, autotune_error *error)
{
    self->blame = how;
    if (trial_name)
        return error_failed(error, "on %s: %s", trial_name, error->message);
    return error_failed(error, "%s", error->message);
}

autotune_status rig_clear_notes(rig *self, autotune_error *error)
{
    return region_fill(&self->notes, 0, self->stream, error);
}

autotune_status rig_read_notes(rig *self, rig_notes *notes, autotune_error *error)
{
    TRY(rig_wait(self, "run the harness", error));
    return driver_check(driver.download(notes, self->notes.address, sizeof *notes),
                        "read the harness's results", error);
}

autotune_status rig_bind(const rig *self, const routine *which, const trial_value *values,
                         size_t count, plan_call *call, autotune_error *error)
{
    *call = (plan_call){.sm_count = self->on.sm_count};
    for (size_t p = 0; p < routine_parameter_count(which); p++) {
        const plan_parameter *wanted = routine_parameter(which, p);
        size_t v = 0;
        while (v < count && strcmp(values[v].name, wanted->name) != 0)
            v++;
        if (v == count)
            return error_failed(error, "the plan takes '%s', which the trial lacks", wanted->name);
        if (wanted->kind == PARAMETER_FLOAT || wanted->kind == PARAMETER_DOUBLE)
            call->arguments[p].real = values[v].real;
        else
            call->arguments[p].integer = values[v].integer;
    }
    return AUTOTUNE_OK;
}

static autotune_status queue_harness(rig *self, const char *name, const trial_value *values,
                                     size_t count, autotune_error *error)
{
    const routine *which = NULL;
    plan_call call;
    TRY(module_routine(self->harness, name, &which, error));
    TRY(rig_bind(self, which, values, count, &call, error));
    return module_queue(self->harness, which, &call, self->stream, NULL, error);
}

autotune_status rig_digest(rig *self, const region *data, int note, autotune_error *error)
{
    CUdeviceptr sum =
        self->notes.address + offsetof(rig_notes, digests) + (size_t)note * sizeof(uint64_t);
    const trial_value values[] = {{"data", .integer = (int64_t)data->address},
                                  {"bytes", .integer = (int64_t)data->bytes},
                                  {"sum", .integer = (int64_t)sum}};
    return queue_harness(self, "digest", values, COUNT_OF(values), error);
}

autotune_status rig_settle(rig *self, autotune_error *error)
{
    const trial_value values[] = {{"junk", .integer = (int64_t)self->junk.address},
                                  {"bytes", .integer = (int64_t)self->junk.bytes}};
    return queue_harness(self, "settle", values, COUNT_OF(values), error);
}

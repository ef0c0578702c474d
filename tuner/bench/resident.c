/* The steps before a stage are done once ahead of its rounds, and those after it once behind. */
#include "bench/resident.h"

#include "bench/lineup.h"
#include "bench/station.h"

typedef struct stage_steps {
    const char *name;
    step first, last;
    const char *memory; /* of a stage that only copies */
    bool pinned;
} stage_steps;

static const stage_steps steps_of[STAGE_COUNT] = {
    [STAGE_KERNEL] = {"kernel", STEP_LAUNCH, STEP_LAUNCH, NULL, false},
    [STAGE_WITH_COPIES] = {"host to host", STEP_UPLOAD, STEP_DOWNLOAD, NULL, false},
    [STAGE_UPLOAD_PAGEABLE] = {"upload", STEP_UPLOAD, STEP_UPLOAD, "pageable", false},
    [STAGE_UPLOAD_PINNED] = {"upload", STEP_UPLOAD, STEP_UPLOAD, "pinned", true},
    [STAGE_DOWNLOAD_PAGEABLE] = {"download", STEP_DOWNLOAD, STEP_DOWNLOAD, "pageable", false},
    [STAGE_DOWNLOAD_PINNED] = {"download", STEP_DOWNLOAD, STEP_DOWNLOAD, "pinned", true},
};

typedef struct residency {
    station gpu;
    bool open;
    const program *code;
    const stage_steps *timed;
} residency;

static autotune_status take_steps(residency *self, int first, int last, bool pinned,
                                  double *seconds, autotune_error *error)
{
    *seconds = 0;
    for (int which = first; which <= last; which++) {
        double taken = 0;
        TRY(station_step(&self->gpu, (step)which, pinned, &taken, error));
        *seconds += taken;
    }
    return AUTOTUNE_OK;
}

static autotune_status begin(void *context, autotune_error *error)
{
    residency *self = context;
    if (!self->open) {
        station_close(&self->gpu); /* what an earlier try left */
        TRY(station_open(&self->gpu, self->code, error));
    }
    self->open = true;
    TRY(station_poison(&self->gpu, error));
    double untimed;
    return take_steps(self, STEP_UPLOAD, (int)self->timed->first - 1, false, &untimed, error);
}

static autotune_status play_round(void *context, double *seconds, autotune_error *error)
{
    residency *self = context;
    const stage_steps *timed = self->timed;
    if (timed->first == STEP_LAUNCH)
        TRY(station_restore(&self->gpu, error));
    return take_steps(self, (int)timed->first, (int)timed->last, timed->pinned, seconds, error);
}

static autotune_status finish(void *context, autotune_error *error)
{
    residency *self = context;
    matrix result = self->gpu.at->out.values;
    if (self->timed->last == STEP_DOWNLOAD && self->timed->pinned)
        memcpy(result.bytes, self->gpu.pinned[ARRAY_RESULT], (size_t)matrix_size(result));
    double untimed;
    return take_steps(self, (int)self->timed->last + 1, STEP_DOWNLOAD, false, &untimed, error);
}

static autotune_status enter_stage(contest *at, residency *self, const char *contender,
                                   autotune_error *error)
{
    const stage_steps *timed = self->timed;
    entry who = {.contender = contender,
                 .method = self->code->method,
                 .stage = timed->name,
                 .on_gpu = true,
                 .begin = begin,
                 .round = play_round,
                 .finish = finish,
                 .context = self};
    if (timed->memory) {
        who.contender = "copy";
        who.method = timed->memory;
        who.copied_bytes =
            timed->first == STEP_UPLOAD ? contest_input_bytes(at) : array_bytes(at->out.values);
    }
    return contest_enter(at, &who, error);
}

autotune_status resident_enter(contest *self, const char *contender, const program *code,
                               unsigned stages, autotune_error *error)
{
    residency stay = {.gpu = {.at = self}, .code = code};
    autotune_status status = AUTOTUNE_OK;
    for (int which = 0; which < STAGE_COUNT && !status; which++) {
        stay.timed = &steps_of[which];
        if (stages & STAGE_BIT(which))
            status = enter_stage(self, &stay, contender, error);
    }
    station_close(&stay.gpu);
    return status;
}

typedef struct programme {
    contest *at;
    unsigned stages; /* that the next contender is timed at */
} programme;

static autotune_status enter_next(void *context, const char *contender, const program *code,
                                  autotune_error *error)
{
    programme *self = context;
    unsigned stages = self->stages;
    self->stages &= STAGE_BIT(STAGE_KERNEL) | STAGE_BIT(STAGE_WITH_COPIES);
    return resident_enter(self->at, contender, code, stages, error);
}

autotune_status resident_lineup(contest *self, unsigned stages, autotune_error *error)
{
    if (!self->within->has_gpu)
        return AUTOTUNE_OK;
    programme rest = {self, stages};
    return lineup_enter(self, &self->task, &self->task, (lineup_gate){enter_next, &rest}, error);
}

/* Compiles a problem's shortlist, and only then times it. Compiling takes far longer than timing,
 * so several calibrations may run at once: those that share a database take turns on the GPU, by a
 * lock on a file beside it. */
#include "tune/calibration.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "core/error.h"
#include "tune/shortlist.h"

typedef struct calibration {
    job *work;
    shortlist listed;
    size_t count;
    candidate entries[MAX_ESTIMATES];
} calibration;

static autotune_status compile_all(calibration *self, autotune_error *error)
{
    job *work = self->work;
    const tune_order *order = work->order;
    TRY(shortlist_make(work->context, &order->on, &order->task, order->only, MAX_ESTIMATES,
                       &self->listed, error));
    shortlist_spread(&self->listed);
    const estimates *ranked = &self->listed.ranked;
    if (ranked->count == 0)
        return error_bad_input(error, "no candidate has an estimate for %s; drop --candidates",
                               order->task.text);
    TRY(job_start_worker(work, error));
    while (self->count < ranked->count && self->count < order->variants) {
        candidate *next = &self->entries[self->count];
        TRY(job_generate(work, &ranked->rows[self->count].which, PHASE_SEARCH, next, error));
        self->count++;
        TRY(job_compile(work, next, error));
    }
    TRY(job_begin_run(work, error));
    for (size_t i = 0; i < self->count; i++)
        TRY(job_await_compiled(work, &self->entries[i], error));
    return job_await_compiled(work, &work->checker, error);
}

static autotune_status time_all(calibration *self, ranking *table, autotune_error *error)
{
    job *work = self->work;
    TRY(job_set_up(work, error));
    for (candidate *one = self->entries; one < self->entries + self->count; one++) {
        if (one->built.ok) {
            TRY(job_record(work, one, error)); /* first, in case it crashes the machine */
            TRY(worker_measure(work->gpu, candidate_code(one), 0, error));
            TRY(job_await_reply(work, error));
            candidate_set_result(one, &work->reply.results[0], work->least);
        }
        TRY(job_record(work, one, error));
        ranking_add(table, "candidate", &one->result, NULL);
    }
    return store_finish_run(work->context->results, work->run, NULL, error);
}

static autotune_status time_in_turn(calibration *self, ranking *table, autotune_error *error)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s-turn", store_path(self->work->context->results));
    int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (lock < 0)
        return error_failed(error, "cannot open %s: %s", path, strerror(errno));
    autotune_status status = AUTOTUNE_OK;
    while (!status && flock(lock, LOCK_EX | LOCK_NB) != 0)
        if (errno == EWOULDBLOCK)
            status = job_wait(self->work, error);
        else
            status = error_failed(error, "cannot lock %s: %s", path, strerror(errno));
    if (!status)
        status = time_all(self, table, error);
    close(lock);
    return status;
}

autotune_status calibration_run(job *work, ranking *table, autotune_error *error)
{
    if (work->order->device_index < 0)
        return error_failed(error, "--candidates times kernels, and this machine has no NVIDIA "
                                   "device; `autotune show --candidates` lists them");
    calibration *self = calloc(1, sizeof *self);
    if (!self)
        return error_no_memory(error);
    self->work = work;
    autotune_status status = compile_all(self, error);
    if (!status)
        status = time_in_turn(self, table, error);
    autotune_error ignored;
    (void)job_reset_pool(work, &ignored); /* after a failure, it may still hold the entries */
    for (size_t i = 0; i < self->count; i++)
        candidate_free(&self->entries[i]);
    free(self);
    return status;
}

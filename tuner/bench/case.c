/* Times, checks and records implementations. A time is the median of the rounds that follow one
 * warm-up, and no time is recorded without a check of the results. */
#include "bench/case.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "bench/record.h"
#include "core/hash.h"
#include "cpu/checker.h"

/* A round on the CPU that takes longer gains nothing from a warm-up, and little from repeating. */
static const double long_round_seconds = 1;

double case_input_bytes(const bench_case *self)
{
    return array_bytes(self->work.a) + array_bytes(self->work.b);
}

static bench_timing blank_row(const bench_case *self, const implementation *who)
{
    const experiment *within = self->within;
    return (bench_timing){.on = who->on_gpu ? &within->order->on : &within->cpu,
                          .experiment = within->design->name,
                          .task = &self->task,
                          .batch = who->batch,
                          .contender = who->name,
                          .method = who->method,
                          .stage = who->stage,
                          .time_us = NAN,
                          .best_us = NAN,
                          .gflops = NAN,
                          .gb_per_second = NAN,
                          .error = NAN};
}

autotune_status case_record_shortage(const bench_case *self, const implementation *who,
                                     autotune_error *error)
{
    if (error->cause != AUTOTUNE_OUT_OF_MEMORY)
        return error->status;
    context_notice(self->within->context, "%s: %s", self->task.text, error->message);
    bench_timing row = blank_row(self, who);
    row.status = "out-of-memory";
    return record_timing(self->within, &row, error);
}

/* An elementwise op's arrays are held as one row, which the CPU's threads can then share. */
static matrix shape_of(const workload *work, int place)
{
    const signature_parameter *buffer = &work->takes.parameters[place];
    if (work->is_elementwise)
        return matrix_dense(buffer->dtype, 1, buffer->rows.count * buffer->columns.count, NULL);
    return matrix_dense(buffer->dtype, buffer->rows.count, buffer->columns.count, NULL);
}

static autotune_status shape_arrays(bench_case *self, autotune_error *error)
{
    workload *work = &self->work;
    TRY(workload_of_problem(work, self->within->context->scripts, &self->task, error));
    assert(workload_has_b(work));
    int a = work->places[WORKLOAD_A], b = work->places[WORKLOAD_B];
    TRY(workload_attach(work, shape_of(work, MIN(a, b)), shape_of(work, MAX(a, b)), error));
    self->out = workload_results(work, work->m);
    if (self->within->design->accumulates_by)
        self->addend = self->out.values;
    return AUTOTUNE_OK;
}

static autotune_status make_arrays(bench_case *self, autotune_error *error)
{
    TRY(arrays_require_room(case_input_bytes(self) + array_bytes(self->addend) +
                                array_bytes(self->out.values) + array_bytes(self->out.indices),
                            error));
    matrix *inputs[] = {&self->work.a, &self->work.b, &self->addend};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        TRY(array_renew(inputs[i], error));
        array_fill(*inputs[i], self->within->design->digits ? FILL_DIGITS : FILL_UNIFORM, i);
    }
    return AUTOTUNE_OK;
}

autotune_status case_run(const experiment *within, const problem *task, case_body *body,
                         autotune_error *error)
{
    bench_case self = {.within = within, .task = *task};
    TRY(shape_arrays(&self, error));
    const implementation everyone = {.name = "all", .on_gpu = within->has_gpu};
    autotune_status status = make_arrays(&self, error)
                                 ? case_record_shortage(&self, &everyone, error)
                                 : body(&self, error);
    matrix *arrays[] = {&self.work.a, &self.work.b, &self.addend, &self.out.values,
                        &self.out.indices};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        array_release(arrays[i]);
    return status;
}

/* So that no implementation is credited with another's results. */
static autotune_status renew_results(bench_case *self, autotune_error *error)
{
    TRY(array_renew(&self->out.values, error));
    return array_renew(&self->out.indices, error);
}

/* Round 0 is the warm-up. */
static autotune_status run_round(bench_case *self, const implementation *who, int number,
                                 double *seconds, autotune_error *error)
{
    const experiment *within = self->within;
    if (within->context->interrupted)
        return error_interrupted(error);
    if (number > 0 && within->design->fresh_results)
        TRY(renew_results(self, error));
    TRY(who->round(who->context, seconds, error));
    if (within->order->tells_rounds)
        context_notice(within->context, "%s, %s, %s: round %d took %.6f s", self->task.op,
                       who->name, who->stage, number, *seconds);
    return AUTOTUNE_OK;
}

static autotune_status run_rounds(bench_case *self, const implementation *who, double *seconds,
                                  int *count, autotune_error *error)
{
    TRY(renew_results(self, error));
    if (who->begin)
        TRY(who->begin(who->context, error));
    TRY(run_round(self, who, 0, &seconds[0], error));
    if (!who->on_gpu && seconds[0] > long_round_seconds && !self->within->order->rounds)
        *count = 1;
    else
        for (*count = 0; *count < self->within->rounds; ++*count)
            TRY(run_round(self, who, *count + 1, &seconds[*count], error));
    return who->finish ? who->finish(who->context, error) : AUTOTUNE_OK;
}

static int ascending(const void *x, const void *y)
{
    double first = *(const double *)x, second = *(const double *)y;
    return (first > second) - (first < second);
}

static void summarise(const bench_case *self, const implementation *who, double *seconds,
                      bench_timing *row)
{
    const workload *work = &self->work;
    qsort(seconds, (size_t)row->rounds, sizeof *seconds, ascending);
    double median = (seconds[(row->rounds - 1) / 2] + seconds[row->rounds / 2]) / 2;
    row->time_us = 1e6 * median;
    row->best_us = 1e6 * seconds[0];
    if (median <= 0) /* too short for the clock */
        return;
    if (who->copied_bytes > 0)
        row->gb_per_second = who->copied_bytes / median / 1e9;
    else if (work->is_elementwise)
        row->gb_per_second = 3 * array_bytes(work->a) / median / 1e9;
    else
        row->gflops = 2 * (double)work->m * (double)work->n * (double)work->d / median / 1e9;
}

static void check_results(bench_case *self, bench_timing *row)
{
    bool exact = self->within->design->digits;
    check_summary found =
        checker_run(&(checked_output){&self->work, self->addend, exact, self->out});
    if (exact && !found.wrong) {
        matrix values = self->out.values;
        uint64_t digest = hash_add(HASH_START, values.bytes, (size_t)matrix_size(values));
        self->digest = self->digest ? self->digest : digest;
        found.wrong += digest != self->digest;
    }
    row->status = found.wrong ? "wrong" : "ok";
    row->error = found.error;
}

autotune_status case_measure(bench_case *self, const implementation *who, autotune_error *error)
{
    double *seconds = calloc((size_t)self->within->rounds, sizeof *seconds);
    if (!seconds)
        return error_no_memory(error);
    bench_timing row = blank_row(self, who);
    autotune_status status = run_rounds(self, who, seconds, &row.rounds, error);
    if (!status)
        summarise(self, who, seconds, &row);
    free(seconds);
    if (status)
        return case_record_shortage(self, who, error);
    check_results(self, &row);
    return record_timing(self->within, &row, error);
}

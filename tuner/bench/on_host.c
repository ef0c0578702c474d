/* Runs the baselines of cpu/job.h, on whole arrays. They take a band of rows at a time, so that
 * neighbours need little scratch and an interrupt is noticed. */
#include "bench/on_host.h"

#include <math.h>
#include <stdio.h>
#include <sys/param.h>

#include "core/clock.h"
#include "cpu/threads.h"

enum { BLAS_COLUMN_MAJOR = 102, BLAS_ROWS = 2000, NAIVE_ROWS = 8 };

typedef struct host_run {
    bench_case *at;
    cpu_job job; /* of one band, less its place */
    matrix norms, scores, picks;
} host_run;

static autotune_status make_scratch(void *context, autotune_error *error)
{
    host_run *self = context;
    const workload *work = &self->at->work;
    int64_t rows = self->job.m;
    self->norms = matrix_dense(work->a.dtype, work->has_depth, work->n + rows, NULL);
    self->scores = matrix_dense(work->a.dtype, work->k ? rows : 0, work->n, NULL);
    self->picks = matrix_dense(DTYPE_BYTE, rows + self->job.threads,
                               work->k * (int64_t)sizeof(cpu_pick), NULL);
    TRY(arrays_require_room(array_bytes(self->scores) + array_bytes(self->picks), error));
    TRY(array_renew(&self->norms, error));
    TRY(array_renew(&self->scores, error));
    return array_renew(&self->picks, error);
}

static void write_picks(const bench_case *at, const cpu_job *band, int64_t first)
{
    double sign = workload_sign(&at->work);
    int64_t *indices = matrix_at(at->out.indices, first, 0);
    for (int64_t i = 0; i < band->m * band->k; i++) {
        indices[i] = band->picks[i].index;
        double score = indices[i] < 0 ? NAN : sign * band->picks[i].cost;
        numbers_narrow(at->out.values.dtype, &score, matrix_at(at->out.values, first, i), 1);
    }
}

static autotune_status banded_round(void *context, double *seconds, autotune_error *error)
{
    const host_run *self = context;
    const bench_case *at = self->at;
    double start = clock_seconds();
    for (int64_t first = 0; first < at->work.m; first += self->job.m) {
        if (at->within->context->interrupted)
            return error_interrupted(error);
        cpu_job band = self->job;
        band.m = MIN(band.m, at->work.m - first);
        band.a = matrix_at(at->work.a, first, 0);
        band.out = band.k ? self->scores.bytes : matrix_at(at->out.values, first, 0);
        band.norms = self->norms.bytes;
        band.b_prepared = first > 0;
        band.picks = (void *)self->picks.bytes;
        cpu_job_run(&band);
        if (band.k)
            write_picks(at, &band, first);
    }
    *seconds = clock_seconds() - start;
    return AUTOTUNE_OK;
}

/* C = A B + C on square column-major matrices. The workload's a is the product's B, since C = A B
 * is C' = B' A' over the same bytes. */
static autotune_status accumulating_round(void *context, double *seconds, autotune_error *error)
{
    (void)error;
    const host_run *self = context;
    const bench_case *at = self->at;
    int n = (int)at->work.n;
    assert(at->work.m == n && at->work.d == n && at->work.input == DTYPE_FP32);
    memcpy(at->out.values.bytes, at->addend.bytes, (size_t)matrix_size(at->addend));
    double start = clock_seconds();
    self->job.blas->sgemm(BLAS_COLUMN_MAJOR, BLAS_AS_IS, BLAS_AS_IS, n, n, n, 1,
                          matrix_at(at->work.b, 0, 0), n, matrix_at(at->work.a, 0, 0), n, 1,
                          matrix_at(at->out.values, 0, 0), n);
    *seconds = clock_seconds() - start;
    return AUTOTUNE_OK;
}

static autotune_status scalar_round(void *context, double *seconds, autotune_error *error)
{
    (void)error;
    const host_run *self = context;
    cpu_job whole = self->job;
    assert(whole.m == self->at->work.m);
    whole.a = self->at->work.a.bytes;
    whole.out = self->at->out.values.bytes;
    double start = clock_seconds();
    cpu_job_run_scalar(&whole);
    *seconds = clock_seconds() - start;
    return AUTOTUNE_OK;
}

static autotune_status measure(bench_case *at, implementation who, const cpu_blas *blas,
                               int threads, autotune_error *error)
{
    const workload *work = &at->work;
    host_run self = {at, .job = {.kind = cpu_kind_named(work->takes.cpu),
                                 .wide = work->a.dtype == DTYPE_FP64,
                                 .threads = threads,
                                 .blas = blas,
                                 .m = MIN(work->m, blas ? BLAS_ROWS : NAIVE_ROWS),
                                 .n = work->n,
                                 .d = work->d,
                                 .k = work->k,
                                 .b = work->b.bytes}};
    int running = blas && blas->threads ? blas->threads : threads;
    char method[2 * NAME_SIZE];
    snprintf(method, sizeof method, "%s, %d thread%s", who.method, running, running > 1 ? "s" : "");
    who.name = "CPU";
    who.method = method;
    who.stage = "host to host";
    who.begin = make_scratch;
    who.context = &self;
    autotune_status status = case_measure(at, &who, error);
    array_release(&self.norms);
    array_release(&self.scores);
    array_release(&self.picks);
    return status;
}

autotune_status on_host_blas(bench_case *self, autotune_error *error)
{
    const cpu_blas *blas = cpu_blas_load();
    if (!blas) {
        context_notice(self->within->context, "the CPU's BLAS is left out; install OpenBLAS");
        return AUTOTUNE_OK;
    }
    implementation who = {.method = blas->name,
                          .round = self->addend.bytes ? accumulating_round : banded_round};
    return measure(self, who, blas, cpu_cores(), error);
}

autotune_status on_host_naive(bench_case *self, autotune_error *error)
{
    return measure(self, (implementation){.method = "naive loop", .round = banded_round}, NULL, 1,
                   error);
}

autotune_status on_host_loops(bench_case *self, autotune_error *error)
{
    TRY(measure(self, (implementation){.method = "scalar loop", .round = scalar_round}, NULL, 1,
                error));
    implementation vectorised = {.method = "vectorised loop", .round = banded_round};
    return measure(self, vectorised, NULL, cpu_cores(), error);
}

/* Runs the stages of tuning in order. A winner is stored only after the final round, and the child
 * processes are stopped before anything that they refer to is freed. */
#include "tune/tune.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/error.h"
#include "tune/calibration.h"
#include "tune/decision.h"
#include "tune/explore.h"
#include "tune/final.h"
#include "tune/offline.h"
#include "tune/relay.h"

/* An idle GPU repeats its times more closely than this, give or take its timer's resolution. */
static const double IDLE_SPREAD = 0.10, IDLE_DRIFT = 0.15, TIMER_SLACK_US = 2;

typedef struct tuning {
    job work;
    space_list spaces;
    baselines all_baselines;
    findings known;
    explorer *search_loop;
    final_round final;
    ranking table;
} tuning;

static autotune_status list_spaces(tuning *self, autotune_error *error)
{
    const tune_order *order = self->work.order;
    TRY(generate_spaces(self->work.context->scripts, &order->task, order->on.capability,
                        order->only, &self->spaces, error));
    text line = {0};
    if (order->device_index < 0)
        text_format(&line,
                    "no NVIDIA device here, so nothing was timed on a GPU: only compiling "
                    "%s for %s;",
                    order->task.text, order->on.name);
    else
        text_format(&line, "tuning %s on %s;", order->task.text, order->on.name);
    text_format(&line, " valid variants:");
    for (size_t s = 0; s < self->spaces.count; s++)
        text_format(&line, "%s %zu %s", s ? "," : "", self->spaces.spaces[s].count,
                    self->spaces.spaces[s].family);
    context_notice(self->work.context, "%s", text_string(&line));
    text_free(&line);
    return AUTOTUNE_OK;
}

static void rank_cpu(tuning *self)
{
    for (size_t i = 0; i < self->all_baselines.cpu_count; i++)
        ranking_add(&self->table, "cpu", &self->all_baselines.cpu[i], NULL);
}

static autotune_status tune_offline(tuning *self, autotune_error *error)
{
    job *work = &self->work;
    TRY(list_spaces(self, error));
    TRY(baselines_time_cpu(&self->all_baselines, work, error));
    if (work->incumbent.code.source)
        ranking_add_stored(&self->table, work->stored.shipped ? "shipped" : "stored");
    rank_cpu(self);
    return offline_compile(work, &self->spaces, &self->table, error);
}

static autotune_status store_final_winner(tuning *self, autotune_error *error)
{
    const job *work = &self->work;
    const candidate *first = &self->final.first->entry;
    const measurement *baseline = baselines_fastest_gpu(&self->all_baselines);
    winner best = {.on = work->order->on,
                   .task = work->order->task,
                   .under = work->under,
                   .which = first->result.which,
                   .code = first->code,
                   .time_us = first->result.time_us,
                   .spread = first->result.spread,
                   .error = first->result.error,
                   .floor_us = work->floor_us,
                   .baseline_us = baseline ? baseline->time_us : NAN,
                   .cpu_us = baselines_cpu_us(&self->all_baselines)};
    TEXT_COPY(best.baseline, baseline ? baseline->method : "");
    return store_finish_run(work->context->results, work->run, &best, error);
}

static void warn_about_winner(const tuning *self)
{
    const tune_context *context = self->work.context;
    const finalist *first = self->final.first;
    double time_us = first->entry.result.time_us, spread = first->entry.result.spread;
    const measurement *baseline = baselines_fastest_gpu(&self->all_baselines);
    if (baseline && baseline->time_us < time_us)
        context_notice(context, "the baseline %s beats every variant: %.1f us against %.1f us",
                       baseline->method, baseline->time_us, time_us);
    if (spread * time_us > IDLE_SPREAD * time_us + TIMER_SLACK_US ||
        fabs(time_us - first->earlier_us) > IDLE_DRIFT * time_us + TIMER_SLACK_US)
        context_notice(context,
                       "the GPU looks busy or throttled: the winner took %.1f us, then "
                       "%.1f us with a spread of %.0f%%; tune again with --fresh when it is idle",
                       first->earlier_us, time_us, 100 * spread);
}

static void rank_final(tuning *self)
{
    final_round *final = &self->final;
    for (finalist *one = finalists_next(final, NULL); one; one = finalists_next(final, one)) {
        text note = {0};
        if (one->incumbent)
            text_format(&note, "the stored winner%s", one->outdated ? ", in its earlier code" : "");
        decision_describe(final, one, &note);
        if (one == final->first && *self->work.test_harness.caveat)
            text_format(&note, "%sno reference", note.length ? "; " : "");
        ranking_add(&self->table, one == final->first ? "winner" : "finalist", &one->entry.result,
                    note.length ? text_string(&note) : NULL);
        text_free(&note);
    }
    for (size_t i = 0; i < self->all_baselines.gpu_count; i++)
        if (self->all_baselines.gpu[i].result.status == OUTCOME_OK)
            ranking_add(&self->table, "baseline", &self->all_baselines.gpu[i].result, NULL);
    rank_cpu(self);
    const measurement *baseline = baselines_fastest_gpu(&self->all_baselines);
    self->table.baseline_us = baseline ? baseline->time_us : NAN;
}

/* Ordered so that the slow things overlap: CUDA starts while the spaces are listed and the CPU is
 * timed, and the first variants compile while the references and baselines are computed. */
static autotune_status warm_up(tuning *self, autotune_error *error)
{
    job *work = &self->work;
    TRY(job_start_worker(work, error));
    TRY(list_spaces(self, error));
    TRY(baselines_time_cpu(&self->all_baselines, work, error));
    TRY(job_begin_run(work, error));
    TRY(baselines_compile(&self->all_baselines, work, error));
    TRY(job_compile(work, &work->incumbent, error));
    TRY(findings_open(&self->known, work, error));
    TRY(explorer_open(work, &self->spaces, &self->known, &self->search_loop, error));
    TRY(job_set_up(work, error));
    return baselines_tune(&self->all_baselines, work, error);
}

/* Leaves the worker, the finalists and the next fastest variants to the next size of a range. */
static void hand_on(tuning *self, relay *next)
{
    final_round *final = &self->final;
    next->gpu = self->work.gpu;
    self->work.gpu = NULL;
    next->count = 0;
    next->fastest[next->count++] = final->first->entry.result.which;
    for (finalist *one = finalists_next(final, NULL); one; one = finalists_next(final, one))
        if (one != final->first)
            next->fastest[next->count++] = one->entry.result.which;
    for (finding *one;
         next->count < RELAY_MAX_VARIANTS && (one = findings_next_best(&self->known));) {
        one->promoted = true;
        next->fastest[next->count++] = one->result.which;
    }
}

static autotune_status tune_on_gpu(tuning *self, autotune_error *error)
{
    job *work = &self->work;
    TRY(warm_up(self, error));
    TRY(explorer_run(self->search_loop, error));
    TRY(final_run(&self->final, work, &self->known, &self->all_baselines, error));
    if (work->order->tried)
        findings_list(&self->known, work->order->tried);
    if (!self->final.first) {
        TRY(store_finish_run(work->context->results, work->run, NULL, error));
        findings_announce(&self->known, work);
        return error_failed(error,
                            "no variant of %s ran correctly; `autotune query --all` gives "
                            "the reasons",
                            work->order->task.text);
    }
    TRY(store_final_winner(self, error));
    warn_about_winner(self);
    findings_announce(&self->known, work);
    rank_final(self);
    if (work->order->handed)
        hand_on(self, work->order->handed);
    return AUTOTUNE_OK;
}

static bool already_tuned(const job *work)
{
    const winner *stored = &work->stored;
    return work->incumbent.code.source && !stored->shipped && !*stored->stale &&
           strcmp(stored->under.data, work->order->data) == 0;
}

static autotune_status tune(tuning *self, autotune_error *error)
{
    const job *work = &self->work;
    const tune_order *order = work->order;
    if (work->context->interrupted)
        return error_interrupted(error);
    if (order->calibrates)
        return calibration_run(&self->work, &self->table, error);
    if (order->device_index < 0)
        return tune_offline(self, error);
    if (!order->resume || order->fresh || !already_tuned(work))
        return tune_on_gpu(self, error);
    context_notice(work->context, "%s is tuned already on %s; --fresh tunes it again",
                   order->task.text, order->on.name);
    ranking_add_stored(&self->table, "winner");
    return AUTOTUNE_OK;
}

autotune_status tune_problem(const tune_context *context, const tune_order *order,
                             autotune_table **rows, autotune_error *error)
{
    tuning *self = calloc(1, sizeof *self);
    if (!self)
        return error_no_memory(error);
    self->table.work = &self->work;
    autotune_status status = job_open(&self->work, context, order, error);
    if (!status)
        status = tune(self, error);
    if (!status)
        status = ranking_finish(&self->table, rows, error);

    job_close(&self->work);
    explorer_close(self->search_loop);
    finalists_free(&self->final);
    findings_free(&self->known);
    baselines_free(&self->all_baselines);
    space_list_free(&self->spaces);
    free(self);
    return status;
}

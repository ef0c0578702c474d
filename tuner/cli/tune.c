/* autotune tune: one problem, one in several precisions, or a suite. */
#include <stdio.h>
#include <stdlib.h>

#include "cli/columns.h"
#include "cli/console.h"
#include "cli/ranking.h"
#include "cli/signals.h"
#include "cli/support.h"

/* Several problems, each checked before the first is tuned. */
typedef struct batch {
    size_t count;
    struct task {
        settings request;
        char *problem;
    } * tasks;
    bool show_each; /* print every ranking as well as the summary */
} batch;

/* Takes over `request`. */
static autotune_status batch_add(batch *self, autotune_session *session, settings request,
                                 autotune_error *error)
{
    self->tasks = resize(self->tasks, self->count + 1, sizeof *self->tasks);
    struct task *added = &self->tasks[self->count++];
    *added = (struct task){.request = request};
    return autotune_problem(session, request.items, &added->problem, error);
}

static void batch_free(batch *self)
{
    for (size_t i = 0; i < self->count; i++) {
        settings_free(&self->tasks[i].request);
        autotune_free(self->tasks[i].problem);
    }
    free(self->tasks);
}

static autotune_status tune(const invocation *call, const autotune_setting *request,
                            autotune_table **ranking, autotune_error *error)
{
    if (call->operand_count == 0)
        return autotune_tune(call->session, request, ranking, error);
    return autotune_tune_files(call->session, call->operands, call->operand_count, request, ranking,
                               error);
}

/* With files, the shape is not known until they are read. */
static const char *label_of(const invocation *call, const struct task *task)
{
    return call->operand_count ? settings_get(&task->request, "dtype") : task->problem;
}

static autotune_status run_task(const invocation *call, const batch *self, size_t index,
                                autotune_table *summary, autotune_error *error)
{
    const struct task *task = &self->tasks[index];
    console_say("[%zu/%zu] %s", index + 1, self->count, label_of(call, task));
    autotune_table *ranking = NULL;
    autotune_status status = tune(call, task->request.items, &ranking, error);
    console_clear();
    if (status != AUTOTUNE_OK)
        return status;
    summary_add(summary, ranking);
    if (self->show_each) {
        ranking_print(ranking);
        putchar('\n');
        fflush(stdout);
    }
    autotune_table_free(ranking);
    return AUTOTUNE_OK;
}

/* Goes on past a problem that fails. The summary is printed even after Ctrl-C. */
static autotune_status batch_run(const invocation *call, const batch *self, autotune_error *error)
{
    autotune_table *summary = summary_new();
    size_t failed = 0;
    size_t refused = 0;
    for (size_t i = 0; i < self->count && !signals_interrupted(); i++) {
        autotune_status status = run_task(call, self, i, summary, error);
        if (status == AUTOTUNE_OK || status == AUTOTUNE_INTERRUPTED)
            continue;
        console_say("Failed: %s", error->message);
        summary_add_failure(summary, label_of(call, &self->tasks[i]), error->message);
        failed++;
        refused += status == AUTOTUNE_BAD_INPUT;
    }
    summary_print(summary, call->format);
    autotune_table_free(summary);
    if (failed == 0)
        return AUTOTUNE_OK;
    fflush(stdout);
    if (refused == self->count) /* the fault is in the flags that they share */
        return AUTOTUNE_BAD_INPUT;
    return give_up(error, "%zu of %zu problems failed, for the reasons above", failed, self->count);
}

static autotune_status tune_precisions(const invocation *call, autotune_error *error)
{
    batch all = {.show_each = call->format == FORMAT_TABLE};
    autotune_status status = AUTOTUNE_OK;
    for (size_t i = 0; i < call->precision_count && status == AUTOTUNE_OK; i++) {
        settings request = settings_copy(&call->given);
        settings_add(&request, "dtype", call->precisions[i]);
        status = batch_add(&all, call->session, request, error);
    }
    if (status == AUTOTUNE_OK)
        status = batch_run(call, &all, error);
    batch_free(&all);
    return status;
}

static settings suite_request(const invocation *call, const autotune_table *problems, size_t row)
{
    settings request = settings_copy(&call->given);
    if (!settings_get(&call->given, "fresh"))
        settings_add(&request, "resume", "1");
    for (size_t i = 0; i < autotune_table_columns(problems); i++) {
        const char *value = autotune_table_cell(problems, row, i).text;
        if (value)
            settings_add(&request, autotune_table_heading(problems, i), value);
    }
    return request;
}

static autotune_status tune_suite(const invocation *call, const char *path, autotune_error *error)
{
    if (call->precision_count > 1)
        return refuse(error, "--suite takes one precision, for rows that name none; give the "
                             "others rows of their own, with a dtype column");
    autotune_table *problems = NULL;
    autotune_status status =
        autotune_suite(call->session, path, call->given.items, &problems, error);
    batch all = {0};
    for (size_t row = 0; status == AUTOTUNE_OK && row < autotune_table_rows(problems); row++)
        status = batch_add(&all, call->session, suite_request(call, problems, row), error);
    if (status == AUTOTUNE_OK)
        status = batch_run(call, &all, error);
    batch_free(&all);
    autotune_table_free(problems);
    return status;
}

static autotune_status tune_one(const invocation *call, autotune_error *error)
{
    autotune_table *ranking = NULL;
    autotune_status status = tune(call, call->given.items, &ranking, error);
    console_clear();
    if (status != AUTOTUNE_OK)
        return status;
    if (call->format == FORMAT_TABLE)
        ranking_print(ranking);
    else
        columns_print(ranking, call->format, NULL);
    autotune_table_free(ranking);
    return AUTOTUNE_OK;
}

static autotune_status run(const invocation *call, autotune_error *error)
{
    const char *suite = settings_get(&call->given, "suite");
    if (suite && call->operand_count > 0)
        return refuse(error, "a suite gives its own sizes; drop --suite or %s", call->operands[0]);
    for (const flag *one = vector_flags; one->name && call->operand_count == 0; one++)
        if (settings_get(&call->given, one->name))
            return refuse(error, "--%s is for files of vectors; name one, or drop it", one->name);
    if (suite)
        return tune_suite(call, suite, error);
    if (settings_get(&call->given, "shard"))
        return refuse(error, "--shard divides a suite; give --suite FILE as well");
    return call->precision_count > 1 ? tune_precisions(call, error) : tune_one(call, error);
}

static const flag own_flags[] = {
    {"budget", "TIME", "how long to search each problem, as in 5m (by default 30s)", 0},
    {"variants", "N", "the most variants to try", 0},
    {"candidates", NULL, "only time what `show --candidates` lists, and store no winner", 0},
    {"fresh", NULL, "measure again what is already stored", 0},
    {"data", "KIND", "timed inputs: normal, uniform, embeddings, clusters, copies or offset", 0},
    {"arg", "NAME=NUMBER", "a scalar of --epilogue, as it is timed; may be repeated", 0},
    {"radius", "R", "the radius that a radius search is timed with", 0},
    {"strategy", "NAME", "how to choose variants: model (the default), random or exhaustive", 0},
    {"seed", "N", "the seed of the search", 0},
    {"suite", "FILE", "tune each problem in a CSV or TSV file that is not yet done", 0},
    {"shard", "I/N", "only the I-th of N parts of the suite, counting from 1", 0},
    {"require-gpu", NULL, "fail where there is no GPU", 0},
    {0},
};

const command tune_command = {
    .name = "tune",
    .usage = "--op OP [FLAGS] [A [B]] | --suite FILE [FLAGS]",
    .summary = "Find the fastest kernel for a problem, and store it",
    .flags = {problem_flags, own_flags, vector_flags, device_flags, narrowing_flags, script_flags,
              database_flags, format_flags},
    .most_operands = 2,
    .several_precisions = true,
    .run = run,
};

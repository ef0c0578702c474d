#include "support/results.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "store/database.h"

autotune_error results_error;

const device some_device = {"Test GPU", 90, 132, INT64_C(80) << 30, 50 << 20, 1.98e9, 3.35e12};
const conditions some_conditions = {"normal", "550.1", "12.4", "12.4.5"};

void results_expect(autotune_status got, autotune_status wanted, const char *words,
                    const char *file, int line)
{
    const char *message = got == AUTOTUNE_OK ? "" : results_error.message;
    if (got != wanted || !strstr(message, words))
        fail_msg("%s:%d: status %d, \"%s\"; wanted %d, \"%s\"", file, line, got, message, wanted,
                 words);
}

problem some_problem(const char *op, int m, int n, int k)
{
    problem task = {.dtype = "fp16", .math = "auto", .m = m, .n = n, .d = 300, .k = k};
    TEXT_COPY(task.op, op);
    snprintf(task.problem_class, sizeof task.problem_class, "--op %s --fp16", op);
    snprintf(task.text, sizeof task.text,
             k ? "--op %s --fp16 --shape %dx%dx300 --k %d" : "--op %s --fp16 --shape %dx%dx300", op,
             m, n, k);
    return task;
}

measurement some_measurement(int tile, double time_us)
{
    measurement result = {.which.family = "fma",
                          .method = "fp32 FMA",
                          .time_us = time_us,
                          .spread = 0.01,
                          .error = NAN,
                          .registers = 64};
    snprintf(result.which.config, sizeof result.which.config, "tile_m=%d,order=rows", tile);
    snprintf(result.hash, sizeof result.hash, "%016x", tile);
    return result;
}

winner some_winner(problem task, int tile, double time_us)
{
    measurement result = some_measurement(tile, time_us);
    winner best = {.on = some_device,
                   .task = task,
                   .under = some_conditions,
                   .which = result.which,
                   .code = {.source = "void kernel()\n{\n}\n", .plan = "run", .method = "fp32 FMA"},
                   .time_us = time_us,
                   .spread = 0.01,
                   .error = 1e-4,
                   .floor_us = 50,
                   .baseline = "cublas",
                   .baseline_us = 2 * time_us,
                   .cpu_us = NAN};
    TEXT_COPY(best.code.hash, result.hash);
    return best;
}

void set_code(winner *best, const char *source, const char *plan)
{
    best->code.source = (char *)source;
    best->code.plan = (char *)plan;
    program_hash(best->on.capability, plan, source, best->code.hash);
}

store *results_open_with(const char *name, staleness_checker checker, embedded_file extra)
{
    static embedded_file lists[2][64]; /* so that one of each sort can be open at once */
    embedded_file *files = lists[extra.path != NULL];
    size_t count = 0;
    for (const embedded_file *file = embedded_files; file->path; file++)
        if (strstr(file->path, "db/migrations/"))
            files[count++] = *file;
    files[count] = extra;
    files[count].length = extra.path ? strlen(extra.bytes) : 0;

    store *results = NULL;
    assert_done(database_open(scratch_path(name), checker, files, &results, &results_error));
    return results;
}

store *results_open(const char *name)
{
    return results_open_with(name, (staleness_checker){0}, (embedded_file){0});
}

/* `best` may be NULL. */
static void add_run(store *results, const device *on, const problem *task, const conditions *under,
                    const measurement *result, const winner *best)
{
    int64_t run = 0;
    int64_t id = 0;
    assert_done(store_begin_run(results, on, task, under, "model", &run, &results_error));
    assert_done(store_record(results, run, result, &id, &results_error));
    assert_done(store_finish_run(results, run, best, &results_error));
}

void results_tune(store *results, winner best)
{
    measurement result = some_measurement(0, best.time_us);
    result.which = best.which;
    add_run(results, &best.on, &best.task, &best.under, &result, &best);
}

void results_measure(store *results, problem task, measurement result)
{
    add_run(results, &some_device, &task, &some_conditions, &result, NULL);
}

const char *results_select(store *results, const char *sql)
{
    static text answer;
    text_free(&answer);
    autotune_table *rows = NULL;
    assert_done(store_query_sql(results, sql, &rows, &results_error));
    for (size_t row = 0; row < autotune_table_rows(rows); row++)
        for (size_t column = 0; column < autotune_table_columns(rows); column++) {
            autotune_cell cell = autotune_table_cell(rows, row, column);
            text_add(&answer, column ? "|" : ";", row || column);
            if (cell.kind == AUTOTUNE_INTEGER || cell.kind == AUTOTUNE_REAL)
                text_format(&answer, "%g", cell.real);
            else
                text_format(&answer, "%s", cell.text ? cell.text : "-");
        }
    autotune_table_free(rows);
    return text_string(&answer);
}

char *results_dump(store *results)
{
    char *dump = NULL;
    assert_done(store_dump(results, (store_filter){0}, false, &dump, &results_error));
    return dump;
}

autotune_status results_import_edited(store *results, const char *dump, const char *old,
                                      const char *new)
{
    const char *at = strstr(dump, old);
    assert_non_null(at);
    text edited = {0};
    text_format(&edited, "%.*s%s%s", (int)(at - dump), dump, new, at + strlen(old));
    autotune_status status = store_import(results, "given", edited.bytes, edited.length,
                                          &(store_counts){0}, &results_error);
    text_free(&edited);
    return status;
}

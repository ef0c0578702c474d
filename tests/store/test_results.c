/* What goes into the store comes out again: as values, as tables and through SQL. */
#include "support/results.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/text.h"

static autotune_error *const error = &results_error;

static void reading_creates_nothing_and_sees_later_writes(void **state)
{
    (void)state;
    store *reader = results_open("new/folder/db");
    assert_string_equal(results_select(reader, "SELECT count(*) FROM kernels"), "0");
    assert_int_equal(access(scratch_path("new"), F_OK), -1);

    store *writer = results_open("new/folder/db");
    results_tune(writer, some_winner(some_problem("dot", 1, 2, 0), 64, 100));
    assert_string_equal(results_select(reader, "SELECT count(*) FROM kernels"), "1");
    store_close(reader);
    store_close(writer);
}

static void the_last_winner_comes_back_whole(void **state)
{
    (void)state;
    store *results = results_open("db");
    winner given = some_winner(some_problem("euclid", 20, 50, 0), 128, 400.0 / 3);
    results_tune(results, some_winner(given.task, 64, 100));
    results_tune(results, given);

    winner got;
    bool found = false;
    assert_done(store_winner(results, &given.on, &given.task, &got, &found, error));
    assert_true(found && !got.shipped && isnan(got.cpu_us) && got.time_us == given.time_us);
    assert_memory_equal(&got.on, &given.on, sizeof got.on);
    assert_memory_equal(&got.task, &given.task, sizeof got.task);
    assert_memory_equal(&got.under, &given.under, sizeof got.under);
    assert_memory_equal(&got.which, &given.which, sizeof got.which);
    assert_string_equal(got.code.source, given.code.source);
    assert_string_equal(got.code.plan, given.code.plan);
    assert_string_equal(got.code.hash, given.code.hash);
    assert_string_equal(got.stale, "");
    winner_free(&got);
    assert_string_equal(results_select(results, "SELECT m, k, speedup, origin FROM winners"),
                        "20|-|2|local");

    given.on.sm_count = 16; /* a slice of the same card */
    assert_done(store_winner(results, &given.on, &given.task, &got, &found, error));
    assert_false(found);
    store_close(results);
}

static int64_t record(store *results, int64_t run, int64_t id, int tile, double time_us,
                      outcome status, phase when)
{
    measurement result = some_measurement(tile, time_us);
    result.status = status;
    result.when = when;
    assert_done(store_record(results, run, &result, &id, error));
    return id;
}

static void a_variant_comes_as_its_latest_measurement_or_as_wrong(void **state)
{
    (void)state;
    store *results = results_open("db");
    problem task = some_problem("dot", 1, 2, 0);
    conditions under = {"normal", "550.1", "12.4", ""};
    int64_t run = 0;
    assert_done(store_begin_run(results, &some_device, &task, &under, "model", &run, error));
    int64_t id = record(results, run, 0, 1, NAN, OUTCOME_STARTED, PHASE_SEARCH);
    assert_int_equal(record(results, run, id, 1, 10, OUTCOME_OK, PHASE_SEARCH), id);
    record(results, run, 0, 1, 11, OUTCOME_OK, PHASE_FINAL);
    record(results, run, 0, 2, NAN, OUTCOME_WRONG, PHASE_FINAL);
    record(results, run, 0, 2, 5, OUTCOME_OK, PHASE_SEARCH);
    record(results, run, 0, 3, NAN, OUTCOME_STARTED, PHASE_SEARCH);
    record(results, run, 0, 4, 7, OUTCOME_OK, PHASE_BASELINE);
    record(results, run, 0, 5, 9, OUTCOME_OK, PHASE_SEARCH);
    assert_string_equal(results_select(results, "SELECT count(*) FROM measurements"), "7");

    measurement *rows = NULL;
    size_t count = 0;
    assert_done(store_measurements(results, &some_device, &task, &under, &rows, &count, error));
    assert_int_equal(count, 3);
    assert_true(rows[0].time_us == 9);
    assert_true(rows[1].time_us == 11 && rows[1].when == PHASE_FINAL && rows[1].registers == 64);
    assert_true(rows[2].status == OUTCOME_WRONG && isnan(rows[2].time_us));
    free(rows);
    assert_done(
        store_measurements(results, &some_device, &task, &some_conditions, &rows, &count, error));
    assert_int_equal(count, 0);

    char flaw[LINE_SIZE];
    assert_done(store_flaw(results, &some_device, &task, some_measurement(2, 0).hash, flaw, error));
    assert_string_equal(flaw, "wrong");
    record(results, run, 0, 2, 5, OUTCOME_OK, PHASE_FINAL);
    assert_done(store_flaw(results, &some_device, &task, some_measurement(2, 0).hash, flaw, error));
    assert_string_equal(flaw, "");

    measurement orphan = some_measurement(1, 1);
    id = 0;
    assert_refused(store_record(results, run + 1, &orphan, &id, error), AUTOTUNE_FAILED, "run");
    store_close(results);
}

static void neighbours_come_most_alike_first(void **state)
{
    (void)state;
    problem task = some_problem("euclid", 1000, 1000, 0);
    winner ranked[] = {some_winner(some_problem("euclid", 1500, 1000, 0), 0, 1),
                       some_winner(some_problem("euclid", 600, 1000, 0), 1, 1),
                       some_winner(task, 2, 1), some_winner(task, 3, 1),
                       some_winner(some_problem("dot", 1000, 1000, 0), 4, 1)};
    ranked[2].on.sm_count = 114;
    ranked[3].on.capability = 80;
    store *results = results_open("db");
    for (size_t i = 0; i < COUNT_OF(ranked); i++)
        results_tune(results, ranked[i * 3 % COUNT_OF(ranked)]);

    neighbour *rows = NULL;
    size_t count = 0;
    assert_done(store_neighbours(results, &some_device, &task, &rows, &count, error));
    assert_int_equal(count, COUNT_OF(ranked));
    for (size_t i = 0; i < COUNT_OF(ranked); i++)
        assert_string_equal(rows[i].which.config, ranked[i].which.config);
    free(rows);
    store_close(results);
}

static void a_filter_matches_whole_flags(void **state)
{
    (void)state;
    store *results = results_open("db");
    results_tune(results, some_winner(some_problem("knn-dot", 1, 2, 10), 1, 1));
    results_tune(results, some_winner(some_problem("knn-dot", 1, 2, 100), 1, 1));
    results_tune(results, some_winner(some_problem("dot", 1, 2, 0), 1, 1));
    const struct {
        store_filter filter;
        size_t rows;
    } cases[] = {{{0}, 3},
                 {{.flags = "--k 10\n"}, 1},
                 {{.flags = "--k 1\n"}, 0},
                 {{.flags = "--op knn\n"}, 0},
                 {{.flags = "--op knn-dot\n--fp16\n"}, 2},
                 {{.flags = "--fp16\n!--k\n"}, 1},
                 {{.flags = "--op %\n"}, 0},
                 {{.on = &some_device, .family = "fma"}, 3},
                 {{.family = "' OR 1 --"}, 0},
                 {{.on = &(device){.name = "Test GPU"}}, 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        autotune_table *winners = NULL;
        autotune_table *measurements = NULL;
        assert_done(store_query_winners(results, cases[i].filter, &winners, error));
        assert_done(store_query_measurements(results, cases[i].filter, &measurements, error));
        assert_int_equal(autotune_table_rows(winners), cases[i].rows);
        assert_int_equal(autotune_table_rows(measurements), cases[i].rows);
        autotune_table_free(winners);
        autotune_table_free(measurements);
    }
    store_close(results);
}

static void sql_only_reads(void **state)
{
    (void)state;
    store *results = results_open("db");
    results_tune(results, some_winner(some_problem("dot", 1, 2, 0), 1, 1));
    text vacuum = {0};
    text_format(&vacuum, "VACUUM INTO '%s'", scratch_path("copy"));
    const char *refused[] = {"DELETE FROM picks",
                             "WITH a AS (SELECT 1) UPDATE picks SET time_us = 9 RETURNING *",
                             "DROP VIEW winners",
                             "CREATE TEMP TABLE a (b)",
                             "ATTACH ':memory:' AS other",
                             "PRAGMA user_version = 7",
                             "PRAGMA journal_mode = wal",
                             "UPDATE sqlite_master SET sql = ''",
                             "BEGIN",
                             "SELECT 1; PRAGMA query_only = 1",
                             "SELECT 1; SELECT 2",
                             " -- nothing",
                             "SELEC 1",
                             "SELECT nothing_here FROM winners",
                             "SELECT json('{')",
                             vacuum.bytes};
    autotune_table *rows = NULL;
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_refused(store_query_sql(results, refused[i], &rows, error), AUTOTUNE_BAD_INPUT,
                       "--sql");
    text_free(&vacuum);
    assert_int_equal(access(scratch_path("copy"), F_OK), -1);

    assert_string_equal(results_select(results, "SELECT time_us FROM winners; -- fine"), "1");
    assert_string_equal(results_select(results, "SELECT value FROM json_each('[1, 2]')"), "1;2");
    assert_string_equal(
        results_select(results, "SELECT name FROM pragma_table_info('winners') LIMIT 1"), "device");
    results_tune(results, some_winner(some_problem("dot", 1, 2, 0), 1, 1));
    store_close(results);
}

static void an_endless_statement_can_be_interrupted(void **state)
{
    (void)state;
    store *results = results_open("db");
    volatile sig_atomic_t interrupted = 1;
    autotune_table *rows = NULL;
    store_heed(results, &interrupted);
    const char *endless = "WITH a(b) AS (SELECT 1 UNION ALL SELECT b FROM a) SELECT max(b) FROM a";
    assert_refused(store_query_sql(results, endless, &rows, error), AUTOTUNE_INTERRUPTED, "");
    results_tune(results, some_winner(some_problem("dot", 1, 2, 0), 1, 1)); /* writes go on */
    store_close(results);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(reading_creates_nothing_and_sees_later_writes),
        scratch_test(the_last_winner_comes_back_whole),
        scratch_test(a_variant_comes_as_its_latest_measurement_or_as_wrong),
        scratch_test(neighbours_come_most_alike_first),
        scratch_test(a_filter_matches_whole_flags),
        scratch_test(sql_only_reads),
        scratch_test(an_endless_statement_can_be_interrupted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

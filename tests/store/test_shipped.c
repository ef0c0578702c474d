/* Shipped results show through, and winners are labelled stale at little cost. */
#include "support/results.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "store/database.h"

static autotune_error *const error = &results_error;
static char *shipped; /* a dump with a winner each for dot and euclid */
static int questions;
static bool answer;

static bool count_question(void *context, const char *problem_text, int capability,
                           const variant *which, const char *hash)
{
    (void)context, (void)problem_text, (void)capability, (void)which, (void)hash;
    questions++;
    return answer;
}

static store *open_under(const char *fingerprint)
{
    questions = 0;
    return results_open_with("db", (staleness_checker){count_question, NULL, fingerprint},
                             (embedded_file){"db/shipped/test.txt", shipped, 0});
}

static int set_up(void **state)
{
    int result = scratch_create(state);
    setenv("XDG_CACHE_HOME", scratch_path("cache"), 1);
    answer = true;
    store *maker = results_open_with("maker", (staleness_checker){count_question, NULL, "first"},
                                     (embedded_file){0});
    results_tune(maker, some_winner(some_problem("dot", 1, 2, 0), 1, 10));
    results_tune(maker, some_winner(some_problem("euclid", 1, 2, 0), 2, 20));
    free(shipped);
    shipped = results_dump(maker);
    store_close(maker);
    unlink(scratch_path("cache/autotune/staleness"));
    return result;
}

static void a_shipped_winner_keeps_its_search_until_the_user_has_a_winner(void **state)
{
    (void)state;
    store *results = open_under("first");
    results_measure(results, some_problem("dot", 1, 2, 0), some_measurement(3, 30));
    const char *sql = "SELECT time_us, origin FROM measurements WHERE op = 'dot' ORDER BY 1";
    assert_string_equal(results_select(results, sql), "10|shipped;30|local");
    store_close(results);
}

static void shipped_results_show_where_the_user_has_none(void **state)
{
    (void)state;
    store *results = open_under("first");
    results_tune(results, some_winner(some_problem("dot", 1, 2, 0), 3, 30));
    const char *mixed = "dot|30|local;euclid|20|shipped";
    assert_string_equal(results_select(results, "SELECT op, time_us, origin FROM winners"), mixed);
    assert_int_equal(results->shipped_tables, TABLE_RUNS | TABLE_PICKS);
    assert_string_equal(results_select(results, "SELECT op, time_us, origin FROM measurements"),
                        mixed);

    winner best = some_winner(some_problem("euclid", 1, 2, 0), 2, 20);
    winner got;
    bool found = false;
    assert_done(store_winner(results, &best.on, &best.task, &got, &found, error));
    assert_true(found && got.shipped);
    assert_string_equal(got.code.source, best.code.source);
    winner_free(&got);

    stored_device *devices = NULL;
    size_t count = 0;
    assert_done(store_devices(results, &devices, &count, error));
    assert_true(count == 1 && devices[0].winners == 2 && devices[0].shipped);
    assert_memory_equal(&devices[0].on, &some_device, sizeof some_device);
    free(devices);

    char *dump = results_dump(results);
    assert_null(strstr(dump, "euclid"));
    free(dump);
    store_close(results);
}

static void sql_loads_what_it_reads(void **state)
{
    (void)state;
    store *results = open_under("first");
    assert_string_equal(results_select(results, "SELECT count(*) FROM measurements"), "2");
    assert_string_equal(results_select(results, "SELECT plan FROM kernels"), "run;run");
    store_close(results);
}

static void the_checker_is_asked_once_and_only_of_rows_returned(void **state)
{
    (void)state;
    const char *of_dot = "SELECT stale FROM winners WHERE op = 'dot'";
    const struct {
        const char *fingerprint;
        int questions;
        const char *stale;
    } sessions[] = {{"first", 0, "-"},
                    {"second", 1, "the code has changed"},
                    {"second", 0, "the code has changed"},
                    {NULL, 1, "the code has changed"},
                    {NULL, 1, "the code has changed"},
                    {"third", 1, "the code has changed"}};
    answer = false;
    for (size_t i = 0; i < COUNT_OF(sessions); i++) {
        store *results = open_under(sessions[i].fingerprint);
        autotune_table *rows = NULL;
        assert_done(
            store_query_winners(results, (store_filter){.flags = "--op dot"}, &rows, error));
        autotune_table_free(rows);
        assert_string_equal(results_select(results, of_dot), sessions[i].stale);
        assert_string_equal(results_select(results, "SELECT count(op) FROM winners"), "2");
        assert_int_equal(questions, sessions[i].questions);
        store_close(results);
    }
}

static void an_old_winner_stored_again_stays_stale(void **state)
{
    (void)state;
    answer = false;
    store *results = open_under("second");
    results_tune(results, some_winner(some_problem("dot", 1, 2, 0), 1, 10));
    assert_string_equal(results_select(results, "SELECT stale FROM winners WHERE origin = 'local'"),
                        "the code has changed");
    store_close(results);
}

static void newer_libraries_make_winners_stale(void **state)
{
    (void)state;
    const struct {
        conditions under;
        const char *stale;
    } cases[] = {{{"normal", "560.2", "12.4", "12.4.5"}, "the driver is now 560.2"},
                 {{"normal", "550.1", "13.0", "12.4.5"}, "NVRTC is now 13.0"},
                 {{"normal", "550.1", "12.4", "13.1"}, "cuBLAS is now 13.1"},
                 {{"uniform", "550.1", "12.4", ""}, "-"}};
    store *results = open_under("first");
    problem task = some_problem("dot", 1, 2, 0);
    results_tune(results, some_winner(task, 3, 30));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int64_t run = 0;
        assert_done(
            store_begin_run(results, &some_device, &task, &cases[i].under, "", &run, error));
        assert_string_equal(results_select(results, "SELECT DISTINCT stale FROM winners"),
                            cases[i].stale);
        assert_string_equal(results_select(results, "SELECT stale FROM main.winners"),
                            cases[i].stale);
    }
    store_close(results);
}

static void the_real_shipped_results_load(void **state)
{
    (void)state;
    store *results = NULL;
    assert_done(store_open(scratch_path("db"), (staleness_checker){0}, &results, error));
    assert_string_equal(
        results_select(results, "SELECT count(*) FROM kernels WHERE source IS NULL"), "0");
    assert_string_equal(
        results_select(results, "SELECT count(*) FROM measurements WHERE origin <> 'shipped'"),
        "0");
    store_close(results);
}

static void a_dump_of_winners_renews_the_fingerprints_of_current_code(void **state)
{
    (void)state;
    const struct {
        const char *fingerprint;
        bool is_current, winners_only;
        const char *dumped;
    } cases[] = {{"second", true, true, "\tfingerprint=second\t"},
                 {"second", true, false, "\tfingerprint=first\t"},
                 {"third", false, true, "\tfingerprint=first\t"},
                 {NULL, true, true, "\tfingerprint=first\t"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        answer = cases[i].is_current;
        store *maker = results_open_with(
            "maker", (staleness_checker){count_question, NULL, cases[i].fingerprint},
            (embedded_file){0});
        char *dump = NULL;
        assert_done(store_dump(maker, (store_filter){0}, cases[i].winners_only, &dump, error));
        assert_non_null(strstr(dump, cases[i].dumped));
        free(dump);
        store_close(maker);
    }
}

#define shipped_test(test) cmocka_unit_test_setup_teardown(test, set_up, scratch_remove)

int main(void)
{
    const struct CMUnitTest tests[] = {
        shipped_test(shipped_results_show_where_the_user_has_none),
        shipped_test(a_shipped_winner_keeps_its_search_until_the_user_has_a_winner),
        shipped_test(sql_loads_what_it_reads),
        shipped_test(the_checker_is_asked_once_and_only_of_rows_returned),
        shipped_test(an_old_winner_stored_again_stays_stale),
        shipped_test(newer_libraries_make_winners_stale),
        scratch_test(the_real_shipped_results_load),
        shipped_test(a_dump_of_winners_renews_the_fingerprints_of_current_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

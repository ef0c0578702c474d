/* Dumps round-trip, and merging is idempotent and independent of order. */
#include "support/results.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/text.h"
#include "replay/recorded.h"

static autotune_error *const error = &results_error;
static store_counts added;

static autotune_status import(store *results, const char *dump)
{
    return store_import(results, "given", dump, strlen(dump), &added, error);
}

static void merge(store *results, const char *name)
{
    assert_done(store_merge(results, scratch_path(name), &added, error));
}

static void assert_dump(store *results, const char *wanted)
{
    char *dump = results_dump(results);
    assert_string_equal(dump, wanted);
    free(dump);
}

static int draw(int bound)
{
    return (int)(lrand48() % bound);
}

static void draw_text(char *to, size_t size)
{
    static const char awkward[] = "\t\n\n\r\\|:= '\"%an\xff\xc3\xa9";
    size_t length = (size_t)draw((int)size);
    for (size_t i = 0; i < length; i++)
        to[i] = awkward[draw(sizeof awkward - 1)];
    to[length] = '\0';
}

static void any_text_and_any_number_round_trip(void **state)
{
    (void)state;
    srand48(1);
    store *first = results_open("first");
    char source[12], plan[3];
    for (int i = 0; i < 40; i++) {
        winner best = some_winner(some_problem("dot", i, 2, 0), i, ldexp(drand48(), i * 50 - 1000));
        draw_text(source, sizeof source);
        draw_text(plan, sizeof plan);
        draw_text(best.on.name, 9);
        draw_text(best.which.config, 9);
        set_code(&best, source, plan);
        best.error = i ? -drand48() : INFINITY;
        results_tune(first, best);
    }
    char *dump = results_dump(first);
    store *second = results_open("second");
    assert_done(import(second, dump));
    assert_true(added.runs == 40 && added.measurements == 40 && added.winners == 40);
    assert_dump(second, dump);

    /* Equal dumps would hide what the writer itself loses. */
    const char *exact = "SELECT hex(device), hex(config), hex(source), hex(plan), quote(time_us),"
                        " quote(error) FROM kernels ORDER BY run";
    char *values = strdup(results_select(first, exact));
    assert_string_equal(results_select(second, exact), values);
    free(values);
    free(dump);
    store_close(first);
    store_close(second);
}

static void a_dump_of_winners_has_their_code_line_by_line_and_no_more(void **state)
{
    (void)state;
    store *results = results_open("db");
    results_tune(results, some_winner(some_problem("dot", 1, 2, 0), 1, 10));
    results_tune(results, some_winner(some_problem("dot", 1, 2, 0), 2, 20));
    results_tune(results, some_winner(some_problem("euclid", 1, 2, 0), 3, 30));
    char *dump = NULL;
    assert_done(store_dump(results, (store_filter){.flags = "--op dot"}, true, &dump, error));
    assert_non_null(strstr(dump, "\nsource:\n|void kernel()\n|{\n|}\n|\nplan:\n|run\n"));
    store *other = results_open("other");
    assert_done(import(other, dump));
    assert_true(added.runs == 1 && added.measurements == 0 && added.winners == 1);
    assert_string_equal(results_select(other, "SELECT time_us FROM winners"), "20");
    free(dump);
    store_close(results);
    store_close(other);
}

static void our_t4_reads_back_as_a_recorded_space(void **state)
{
    (void)state;
    store *results = results_open("db");
    results_tune(results, some_winner(some_problem("dot", 1, 2, 0), 64, 500));
    results_tune(results, some_winner(some_problem("dot", 1, 2, 0), 128, 250));
    char *json = NULL;
    assert_done(store_dump_t4(results, (store_filter){0}, false, &json, error));
    const char *path = scratch_write("space.json", json, strlen(json));

    recorded read = {0};
    size_t index = 0;
    assert_done(recorded_read(path, &(sig_atomic_t){0}, &read, error));
    assert_true(read.spaces.count == 1 && read.spaces.spaces[0].count == 2);
    assert_true(space_find(&read.spaces.spaces[0], "tile_m=128,order=rows", &index));
    assert_true(read.times[0][index] == 0.25 && read.times[0][1 - index] == 0.5);
    recorded_free(&read);
    free(json);
    store_close(results);
}

static void t4_calls_a_variant_wrong_only_while_its_code_is_the_same(void **state)
{
    (void)state;
    store *results = results_open("db");
    measurement wrong = some_measurement(64, 500), right = wrong;
    wrong.status = OUTCOME_WRONG;
    results_measure(results, some_problem("dot", 1, 2, 0), wrong);
    for (int is_changed = 0; is_changed < 2; is_changed++) {
        char *json = NULL;
        if (is_changed)
            right.hash[0] = 'e';
        results_measure(results, some_problem("dot", 1, 2, 0), right);
        assert_done(store_dump_t4(results, (store_filter){0}, false, &json, error));
        assert_int_equal(strstr(json, "\"invalidity\":\"correct\"") != NULL, is_changed);
        free(json);
    }
    store_close(results);
}

static void a_bad_dump_adds_nothing(void **state)
{
    (void)state;
    const struct {
        const char *old, *new, *words;
    } edits[] = {{"autotune", "SQLite", "given:1: not the start"},
                 {"dump 2", "dump 999", "later version"},
                 {"\n", "\r\n", "CRLF"},
                 {"\nend\n", "\n", "cut short"},
                 {"\nattempts", "\nattempt", "given:4: unknown kind"},
                 {"\tspread=", "\tspeed=", "unknown column: speed"},
                 {"time_us=10", "time_us=ten", "time_us"},
                 {"sm_count=132", "sm_count=many", "sm_count"},
                 {"status=ok", "status=fine", "status"},
                 {"\tfamily=fma", "", "family"},
                 {"=fma", "=f\\ma", "escape"},
                 {"runs\tid=", "runs\tk=", "start with"},
                 {"picks\trun=", "picks\trun=-", "FOREIGN KEY"}};
    store *maker = results_open("maker");
    results_tune(maker, some_winner(some_problem("dot", 1, 2, 0), 1, 10));
    char *good = results_dump(maker);
    store *results = results_open("db");
    assert_refused(import(results, "notes\n"), AUTOTUNE_BAD_INPUT, "not the start");
    assert_int_equal(access(scratch_path("db"), F_OK), -1);
    for (size_t i = 0; i < COUNT_OF(edits); i++)
        assert_refused(results_import_edited(results, good, edits[i].old, edits[i].new),
                       AUTOTUNE_BAD_INPUT, edits[i].words);
    for (size_t length = 0; length < strlen(good) - 1; length += 7)
        assert_refused(store_import(results, "given", good, length, &added, error),
                       AUTOTUNE_BAD_INPUT, "given");
    assert_string_equal(results_select(results, "SELECT count(*) FROM runs"), "0");
    free(good);
    store_close(maker);
    store_close(results);
}

static void the_faster_rival_wins_until_a_later_run_has_its_say(void **state)
{
    (void)state;
    problem task = some_problem("dot", 1, 2, 0);
    store *fast = results_open("fast");
    store *slow = results_open("slow");
    results_tune(fast, some_winner(task, 1, 10));
    results_tune(slow, some_winner(task, 2, 20));
    merge(slow, "fast");
    assert_string_equal(results_select(slow, "SELECT time_us FROM winners"), "10");
    results_tune(slow, some_winner(task, 3, 30));
    merge(slow, "fast");
    merge(fast, "slow");
    assert_string_equal(results_select(slow, "SELECT time_us FROM winners"), "30");
    assert_string_equal(results_select(fast, "SELECT time_us FROM winners"), "30");
    store_close(fast);
    store_close(slow);
}

static void a_run_cannot_supersede_a_winner_that_it_never_met(void **state)
{
    (void)state;
    problem task = some_problem("dot", 1, 2, 0);
    store *results = results_open("db");
    results_tune(results, some_winner(task, 1, 5));
    winner slow = some_winner(task, 2, 20);
    int64_t run = 0;
    assert_done(store_begin_run(results, &slow.on, &task, &slow.under, "", &run, error));
    results_tune(results, some_winner(task, 3, 10));
    assert_done(store_finish_run(results, run, &slow, error));
    assert_string_equal(results_select(results, "SELECT time_us FROM winners"), "10");
    store_close(results);
}

static void a_dump_carries_a_column_that_a_migration_adds(void **state)
{
    (void)state;
    const char *tables[] = {"runs", "attempts", "picks"};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        char sql[NAME_SIZE];
        snprintf(sql, sizeof sql, "ALTER TABLE %s ADD watts INTEGER DEFAULT 700", tables[i]);
        store *results =
            results_open_with(tables[i], (staleness_checker){0},
                              (embedded_file){"db/migrations/999_invented.sql", sql, 0});
        results_tune(results, some_winner(some_problem("dot", 1, 2, 0), 1, 10));
        char *dump = results_dump(results);
        assert_non_null(strstr(dump, "\twatts=700\n"));
        free(dump);
        store_close(results);
    }
}

enum { MACHINES = 3 };
static const char *const machine_names[MACHINES] = {"a", "b", "c"};

/* Machines tune rival winners, and merge each other's runs, some of them half done. */
static void make_history(store *machines[MACHINES])
{
    for (int step = 0; step < 8; step++) {
        int machine = draw(MACHINES);
        store *here = machines[machine];
        winner best = some_winner(some_problem("dot", 1 + draw(2), 2, 0), draw(9), 1 + draw(3));
        measurement result = some_measurement(1, NAN);
        int64_t run = 0;
        int64_t id = 0;
        result.status = OUTCOME_STARTED;
        assert_done(store_begin_run(here, &best.on, &best.task, &best.under, "", &run, error));
        assert_done(store_record(here, run, &result, &id, error));
        merge(machines[draw(MACHINES)], machine_names[machine]);
        result = some_measurement(1, 5);
        assert_done(store_record(here, run, &result, &id, error));
        assert_done(store_finish_run(here, run, draw(4) ? &best : NULL, error));
    }
}

static void merging_is_idempotent_and_independent_of_order(void **state)
{
    (void)state;
    srand48(2);
    store *machines[MACHINES];
    for (int i = 0; i < MACHINES; i++) {
        machines[i] = results_open(machine_names[i]);
        results_tune(machines[i], some_winner(some_problem("dot", 1, 2, 0), i, 2));
    }
    for (int round = 0; round < 4; round++) {
        make_history(machines);
        char *agreed = NULL;
        for (int order = 0; order < 2 * MACHINES; order++) {
            remove(scratch_path("all"));
            store *all = results_open("all");
            for (int i = 0; i < MACHINES; i++)
                merge(all, machine_names[(order + i * (1 + order / MACHINES)) % MACHINES]);
            agreed = agreed ? agreed : results_dump(all);
            merge(all, machine_names[draw(MACHINES)]);
            assert_true(added.runs == 0 && added.measurements == 0 && added.winners == 0);
            assert_dump(all, agreed);
            assert_null(strstr(agreed, "status=started"));
            store_counts held;
            assert_done(store_check(all, &held, error));
            assert_int_equal(held.measurements, MACHINES + 8 * (round + 1));
            store_close(all);
        }
        free(agreed);
    }
    for (int i = 0; i < MACHINES; i++)
        store_close(machines[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(any_text_and_any_number_round_trip),
        scratch_test(a_dump_of_winners_has_their_code_line_by_line_and_no_more),
        scratch_test(our_t4_reads_back_as_a_recorded_space),
        scratch_test(t4_calls_a_variant_wrong_only_while_its_code_is_the_same),
        scratch_test(a_bad_dump_adds_nothing),
        scratch_test(the_faster_rival_wins_until_a_later_run_has_its_say),
        scratch_test(a_run_cannot_supersede_a_winner_that_it_never_met),
        scratch_test(a_dump_carries_a_column_that_a_migration_adds),
        scratch_test(merging_is_idempotent_and_independent_of_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

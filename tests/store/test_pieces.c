/* A dump stores repeated code once, reads back exactly, and is refused when its pieces are bad. */
#include "support/results.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/hash.h"
#include "core/text.h"

#define SHARED "#line 1 \"a.cuh\"\nshared\n"
#define CODE "SELECT hex(source), hex(plan) FROM kernels ORDER BY m"

static autotune_error *const error = &results_error;

static autotune_status import(store *results, const char *dump, size_t length)
{
    return store_import(results, "given", dump, length, &(store_counts){0}, error);
}

static void add_winner(store *results, int m, const char *source, const char *plan)
{
    winner best = some_winner(some_problem("dot", m, 2, 0), 1, 10);
    set_code(&best, source, plan);
    results_tune(results, best);
}

/* Closes `results`, and returns its dump. */
static char *assert_round_trip(store *results)
{
    char *dump = results_dump(results);
    char *code = strdup(results_select(results, CODE));
    remove(scratch_path("copy"));
    store *copy = results_open("copy");
    assert_done(import(copy, dump, strlen(dump)));
    assert_string_equal(results_select(copy, CODE), code);
    char *again = results_dump(copy);
    assert_string_equal(again, dump);
    free(again);
    free(code);
    store_close(copy);
    store_close(results);
    return dump;
}

static int occurrences(const char *dump, const char *wanted)
{
    int count = 0;
    for (const char *at = dump; (at = strstr(at, wanted)); at++)
        count++;
    return count;
}

static char *dump_of_two_kernels(const char *name)
{
    store *results = results_open(name);
    add_winner(results, 1, SHARED "#line 7 \"b.cuh\"\nfirst", "run");
    add_winner(results, 2, SHARED "#line 7 \"b.cuh\"\nsecond", "run");
    return assert_round_trip(results);
}

static void repeated_code_is_written_once_and_the_rest_in_place(void **state)
{
    (void)state;
    char *dump = dump_of_two_kernels("db");
    assert_ptr_equal(strstr(dump, "autotune dump 2 with pieces\n\npiece "), dump);
    assert_int_equal(occurrences(dump, "\npiece "), 2);
    assert_int_equal(occurrences(dump, "|shared\n"), 1);
    assert_int_equal(occurrences(dump, "\n="), 4);
    assert_non_null(strstr(dump, "\n|#line 7 \"b.cuh\"\n|second\nplan:\n="));
    free(dump);
}

static void pieces_are_listed_by_template_and_line(void **state)
{
    (void)state;
    const char *source = "#line 10 \"b\"\n#line 9 \"b\"\n#line 30 \"a\"\n#line 2 \"b\"";
    const char *listed[] = {"|#line 30 \"a\"", "|#line 2 ", "|#line 9 ", "|#line 10 ", "\nruns"};
    store *results = results_open("db");
    add_winner(results, 1, source, "one");
    add_winner(results, 2, source, "two");
    char *dump = assert_round_trip(results);
    const char *at = dump;
    for (size_t i = 0; i < COUNT_OF(listed); i++)
        assert_non_null(at = strstr(at, listed[i]));
    free(dump);
}

/* Made of what the format itself is made of, from so few words that pieces often repeat. */
static void draw_code(text *code)
{
    static const char *const words[] = {"\n",
                                        "\n",
                                        "\n#line 1 \"a\"\n",
                                        "\n#line 2 \"a\"",
                                        "#line ",
                                        "\n=0",
                                        "|",
                                        "\n\npiece 0",
                                        "x",
                                        "\nend\n",
                                        "\r",
                                        "\nplan:"};
    text_add(code, "", 0);
    for (long left = lrand48() % 9; left > 0; left--)
        text_format(code, "%s", words[lrand48() % (long)COUNT_OF(words)]);
}

static void any_code_round_trips(void **state)
{
    (void)state;
    srand48(3);
    int references = 0;
    for (int round = 0; round < 8; round++) {
        remove(scratch_path("db"));
        store *results = results_open("db");
        for (int m = 1; m <= 3 * round; m++) {
            text source = {0}, plan = {0};
            draw_code(&source);
            draw_code(&plan);
            add_winner(results, m, text_string(&source), text_string(&plan));
            text_free(&source);
            text_free(&plan);
        }
        char *dump = assert_round_trip(results);
        references += occurrences(dump, "\n=");
        free(dump);
    }
    assert_true(references > 50);
}

static uint32_t name_of(const char *lines)
{
    uint64_t hash = hash_add(HASH_START, lines, strlen(lines));
    return (uint32_t)(hash ^ hash >> 32);
}

static void two_pieces_with_one_hash_stay_apart(void **state)
{
    (void)state;
    assert_int_equal(name_of("|k26304\n"), name_of("|k51924\n"));
    store *results = results_open("db");
    add_winner(results, 1, "k26304", "k51924");
    add_winner(results, 2, "k51924", "k26304");
    char *dump = assert_round_trip(results);
    char definition[NAME_SIZE];
    snprintf(definition, sizeof definition, "piece %08x\n|k26304\n", name_of("|k26304\n"));
    assert_non_null(strstr(dump, definition));
    assert_int_equal(occurrences(dump, "|k51924\n"), 2);
    free(dump);
}

static void joined_dumps_each_have_their_own_pieces(void **state)
{
    (void)state;
    char *first = dump_of_two_kernels("first"), *second = dump_of_two_kernels("second");
    store *results = results_open("db");
    text joined = {0};
    text_format(&joined, "%sautotune dump 2\n%s", first, strstr(second, "\nruns"));
    assert_refused(import(results, joined.bytes, joined.length), AUTOTUNE_BAD_INPUT,
                   "defines no such piece");
    text_free(&joined);
    text_format(&joined, "%s%s", first, second);
    assert_done(import(results, joined.bytes, joined.length));
    assert_string_equal(results_select(results, "SELECT count(*) FROM main.programs"), "4");
    text_free(&joined);
    free(first);
    free(second);
    store_close(results);
}

static void bad_or_missing_pieces_add_nothing(void **state)
{
    (void)state;
    const struct {
        const char *old, *new, *words;
    } edits[] = {
        {"\n=", "\n=x", "given:14: this dump defines no such piece: x"},
        {"\n|run\n", "\n", "given:3: this piece has no code"},
        {"\npiece ", "\npiece x\n|1\n\npiece x\n|2\n\npiece ", "two pieces above have one name: x"},
        {"\n|run\n", "\n|run\n=x\n", "given:5: unknown kind of line: =x"},
        {" with pieces", "", "given:3: unknown kind of line: piece "},
        {" with pieces", " with more", "later version"},
        {" with pieces", " with pieces\r", "CRLF"},
    };
    char *good = dump_of_two_kernels("maker");
    store *results = results_open("db");
    for (size_t i = 0; i < COUNT_OF(edits); i++)
        assert_refused(results_import_edited(results, good, edits[i].old, edits[i].new),
                       AUTOTUNE_BAD_INPUT, edits[i].words);
    for (size_t length = strlen("autotune dump "); length < strlen(good) - 1; length++) {
        char *start = malloc(length); /* with no NUL, so that ASan sees a read past the end */
        memcpy(start, good, length);
        assert_refused(import(results, start, length), AUTOTUNE_BAD_INPUT, "cut short");
        free(start);
    }
    assert_string_equal(results_select(results, "SELECT count(*) FROM main.runs"), "0");
    free(good);
    store_close(results);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(repeated_code_is_written_once_and_the_rest_in_place),
        scratch_test(pieces_are_listed_by_template_and_line),
        scratch_test(any_code_round_trips),
        scratch_test(two_pieces_with_one_hash_stay_apart),
        scratch_test(joined_dumps_each_have_their_own_pieces),
        scratch_test(bad_or_missing_pieces_add_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

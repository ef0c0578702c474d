/* Durations, counts, percentages, architectures and words, as people write them. */
#include "support/testing.h"

#include <string.h>

#include "api/settings.h"
#include "core/text.h"

#define ONE(name, value) ((autotune_setting[]){{name, value}, {0}})

static autotune_error error;

static void a_later_setting_overrides_an_earlier_one(void **state)
{
    (void)state;
    autotune_setting request[] = {
        {"op", "dot"}, {"fresh", "1"}, {"op", "add"}, {"fresh", "0"}, {0}};
    assert_string_equal(settings_text(request, "op"), "add");
    assert_false(settings_flag(request, "fresh"));
    assert_true(settings_flag(ONE("fresh", "1"), "fresh"));
    assert_null(settings_text(request, "shape"));
    assert_null(settings_text(NULL, "op"));
}

static void durations_take_units(void **state)
{
    (void)state;
    static const struct {
        const char *given;
        double seconds;
    } cases[] = {{"30s", 30},  {"2m", 120},    {"500ms", 0.5}, {"7", 7},
                 {"1h", 3600}, {"1.5min", 90}, {".25s", 0.25}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double seconds = 0;
        assert_int_equal(
            settings_seconds(ONE("budget", cases[i].given), "budget", &seconds, &error),
            AUTOTUNE_OK);
        assert_float_equal(seconds, cases[i].seconds, 1e-6);
    }
}

static void bad_durations_are_refused_and_quoted(void **state)
{
    (void)state;
    static const char *const cases[] = {"",    "s",   ".",   "0",    "-3s",
                                        "nan", "inf", "1e3", "30 s", "2d"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double seconds = 30;
        assert_int_equal(settings_seconds(ONE("budget", cases[i]), "budget", &seconds, &error),
                         AUTOTUNE_BAD_INPUT);
        assert_non_null(strstr(error.message, "--budget"));
        assert_non_null(strstr(error.message, cases[i]));
        assert_float_equal(seconds, 30, 0);
    }
}

static void counts_are_whole_and_in_range(void **state)
{
    (void)state;
    uint64_t count = 0;
    assert_int_equal(settings_count(ONE("seed", "18446744073709551615"), "seed", 0, &count, &error),
                     AUTOTUNE_OK);
    assert_true(count == UINT64_MAX);
    static const char *const cases[] = {"", "0", "-1", " 2", "2.5", "3x", "18446744073709551616"};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(settings_count(ONE("variants", cases[i]), "variants", 1, &count, &error),
                         AUTOTUNE_BAD_INPUT);
}

static void percentages_become_fractions(void **state)
{
    (void)state;
    double share = 1;
    assert_int_equal(settings_share(ONE("t", "2.5%"), "t", &share, &error), AUTOTUNE_OK);
    assert_float_equal(share, 0.025, 1e-6);
    assert_int_equal(settings_share(ONE("t", "10"), "t", &share, &error), AUTOTUNE_OK);
    assert_float_equal(share, 0.1, 1e-6);
    assert_int_equal(settings_share(ONE("t", "-5%"), "t", &share, &error), AUTOTUNE_BAD_INPUT);
    assert_int_equal(settings_share(ONE("t", "5%%"), "t", &share, &error), AUTOTUNE_BAD_INPUT);
}

static void architectures_become_capabilities(void **state)
{
    (void)state;
    static const struct {
        const char *given;
        int capability; /* 0 where it is refused */
    } cases[] = {{"sm_89", 89}, {"sm_90a", 90}, {"90", 90},  {"sm_120", 120}, {"sm_", 0},
                 {"sm_9", 0},   {"sm_90b", 0},  {"H100", 0}, {"sm_+90", 0},   {"sm_9000", 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int capability = 0;
        assert_int_equal(settings_capability(ONE("arch", cases[i].given), &capability, &error),
                         cases[i].capability ? AUTOTUNE_OK : AUTOTUNE_BAD_INPUT);
        assert_int_equal(capability, cases[i].capability);
    }
}

static void a_mistyped_word_gets_the_nearest(void **state)
{
    (void)state;
    static const char *const choices[] = {"model", "random", "exhaustive", NULL};
    const char *word = NULL;
    assert_int_equal(settings_word(ONE("s", "random"), "s", choices, &word, &error), AUTOTUNE_OK);
    assert_string_equal(word, "random");
    assert_int_equal(settings_word(ONE("s", "exhastive"), "s", choices, &word, &error),
                     AUTOTUNE_BAD_INPUT);
    assert_non_null(strstr(error.message, "'exhaustive'"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_later_setting_overrides_an_earlier_one),
        cmocka_unit_test(durations_take_units),
        cmocka_unit_test(bad_durations_are_refused_and_quoted),
        cmocka_unit_test(counts_are_whole_and_in_range),
        cmocka_unit_test(percentages_become_fractions),
        cmocka_unit_test(architectures_become_capabilities),
        cmocka_unit_test(a_mistyped_word_gets_the_nearest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

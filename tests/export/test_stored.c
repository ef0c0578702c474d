/* Exports what a database might hold: any plan, and any text among the facts. */
#include <string.h>

#include "generate/generate.h"
#include "support/testing.h"

#define SIZES "argument m; size\nargument n; size\nargument d; size\n"
#define RUN "routine run\nargument a; input; fp32\n" SIZES "workspace 0\n"

static generator *scripts;
static autotune_table *files;
static autotune_error error;

static autotune_status wrap(const char *plan, const autotune_setting *facts)
{
    static const autotune_setting none[] = {{0}};
    problem task;
    program code = {.source = "", .plan = (char *)plan, .method = "fp32 FMA"};
    autotune_table_free(files);
    files = NULL;
    assert_int_equal(generate_problem_from_text(scripts, "--op dot --fp32", &task, &error), 0);
    return generate_export(scripts, &task, 80, &code, facts ? facts : none, &files, &error);
}

static void assert_holds(const char *file, const char *wanted)
{
    if (!strstr(autotune_table_field(files, 0, file).text, wanted))
        fail_msg("the %s lacks: %s", file, wanted);
}

static void the_comment_gives_the_measurements(void **state)
{
    (void)state;
    const autotune_setting facts[] = {{"device", "Card"},     {"time_us", "12.50"},
                                      {"baseline", "cuBLAS"}, {"baseline_us", "25.00"},
                                      {"driver", "580"},      {0}};
    assert_int_equal(wrap(RUN, facts), AUTOTUNE_OK);
    assert_holds("source", " Card, sm_80\n");
    assert_holds("source", " 12.50 us, against 25.00 us for cuBLAS\n");
    assert_holds("header", " driver 580\n");
}

static void text_cannot_leave_the_comment(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"*/ int x; /*", " */ int x; /*\n"},
        {"a\n#error\r#line 1 b", " a\\x0a#error\\x0d#line 1 b\n"},
        {"ends\\", " ends\\ //\n"},
        {"ends\\  ", " ends\\ //\n"},
        {"ends?\?/", " ends?\?/ //\n"},
        {"${name} %s @x", " ${name} %s @x\n"},
        {"caf\xc3\xa9", " caf\xc3\xa9\n"},
        {"caf\xe9", " caf\\xe9\n"},
        {"\xe2\x80\xaeup\xe2\x80\xac", " \\xe2\\x80\\xaeup\\xe2\\x80\\xac\n"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const autotune_setting facts[] = {{"choice", cases[i][0]}, {0}};
        assert_int_equal(wrap(RUN, facts), AUTOTUNE_OK);
        assert_holds("source", cases[i][1]);
        assert_holds("header", cases[i][1]);
    }
}

static void further_routines_become_further_functions(void **state)
{
    (void)state;
    const autotune_setting facts[] = {{"name", "f"}, {0}};
    const char *plan = "routine prepare\nargument b; input; fp16\nargument n; size\n"
                       "argument d; size\nworkspace n * d\n" RUN
                       "routine search\nargument at; output; int64\n" SIZES
                       "argument ld; size\nargument by; double\nworkspace m\n";
    assert_int_equal(wrap(plan, facts), AUTOTUNE_OK);
    assert_holds("header", "size_t f_prepared_size(int64_t n, int64_t d);\n"
                           "cudaError_t f_prepare(const void *b, int64_t n, int64_t d, "
                           "void *prepared, cudaStream_t stream);\n");
    assert_holds("header", "size_t f_search_workspace(int64_t m, int64_t n, int64_t d);\n"
                           "cudaError_t f_search(int64_t *at, int64_t m, int64_t n, int64_t d, "
                           "int64_t ld, double by,");
    assert_holds("source", "return f_detail::host::search((int64_t)at, m, n, d, ld, by,");
}

static void a_damaged_plan_is_refused(void **state)
{
    (void)state;
    static const char *const plans[] = {
        "",
        "routine run\n",
        "let x; 1\n",
        RUN "end\n",
        RUN "if m\n",
        RUN "jump 3\n",
        RUN "clear a\n",
        RUN "done m +\n",
        RUN "done (m\n",
        RUN "done exit(1)\n",
        RUN "done 99999999999999999999\n",
        RUN "require m; sorry\n",
        RUN "launch f(); 1; 1; 1; 0; 1; 0\n",
        RUN "launch f; 1; 1; 1; 0; 1; 0; short m\n",
    };
    for (size_t i = 0; i < sizeof plans / sizeof *plans; i++)
        if (wrap(plans[i], NULL) == AUTOTUNE_OK || !strstr(error.message, "cannot export"))
            fail_msg("not refused: %s", plans[i]);
}

static int open_scripts(void **state)
{
    (void)state;
    return (int)generator_open(NULL, NULL, &scripts, &error);
}

static int close_scripts(void **state)
{
    (void)state;
    autotune_table_free(files);
    generator_close(scripts);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_comment_gives_the_measurements),
        cmocka_unit_test(text_cannot_leave_the_comment),
        cmocka_unit_test(further_routines_become_further_functions),
        cmocka_unit_test(a_damaged_plan_is_refused),
    };
    return cmocka_run_group_tests(tests, open_scripts, close_scripts);
}

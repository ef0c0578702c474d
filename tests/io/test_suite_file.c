/* A suite's rows come out as the same settings however they are spelt, or fail with file and line.
 */
#include "support/testing.h"

#include <string.h>

#include "io/suite_file.h"

/* Each row as "name=value ...;", or the error less the file's name. */
static void assert_reads(const char *content, const char *expected)
{
    const char *path = scratch_write("suite.csv", content, strlen(content));
    suite_file file;
    suite_row row;
    autotune_error error;
    text rows = {0};
    autotune_status status = suite_file_open(&file, path, &error);
    while (!status && !(status = suite_file_next(&file, &row, &error)) && file.records.count > 0) {
        for (suite_column column = 0; column < SUITE_COLUMNS; column++)
            if (*row.values[column])
                text_format(&rows, "%s=%s ", suite_column_name(column), row.values[column]);
        text_format(&rows, ";");
    }
    if (!status)
        assert_string_equal(text_string(&rows), expected);
    else if (status != AUTOTUNE_BAD_INPUT ||
             strncmp(error.message + strlen(path), expected, strlen(expected)) != 0)
        fail_msg("'%s', not '%s'", error.message, expected);
    text_free(&rows);
    suite_file_close(&file);
}

static void spellings_agree(void **state)
{
    (void)state;
    static const char *const forms[] = {
        "op,dtype,out_dtype,n\ndot,fp16,fp32,5000\n",
        " N ;Out Dtype; PRECISION;Op\r\n5 000;FP32;Fp16;DOT",
        "My shapes, for December\n\nname\top\tn\tflags\nx\tdot\t5e3\t--fp16 --out_dtype fp32\n",
        "#,op,n,k,flags,date,,\n1,dot,\"5,000\",-,'--fp 16 --out-dtype=fp32,May,,\n,,,,\n",
        "op,n,flags,math\nop,n,flags,math\ndot,5000.0,--fp16 --fp16 --out-dtype=fp32,NA\n",
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        assert_reads(forms[i], "op=dot dtype=fp16 out-dtype=fp32 n=5000 ;");
    assert_reads("op,smallest,flags\ntopk,Yes\ntopk,no\ntopk,,--smallest",
                 "op=topk smallest=1 ;op=topk smallest=0 ;op=topk smallest=1 ;");
    assert_reads("op,flags\ndot,--config 'tile_m=64'", "op=dot config=tile_m=64 ;");
    assert_reads("op,config\ndot,\"tile_m=64|128,threads=256\"",
                 "op=dot config=tile_m=64|128,threads=256 ;");
}

static void faults_name_their_line(void **state)
{
    (void)state;
    assert_reads("", " has no header");
    assert_reads("dot,fp16,1x2x3\n", " has no header");
    assert_reads("\nop,dtpye\n", ":2: unknown column 'dtpye'; did you mean dtype?");
    assert_reads("op,dtype,Precision\n", ":1: two columns give dtype");
    assert_reads("op,notes\ndot,\"two\nlines\"\ndot,a,b\n", ":4: 3 fields under 2 headings");
    assert_reads("op,notes\ndot,\"open\ndot,\n", ":2: a quote opens here");
    assert_reads("op,notes\ndot,\"a\"b\n", ":2: text follows a quoted field");
    assert_reads("op,config,notes\ndot,tile_m=64,threads=256\n", ":2: the config holds a comma");
    assert_reads("op;n\ndot;50.000\n", ":2: n is '50.000'");
    assert_reads("op,smallest\ntopk,maybe\n", ":2: smallest is 'maybe'");
    assert_reads("name,op\nTotal,\n", ":2: this row names no problem");
    assert_reads("dtype,flags\nfp16,--fp64\n", ":2: dtype is given as both fp16 and fp64");
    assert_reads("flags\n--mth=ieee\n", ":2: '--mth' is not a problem flag; did you mean --math?");
    assert_reads("flags\n--math --fp16\n", ":2: --math needs a value");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(spellings_agree),
        scratch_test(faults_name_their_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Whatever is written as delimited text, however it is saved, reads back the same. */
#include "support/testing.h"

#include <stdlib.h>
#include <string.h>

#include "io/delimited.h"

enum { ROWS = 5, COLUMNS = 3, FIELD_SIZE = 12 };

static char pick(const char *choices)
{
    return choices[(size_t)lrand48() % strlen(choices)];
}

static bool is_heading(const char *field)
{
    return strcmp(field, "heading") == 0;
}

/* Letters at both ends, since spaces there are trimmed. */
static void random_field(char field[FIELD_SIZE])
{
    size_t length = (size_t)lrand48() % FIELD_SIZE;
    for (size_t i = 0; i < length; i++)
        field[i] = pick(i == 0 || i == length - 1 ? "xyz" : "ab ,;|\t\n\"#=");
    field[length] = '\0';
}

static void write_field(text *file, const char *field, const char *newline)
{
    const char *quote = strpbrk(field, ",;|\t\n\"") || lrand48() % 2 ? "\"" : "";
    const char *padding = lrand48() % 2 ? "  " : "";
    text_format(file, "%s%s", padding, quote);
    for (const char *c = field; *c; c++)
        if (*c == '\n')
            text_format(file, "%s", newline);
        else
            text_format(file, "%c%s", *c, *c == '"' ? "\"" : "");
    text_format(file, "%s%s", quote, padding);
}

static const char *save(const text *file)
{
    static const char *const marks[] = {"", "\xEF\xBB\xBF", "\xFF\xFE", "\xFE\xFF"};
    long encoding = lrand48() % 4;
    text saved = {0};
    text_format(&saved, "%s", marks[encoding]);
    for (size_t i = 0; i < file->length; i++) {
        text_add(&saved, "", encoding == 3);
        text_add(&saved, file->bytes + i, 1);
        text_add(&saved, "", encoding == 2);
    }
    const char *path = scratch_write("table", saved.bytes, saved.length);
    text_free(&saved);
    return path;
}

static void round_trip(void)
{
    static const char *const newlines[] = {"\n", "\r\n", "\r"};
    const char *newline = newlines[lrand48() % 3];
    char separator = pick(",;\t|");
    char fields[ROWS][COLUMNS][FIELD_SIZE];
    text file = {0};
    if (lrand48() % 2)
        text_format(&file, "sep=%c%s", separator, newline);
    if (lrand48() % 2)
        text_format(&file, "\"A\" title, with; all|sorts%s", newline);
    text_format(&file, "heading%cheading%cheading", separator, separator);
    for (int row = 0; row < ROWS; row++) {
        text_format(&file, "%s%s%s", newline, lrand48() % 2 ? "# a \"note" : " ", newline);
        for (int column = 0; column < COLUMNS; column++) {
            do
                random_field(fields[row][column]);
            while (column == 1 && !fields[row][column][0]); /* or the row might be blank */
            text_add(&file, &separator, column > 0);
            write_field(&file, fields[row][column], newline);
        }
    }

    delimited reader;
    autotune_error error;
    size_t titles;
    assert_int_equal(delimited_open(&reader, save(&file), &error), AUTOTUNE_OK);
    assert_int_equal(delimited_find_header(&reader, is_heading, &titles, &error), AUTOTUNE_OK);
    assert_int_equal(reader.separator, separator);
    for (int row = 0; row <= ROWS; row++) {
        assert_int_equal(delimited_next(&reader, &error), AUTOTUNE_OK);
        for (size_t column = 0; column < COLUMNS; column++)
            assert_string_equal(delimited_field(&reader, column),
                                row < ROWS ? fields[row][column] : "");
    }
    delimited_close(&reader);
    text_free(&file);
}

static void any_table_reads_back(void **state)
{
    (void)state;
    srand48(1);
    for (int i = 0; i < 60; i++)
        round_trip();
}

static void any_bytes_end_in_records_or_an_error(void **state)
{
    (void)state;
    srand48(2);
    for (int i = 0; i < 60; i++) {
        char bytes[48] = "heading";
        for (size_t at = (size_t)lrand48() % 9; at < sizeof bytes; at++)
            bytes[at] = pick("\"\",;\t\r\n\n #a\xFF\xFE\xC2\xA0");
        const char *path = scratch_write("noise", bytes, (size_t)lrand48() % sizeof bytes);
        delimited reader;
        autotune_error error;
        size_t titles;
        autotune_status status = delimited_open(&reader, path, &error);
        if (!status)
            status = delimited_find_header(&reader, is_heading, &titles, &error);
        for (size_t records = 0; !status && reader.count > 0; records++) {
            assert_true(records < sizeof bytes);
            status = delimited_next(&reader, &error);
        }
        if (status)
            assert_memory_equal(error.message, path, strlen(path));
        delimited_close(&reader);
    }
}

static void counts_read_as_spreadsheets_spell_them(void **state)
{
    (void)state;
    static const char *const good[] = {"50000",   "50,000",   "50 000", "50'000",  "50_000",
                                       "50000.0", "50000,00", "5e4",    "5.00E+04"};
    static const char *const bad[] = {"",    "50.000", "1.5",  "-5",  "0x10",
                                      "inf", "5k",     "1e30", "5 0", "50,00,000"};
    delimited commas = {.separator = ','};
    delimited semicolons = {.separator = ';'};
    int64_t value = 0;
    for (size_t i = 0; i < COUNT_OF(good); i++) {
        assert_true(delimited_count(&commas, good[i], &value));
        assert_int_equal(value, 50000);
    }
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        if (delimited_count(&commas, bad[i], &value))
            fail_msg("'%s' was read", bad[i]);
    assert_false(delimited_count(&semicolons, "50,000", &value));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(any_table_reads_back),
        scratch_test(any_bytes_end_in_records_or_an_error),
        cmocka_unit_test(counts_read_as_spreadsheets_spell_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

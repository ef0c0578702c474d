/* Brings a suite's headings and values to the spelling that settings have. */
#include "io/suite_row.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "core/dtype.h"
#include "core/error.h"
#include "core/spelling.h"

typedef enum value_kind { AS_WRITTEN, WORD, COUNT, OPTION } value_kind;

#define OPTION_COLUMN(name, ...) {.kind = OPTION, __VA_ARGS__},

static const struct {
    const char *name;
    value_kind kind;
    const char *alias;
    const char *value, *help; /* of an option; one with no `value` is a switch */
} columns[SUITE_COLUMNS] = {
    [SUITE_OP] = {"op", WORD, .alias = "operation"},
    [SUITE_DTYPE] = {"dtype", WORD, .alias = "precision"},
    [SUITE_SHAPE] = {"shape", .kind = WORD},
    [SUITE_K] = {"k", .kind = COUNT},
    [SUITE_MATH] = {"math", .kind = WORD},
    [SUITE_OUT_DTYPE] = {"out-dtype", .kind = WORD},
    OPTION_ROWS(OPTION_COLUMN) /* from SUITE_FIRST_OPTION on */
        [SUITE_OPTIONS] = {"options", .kind = AS_WRITTEN},
    [SUITE_DATA] = {"data", .kind = WORD},
    [SUITE_BUDGET] = {"budget", .kind = WORD},
    [SUITE_FAMILY] = {"family", .kind = WORD},
    [SUITE_CONFIG] = {"config", .kind = AS_WRITTEN},
    [SUITE_EPILOGUE] = {"epilogue", .kind = AS_WRITTEN},
    [SUITE_M] = {"m", .kind = COUNT},
    [SUITE_N] = {"n", .kind = COUNT},
    [SUITE_D] = {"d", .kind = COUNT},
    [SUITE_FLAGS] = {"flags", .kind = AS_WRITTEN},
};

static bool is_one_of(const char *word, const char *const *words)
{
    while (*words && strcasecmp(word, *words) != 0)
        words++;
    return *words != NULL;
}
#define IS_ONE_OF(word, ...) is_one_of(word, (const char *const[]){__VA_ARGS__, NULL})

static bool is_switch(suite_column column)
{
    return columns[column].kind == OPTION && !columns[column].value;
}

const char *suite_column_name(suite_column column)
{
    return columns[column].name;
}

/* "Out dtype", "out_dtype" and "--out-dtype" are one name. */
static void plain_name(const char *heading, char name[NAME_SIZE])
{
    text_copy(name, NAME_SIZE, heading + strspn(heading, "-"));
    for (char *c = name; *c; c++)
        *c = (char)(*c == '_' || *c == ' ' ? '-' : tolower((unsigned char)*c));
}

suite_column suite_column_named(const char *heading)
{
    char name[NAME_SIZE];
    plain_name(heading, name);
    suite_column column = 0;
    while (column < SUITE_COLUMNS && !IS_ONE_OF(name, columns[column].name, columns[column].alias))
        column++;
    return column;
}

const char *suite_column_near(const char *heading)
{
    char name[NAME_SIZE];
    plain_name(heading, name);
    if (IS_ONE_OF(name, "date", "path", "share", "shard", "os", "ok", "top", "p"))
        return NULL; /* near, but words in their own right */
    for (suite_column column = 0; column < SUITE_COLUMNS; column++) {
        size_t length = strlen(columns[column].name);
        if (length > 1 && spelling_edits(name, columns[column].name) <= (length > 5 ? 2 : 1))
            return columns[column].name;
    }
    return NULL;
}

static autotune_status spell(suite_column column, const delimited *records, char value[LINE_SIZE],
                             autotune_error *error)
{
    int64_t count = 0;
    if (is_switch(column)) {
        if (!IS_ONE_OF(value, "1", "yes", "true", "0", "no", "false"))
            return error_bad_input(error, "%s is '%s'; write yes or no", columns[column].name,
                                   value);
        text_copy(value, LINE_SIZE, IS_ONE_OF(value, "1", "yes", "true") ? "1" : "0");
    } else if (columns[column].kind == COUNT) {
        if (!delimited_count(records, value, &count))
            return error_bad_input(error, "%s is '%s'; write a whole number in plain digits",
                                   columns[column].name, value);
        snprintf(value, LINE_SIZE, "%" PRId64, count);
    } else if (columns[column].kind != AS_WRITTEN) {
        for (char *c = value; *c; c++)
            *c = (char)tolower((unsigned char)*c);
    }
    return AUTOTUNE_OK;
}

static autotune_status set(suite_row *row, suite_column column, const delimited *records,
                           const char *written, autotune_error *error)
{
    char value[LINE_SIZE];
    TEXT_COPY(value, written);
    TRY(spell(column, records, value, error));
    char *held = row->values[column];
    bool absent = !*held || (column == SUITE_K && strcmp(held, "0") == 0);
    if (!absent && strcmp(held, value) != 0)
        return error_bad_input(error, "%s is given as both %s and %s; keep one",
                               columns[column].name, held, value);
    text_copy(held, LINE_SIZE, value);
    return AUTOTUNE_OK;
}

static autotune_status refuse_flag(const char *word, autotune_error *error)
{
    const char *names[PRECISION_COUNT + SUITE_SETTINGS];
    size_t count = 0;
    for (dtype_id dtype = 0; dtype < DTYPE_COUNT; dtype++)
        if (dtype_of(dtype)->help)
            names[count++] = dtype_name(dtype);
    for (suite_column column = 0; column < SUITE_SETTINGS; column++)
        names[count++] = columns[column].name;
    return error_bad_input(error, "'%s' is not a problem flag; did you mean --%s?", word,
                           spelling_nearest(word + strspn(word, "-"), names, count));
}

/* The next word, which runs on to the closing quote if it has an opening one. */
static char *next_word(char **rest)
{
    static const char spaces[] = " \t\n";
    char *word = *rest + strspn(*rest, spaces), *end = word;
    for (bool quoted = false; *end && (quoted || !strchr(spaces, *end)); end++)
        quoted ^= *end == '\'';
    *rest = end + (*end != '\0');
    *end = '\0';
    return *word ? word : NULL;
}

/* `*rest` is the words that follow, of which the flag may take one. */
static autotune_status read_flag(suite_row *row, const delimited *records, char *word, char **rest,
                                 autotune_error *error)
{
    for (dtype_id dtype = 0; dtype < DTYPE_COUNT && strncmp(word, "--", 2) == 0; dtype++)
        if (dtype_of(dtype)->help && strcasecmp(word + 2, dtype_name(dtype)) == 0)
            return set(row, SUITE_DTYPE, records, word + 2, error);
    char *value = word;
    strsep(&value, "=");
    bool by_width = strcmp(word, "--fp") == 0;
    suite_column column = by_width ? SUITE_DTYPE : suite_column_named(word);
    if (strncmp(word, "--", 2) != 0 || column >= SUITE_SETTINGS)
        return refuse_flag(word, error);
    if (is_switch(column))
        return set(row, column, records, value ? value : "1", error);
    if (!value)
        value = next_word(rest);
    if (!value || !*value || *value == '-')
        return error_bad_input(error, "%s needs a value, as in %s=VALUE", word, word);
    int length = (int)strlen(value),
        quotes = length > 2 && value[0] == '\'' && value[length - 1] == '\'';
    char full[LINE_SIZE];
    snprintf(full, sizeof full, "%s%.*s", by_width ? "fp" : "", length - 2 * quotes,
             value + quotes);
    return set(row, column, records, full, error);
}

autotune_status suite_row_read(suite_row *row, suite_column column, const delimited *records,
                               size_t place, autotune_error *error)
{
    const char *field = delimited_field(records, place);
    field += field[0] == '\'' && field[1] == '-'; /* how a spreadsheet is told that it is text */
    if (IS_ONE_OF(field, "", "-", "na", "n/a", "nan", "null", "none"))
        return AUTOTUNE_OK;
    if (strlen(field) >= LINE_SIZE)
        return error_bad_input(error, "%s is over %d bytes long; shorten it", columns[column].name,
                               LINE_SIZE - 1);
    if (column != SUITE_FLAGS)
        return set(row, column, records, field, error);

    char words[LINE_SIZE];
    char *rest = words;
    TEXT_COPY(words, field);
    for (char *word = next_word(&rest); word; word = next_word(&rest))
        TRY(read_flag(row, records, word, &rest, error));
    return AUTOTUNE_OK;
}

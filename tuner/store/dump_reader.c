/* Reads dumps into tables. The schema's constraints do most of the checking.
 *
 * A row that is there already gives way only to a later state of itself, so reading is idempotent,
 * and independent of order.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/error.h"
#include "store/database.h"
#include "store/dump.h"

enum { RUNS, ATTEMPTS, PROGRAMS, PICKS, TIMINGS, TABLE_COUNT };

static const struct {
    unsigned bit;
    const char *name;
    const char *is_later; /* when the incoming row, `excluded`, replaces the one with its key */
} tables[TABLE_COUNT] = {
    [RUNS] = {TABLE_RUNS, "runs", "finished_at IS NULL AND excluded.finished_at IS NOT NULL"},
    [ATTEMPTS] = {TABLE_ATTEMPTS, "attempts", "excluded.revision > revision"},
    [PROGRAMS] = {TABLE_PROGRAMS, "programs", "false"},
    [PICKS] = {TABLE_PICKS, "picks", "excluded.superseded > superseded"},
    [TIMINGS] = {TABLE_TIMINGS, "timings", "false"},
};

typedef struct span {
    const char *bytes;
    size_t length;
} span;

struct dump_reader {
    store *into;
    statement inserts[TABLE_COUNT]; /* without a handle for a table that is passed over */
    int64_t added[TABLE_COUNT];
    text value; /* the one being put together */

    const char *name; /* of the dump */
    span rest;        /* of the dump */
    size_t line_number;
};

/* A parameter is its column's name after "$" if it is real, else after ":". */
static int prepare_insert(dump_reader *self, const char *schema, size_t table)
{
    statement sql = statement_prepare(
        self->into->db,
        "SELECT printf('INSERT INTO %s.%s (%s) VALUES (%s) ON CONFLICT DO UPDATE SET %s WHERE %s',"
        "  :schema, :table, group_concat(name), group_concat(iif(type = 'REAL', '$', ':') || name),"
        "  group_concat(name || ' = excluded.' || name) FILTER (WHERE NOT pk), :is_later) AS sql "
        "FROM pragma_table_info(:table, :schema)");
    bind_text(&sql, ":schema", schema);
    bind_text(&sql, ":table", tables[table].name);
    bind_text(&sql, ":is_later", tables[table].is_later);
    if (statement_step(&sql)) {
        self->inserts[table] = statement_prepare(self->into->db, column_text(&sql, "sql"));
        sql.code = self->inserts[table].code;
    }
    return statement_finish(&sql);
}

autotune_status dump_reader_open(store *into, const char *schema, unsigned wanted,
                                 dump_reader **self, autotune_error *error)
{
    dump_reader *opened = calloc(1, sizeof *opened);
    if (!opened)
        return error_no_memory(error);
    opened->into = into;
    autotune_status status = AUTOTUNE_OK;
    for (size_t table = 0; table < TABLE_COUNT && status == AUTOTUNE_OK; table++)
        if (wanted & tables[table].bit)
            status = database_status(into, prepare_insert(opened, schema, table), error);
    if (status == AUTOTUNE_OK)
        *self = opened;
    else
        dump_reader_close(opened, NULL);
    return status;
}

void dump_reader_close(dump_reader *self, store_counts *added)
{
    if (!self)
        return;
    if (added)
        *added = (store_counts){self->added[RUNS], self->added[ATTEMPTS], self->added[PICKS],
                                self->added[TIMINGS]};
    for (size_t table = 0; table < TABLE_COUNT; table++)
        statement_finish(&self->inserts[table]);
    text_free(&self->value);
    free(self);
}

/* Takes from `whole` what comes before `separator`, or all of it, and drops the separator. */
static span cut(span *whole, char separator)
{
    const char *end = memchr(whole->bytes, separator, whole->length);
    span part = {whole->bytes, end ? (size_t)(end - whole->bytes) : whole->length};
    size_t taken = part.length + (end != NULL);
    *whole = (span){whole->bytes + taken, whole->length - taken};
    return part;
}

static bool starts_with(span whole, const char *start)
{
    return whole.length >= strlen(start) && memcmp(whole.bytes, start, strlen(start)) == 0;
}

static bool equals(span whole, const char *word)
{
    return whole.length == strlen(word) && starts_with(whole, word);
}

static span next_line(dump_reader *self)
{
    self->line_number++;
    return cut(&self->rest, '\n');
}

static autotune_status malformed(const dump_reader *self, const char *fault, span culprit,
                                 autotune_error *error)
{
    enum { MOST_QUOTED = 100 };
    return error_bad_input(
        error, "%s:%zu: %s: %.*s; give the output of `autotune db dump` as it is", self->name,
        self->line_number, fault, culprit.length < MOST_QUOTED ? (int)culprit.length : MOST_QUOTED,
        culprit.bytes);
}

/* SQLite's own conversion can miss by an ulp. */
static bool parse_real(const text *digits, double *value)
{
    char *end = NULL;
    *value = strtod(text_string(digits), &end);
    return digits->length > 0 && *end == '\0' && !isnan(*value);
}

static int parameter(sqlite3_stmt *insert, char mark, span column)
{
    char name[NAME_SIZE] = {mark};
    if (column.length + 2 > sizeof name)
        return 0;
    memcpy(name + 1, column.bytes, column.length);
    return sqlite3_bind_parameter_index(insert, name);
}

/* Binds the value that has been put together, and clears it for the next. */
static autotune_status bind_value(dump_reader *self, sqlite3_stmt *insert, span column,
                                  autotune_error *error)
{
    int as_text = parameter(insert, ':', column);
    int as_real = as_text ? 0 : parameter(insert, '$', column);
    const char *value = text_string(&self->value);
    double real = 0;
    if (self->value.failed)
        return error_no_memory(error);
    if (!as_text && !as_real)
        return malformed(self, "unknown column", column, error);
    if (strlen(value) != self->value.length || (as_real && !parse_real(&self->value, &real)))
        return malformed(self, "bad value in the column", column, error);
    int code = as_real ? sqlite3_bind_double(insert, as_real, real)
                       : sqlite3_bind_text(insert, as_text, value, -1, SQLITE_TRANSIENT);
    text_free(&self->value);
    return database_status(self->into, code, error);
}

static autotune_status read_field(dump_reader *self, sqlite3_stmt *insert, span field,
                                  autotune_error *error)
{
    span column = cut(&field, '=');
    while (field.length > 0) {
        const char *end = field.bytes + field.length;
        span plain = cut(&field, '\\');
        text_add(&self->value, plain.bytes, plain.length);
        if (plain.bytes + plain.length == end)
            break;
        size_t letter = strlen(DUMP_LETTERS);
        if (field.length > 0)
            letter = strcspn(DUMP_LETTERS, (char[]){*field.bytes, '\0'});
        if (letter == strlen(DUMP_LETTERS))
            return malformed(self, "bad escape in the column", column, error);
        text_add(&self->value, &DUMP_ESCAPED[letter], 1);
        field = (span){field.bytes + 1, field.length - 1};
    }
    return bind_value(self, insert, column, error);
}

static bool is_at_block(const dump_reader *self)
{
    span ahead = self->rest;
    cut(&ahead, '\n');
    return starts_with(ahead, "|");
}

/* Only passes over it if there is no `insert`. */
static autotune_status read_block(dump_reader *self, sqlite3_stmt *insert, autotune_error *error)
{
    span heading = next_line(self);
    for (bool is_first = true; starts_with(self->rest, "|"); is_first = false) {
        span line = next_line(self);
        if (insert) {
            text_add(&self->value, "\n", !is_first);
            text_add(&self->value, line.bytes + 1, line.length - 1);
        }
    }
    return insert ? bind_value(self, insert, cut(&heading, ':'), error) : AUTOTUNE_OK;
}

static autotune_status insert_row(dump_reader *self, size_t table, autotune_error *error)
{
    statement *insert = &self->inserts[table];
    statement_step(insert);
    int primary = insert->code & 0xFF;
    if (primary == SQLITE_CONSTRAINT || primary == SQLITE_MISMATCH) {
        const char *cause = sqlite3_errmsg(self->into->db);
        return malformed(self, "the row does not fit", (span){cause, strlen(cause)}, error);
    }
    TRY(database_status(self->into, insert->code, error));
    self->added[table] += sqlite3_changes(self->into->db);
    sqlite3_reset(insert->handle);
    sqlite3_clear_bindings(insert->handle);
    return AUTOTUNE_OK;
}

static autotune_status read_row(dump_reader *self, span line, autotune_error *error)
{
    span name = cut(&line, '\t');
    size_t table = 0;
    while (table < TABLE_COUNT && !equals(name, tables[table].name))
        table++;
    if (table == TABLE_COUNT)
        return malformed(self, "unknown kind of line", name, error);
    /* Without its key, SQLite would make one up, and add the row again at each reading. */
    if (!starts_with(line, table == RUNS || table == TIMINGS ? "id=" : "run="))
        return malformed(self, "the row does not start with its run", line, error);

    sqlite3_stmt *insert = self->inserts[table].handle;
    while (insert && line.length > 0)
        TRY(read_field(self, insert, cut(&line, '\t'), error));
    while (is_at_block(self))
        TRY(read_block(self, insert, error));
    return insert ? insert_row(self, table, error) : AUTOTUNE_OK;
}

static autotune_status read_opening(dump_reader *self, autotune_error *error)
{
    span line = next_line(self);
    for (int version = schema_latest(self->into); version > 0; version--) {
        char opening[NAME_SIZE];
        snprintf(opening, sizeof opening, DUMP_OPENING "%d", version);
        if (equals(line, opening))
            return AUTOTUNE_OK;
    }
    if (!starts_with(line, DUMP_OPENING))
        return error_bad_input(error,
                               "%s:%zu: not the start of a dump; `db import` takes the output of "
                               "`db dump`, and `db merge` takes a database",
                               self->name, self->line_number);
    if (line.bytes[line.length - 1] == '\r')
        return error_bad_input(error, "%s has CRLF line ends; turn them back with dos2unix",
                               self->name);
    return error_bad_input(error, "%s is from a later version of autotune; upgrade", self->name);
}

static autotune_status read_rows(dump_reader *self, autotune_error *error)
{
    while (self->rest.length > 0) {
        span line = next_line(self);
        if (equals(line, DUMP_CLOSING))
            return AUTOTUNE_OK;
        if (line.length > 0 && self->rest.length > 0)
            TRY(read_row(self, line, error));
    }
    return error_bad_input(error, "%s:%zu: the dump is cut short; make it again", self->name,
                           self->line_number);
}

autotune_status dump_read(dump_reader *self, const char *name, const char *bytes, size_t length,
                          autotune_error *error)
{
    self->name = name;
    self->rest = (span){bytes, length};
    self->line_number = 0;
    do { /* one file may hold several dumps */
        TRY(read_opening(self, error));
        TRY(read_rows(self, error));
    } while (self->rest.length > 0);
    return AUTOTUNE_OK;
}

/* Writes the user's own results as text (dump.h has the format).
 *
 * Equal results give equal bytes, and every value reads back exactly. All rows are read at one
 * moment, and a row comes after those that it refers to, so a dump can be imported in order.
 */
#include "store/dump.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/error.h"
#include "format/number.h"
#include "store/database.h"
#include "store/dump_pieces.h"
#include "store/schema.h"

/* With no more digits than it takes to read back as the same number. */
static void write_real(text *out, double value)
{
    char digits[NUMBER_SIZE];
    text_add(out, digits, number_shortest(digits, value, false));
}

static void write_escaped(text *out, const char *value)
{
    for (;; value++) {
        size_t plain = strcspn(value, DUMP_ESCAPED);
        text_add(out, value, plain);
        value += plain;
        if (!*value)
            return;
        text_format(out, "\\%c", DUMP_LETTERS[strcspn(DUMP_ESCAPED, (char[]){*value, '\0'})]);
    }
}

/* Text that ends with a newline has an empty last line. */
static void write_block(text *out, const char *name, const char *value)
{
    text_format(out, "\n%s:", name);
    do {
        size_t length = strcspn(value, "\n");
        text_add(out, "\n" DUMP_CODE, 2);
        text_add(out, value, length);
        value += length;
    } while (*value++);
}

/* `fingerprint`, unless NULL, takes the place of the row's own. */
static void write_row(text *out, const char *table, sqlite3_stmt *row, const char *fingerprint)
{
    bool has_blocks = strcmp(table, "programs") == 0;
    text_format(out, "%s", table);
    for (int i = 0; i < sqlite3_column_count(row); i++) {
        const char *name = sqlite3_column_name(row, i);
        if (fingerprint && strcmp(name, "fingerprint") == 0) {
            text_format(out, "\t%s=%s", name, fingerprint);
            continue;
        }
        int type = sqlite3_column_type(row, i);
        if (type == SQLITE_NULL)
            continue;
        if (type == SQLITE_FLOAT) {
            text_format(out, "\t%s=", name);
            write_real(out, sqlite3_column_double(row, i));
            continue;
        }
        const char *value = (const char *)sqlite3_column_text(row, i);
        if (!value) {
            out->failed = true;
        } else if (has_blocks && type == SQLITE_TEXT) {
            write_block(out, name, value);
        } else {
            text_format(out, "\t%s=", name);
            write_escaped(out, value);
        }
    }
    text_add(out, "\n", 1);
}

typedef struct dump_request {
    store_filter filter;
    bool winners_only;
} dump_request;

static statement select_rows(store *self, const char *sql, dump_request wanted)
{
    statement rows = statement_prepare(self->db, sql);
    bind_filter(&rows, wanted.filter);
    bind_integer(&rows, ":winners_only", wanted.winners_only);
    return rows;
}

#define ATTEMPTS_OF(run) \
    "main.attempts WHERE run = " run " AND NOT :winners_only AND " FILTER_FAMILY
#define PICK_OF(run) "main.picks WHERE run = " run " AND " FILTER_FAMILY

/* Winners are dumped to be shipped. Today's fingerprint on those that are still current spares
 * every user's first query from generating them all again to find that out. Sets `*renewed` to it
 * or to NULL, and returns an SQLite result code. */
static int renew_fingerprint(store *self, int64_t run, const char **renewed)
{
    statement current = statement_prepare(
        self->db, "SELECT 1 FROM main.runs JOIN main.picks ON run = id WHERE id = :run"
                  "  AND NOT code_changed(problem, capability, family, config, hash, fingerprint)");
    bind_integer(&current, ":run", run);
    *renewed = statement_step(&current) ? self->staleness.checker.fingerprint : NULL;
    return statement_finish(&current);
}

/* A row comes after those that it refers to. Returns an SQLite result code. */
static int write_rest_of_run(store *self, int64_t run, dump_request wanted, text *out)
{
    static const struct {
        const char *table, *sql;
    } parts[] = {
        {"attempts", "SELECT * FROM " ATTEMPTS_OF(":run") " ORDER BY position"},
        {"programs",
         "SELECT * FROM main.programs WHERE run = (SELECT run FROM " PICK_OF(":run") ")"},
        {"picks", "SELECT * FROM " PICK_OF(":run")},
    };
    assert(sqlite3_txn_state(self->db, "main") != SQLITE_TXN_NONE);
    const char *renewed = NULL;
    int code = wanted.winners_only ? renew_fingerprint(self, run, &renewed) : SQLITE_OK;
    for (size_t i = 0; i < COUNT_OF(parts) && code == SQLITE_OK; i++) {
        statement rows = select_rows(self, parts[i].sql, wanted);
        bind_integer(&rows, ":run", run);
        while (statement_step(&rows))
            write_row(out, parts[i].table, rows.handle, renewed);
        code = statement_finish(&rows);
    }
    return code;
}

/* They belong to no run, family or kind of data. Returns an SQLite result code. */
static int write_timings(store *self, dump_request wanted, text *out)
{
    statement rows = select_rows(self,
                                 "SELECT * FROM main.timings WHERE " FILTER_RUN
                                 "  AND NOT :winners_only AND :family IS NULL AND :data IS NULL "
                                 "ORDER BY device, capability, sm_count, measured_at, id",
                                 wanted);
    for (bool is_first = true; statement_step(&rows); is_first = false) {
        text_add(out, "\n", is_first);
        write_row(out, "timings", rows.handle, NULL);
    }
    return statement_finish(&rows);
}

autotune_status store_dump(store *self, store_filter filter, bool winners_only, char **dump,
                           autotune_error *error)
{
    TRY(database_read(self, error));
    dump_request wanted = {filter, winners_only};
    /* While this statement is open, all the others see the same moment. */
    /* clang-format off */
    statement runs = select_rows(self,
        "SELECT * FROM main.runs WHERE " FILTER_RUN " AND " FILTER_DATA
        "  AND (NOT :winners_only OR id IN (SELECT run FROM " LOCAL_BEST_PICKS "))"
        "  AND (:family IS NULL OR EXISTS (SELECT 1 FROM " ATTEMPTS_OF("id") ")"
        "                       OR EXISTS (SELECT 1 FROM " PICK_OF("id") ")) "
        "ORDER BY device, capability, sm_count, problem, started_at, id", wanted);
    /* clang-format on */

    text rows = {0};
    while (statement_step(&runs)) {
        text_add(&rows, "\n", 1);
        write_row(&rows, "runs", runs.handle, NULL);
        runs.code = write_rest_of_run(self, column_integer(&runs, "id"), wanted, &rows);
    }
    if (runs.code == SQLITE_OK)
        runs.code = write_timings(self, wanted, &rows);
    text_format(&rows, "\n" DUMP_CLOSING "\n");

    text out = {.failed = rows.failed};
    text_format(&out, DUMP_OPENING "%d", schema_latest(self));
    if (!rows.failed)
        dump_share_pieces((span){rows.bytes, rows.length}, &out);
    text_free(&rows);
    return connection_finish_text(self, &runs, &out, dump, error);
}

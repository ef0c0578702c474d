/* Turns the JSON of one entry into a configuration and a time.
 *
 * SQLite is used here only as a JSON parser, on an empty database in memory: no results database is
 * opened. The SQL must run on SQLite 3.37, which has json_extract but no arrow operators.
 */
#include "replay/recorded_entry.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/error.h"

static const char MEMBERS[] = "SELECT key, value FROM json_each(?1, ?2)";

/* Where the objective was not time, the raw runtimes still give one. */
static const char T4_OUTCOME[] =
    "SELECT iif(ifnull(json_extract(?1, '$.invalidity'), 'correct') = 'correct',"
    "           ifnull((SELECT json_extract(value, '$.value')"
    "                   FROM json_each(?1, '$.measurements')"
    "                   WHERE type = 'object' AND lower(json_extract(value, '$.name')) = 'time'),"
    "                  (SELECT avg(value) FROM json_each(?1, '$.times.runtimes'))),"
    "           NULL),"
    "       json_extract(?1, '$.device', '$.problem', '$.data')";

/* Older versions of Kernel Tuner give a failure this time. Newer ones give it a word. */
static const double FAILURE_MARK = 1e20;

autotune_status entry_parser_open(entry_parser *self, autotune_error *error)
{
    *self = (entry_parser){0};
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX;
    if (sqlite3_open_v2(":memory:", &self->db, flags, NULL) != SQLITE_OK ||
        sqlite3_prepare_v2(self->db, MEMBERS, -1, &self->members, NULL) != SQLITE_OK ||
        sqlite3_prepare_v2(self->db, T4_OUTCOME, -1, &self->t4_outcome, NULL) != SQLITE_OK)
        return error_failed(error, "SQLite cannot read JSON: %s", sqlite3_errmsg(self->db));
    return AUTOTUNE_OK;
}

void entry_parser_close(entry_parser *self)
{
    sqlite3_finalize(self->members);
    sqlite3_finalize(self->t4_outcome);
    sqlite3_close(self->db);
    free(self->subject);
}

static sqlite3_stmt *start(sqlite3_stmt *query, const char *json)
{
    sqlite3_reset(query);
    sqlite3_bind_text(query, 1, json, -1, SQLITE_STATIC);
    return query;
}

static sqlite3_stmt *start_members(entry_parser *self, const char *json, const char *path)
{
    sqlite3_bind_text(start(self->members, json), 2, path, -1, SQLITE_STATIC);
    return self->members;
}

static autotune_status finish(sqlite3_stmt *query, autotune_error *error)
{
    int code = sqlite3_reset(query);
    if (code == SQLITE_NOMEM)
        return error_no_memory(error);
    if (code != SQLITE_OK)
        return error_bad_input(error, "the value that ends here is not valid JSON; fix it");
    return AUTOTUNE_OK;
}

static const char *text_at(sqlite3_stmt *query, int column)
{
    const char *value = (const char *)sqlite3_column_text(query, column);
    return value ? value : "null";
}

static double time_at(sqlite3_stmt *query, int column)
{
    int type = sqlite3_column_type(query, column);
    if (type != SQLITE_INTEGER && type != SQLITE_FLOAT)
        return INFINITY;
    double time = sqlite3_column_double(query, column);
    return time > 0 && time < FAILURE_MARK ? time : INFINITY;
}

static void clear(measured *entry)
{
    entry->family[0] = '\0';
    entry->count = 0;
    entry->time = INFINITY;
}

static autotune_status require_parameters(const measured *entry, autotune_error *error)
{
    if (entry->count == 0 && !entry->family[0])
        return error_bad_input(error, "this entry gives no parameter a value; remove it");
    return AUTOTUNE_OK;
}

autotune_status entry_parse_keys(entry_parser *self, const char *json, autotune_error *error)
{
    clear(&self->keys);
    self->has_keys = true;
    sqlite3_stmt *keys = start_members(self, json, "$");
    while (sqlite3_step(keys) == SQLITE_ROW)
        TRY(measured_set(&self->keys, text_at(keys, 1), "given", error));
    return finish(keys, error);
}

static bool is_parameter(const measured *keys, const char *name)
{
    for (int i = 0; i < keys->count; i++)
        if (strcmp(keys->names[i], name) == 0)
            return true;
    return keys->family[0] && strcmp(name, "family") == 0;
}

autotune_status entry_parse_cached(entry_parser *self, const char *json, measured *entry,
                                   autotune_error *error)
{
    clear(entry);
    sqlite3_stmt *members = start_members(self, json, "$");
    while (sqlite3_step(members) == SQLITE_ROW) {
        const char *name = text_at(members, 0);
        if (is_parameter(&self->keys, name))
            TRY(measured_set(entry, name, text_at(members, 1), error));
        else if (strcmp(name, "time") == 0)
            entry->time = time_at(members, 1);
    }
    TRY(finish(members, error));
    return require_parameters(entry, error);
}

/* Our own dumps may hold many problems and kinds of data, whose times cannot be compared. */
static autotune_status check_subject(entry_parser *self, const char *subject, autotune_error *error)
{
    if (!self->subject)
        self->subject = strdup(subject);
    if (!self->subject)
        return error_no_memory(error);
    if (strcmp(self->subject, subject) != 0)
        return error_bad_input(error,
                               "results for %s follow those for %s; dump one device and "
                               "problem at a time, with one --data",
                               subject, self->subject);
    return AUTOTUNE_OK;
}

autotune_status entry_parse_t4(entry_parser *self, const char *json, measured *entry,
                               autotune_error *error)
{
    clear(entry);
    sqlite3_stmt *members = start_members(self, json, "$.configuration");
    while (sqlite3_step(members) == SQLITE_ROW)
        TRY(measured_set(entry, text_at(members, 0), text_at(members, 1), error));
    TRY(finish(members, error));
    TRY(require_parameters(entry, error));

    sqlite3_stmt *outcome = start(self->t4_outcome, json);
    if (sqlite3_step(outcome) == SQLITE_ROW) {
        entry->time = time_at(outcome, 0);
        TRY(check_subject(self, text_at(outcome, 1), error));
    }
    return finish(outcome, error);
}

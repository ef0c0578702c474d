/* Prepares, binds and steps SQL statements by the names of their parameters and columns.
 *
 * A statement's `code` keeps its first failure. After one, binding and stepping do nothing, so a
 * caller need check only what `statement_finish` returns.
 */
#include "store/statement.h"

#include <assert.h>
#include <math.h>
#include <string.h>

statement statement_prepare(sqlite3 *db, const char *sql)
{
    assert(db);
    statement self = {0};
    self.code = sqlite3_prepare_v2(db, sql, -1, &self.handle, NULL);
    return self;
}

bool statement_step(statement *self)
{
    if (self->code != SQLITE_OK)
        return false;
    int code = sqlite3_step(self->handle);
    if (code != SQLITE_ROW && code != SQLITE_DONE)
        self->code = code;
    return code == SQLITE_ROW;
}

int statement_finish(statement *self)
{
    int code = sqlite3_finalize(self->handle);
    self->handle = NULL;
    return self->code != SQLITE_OK ? self->code : code;
}

int statement_run(statement *self)
{
    while (statement_step(self))
        continue;
    return statement_finish(self);
}

int statement_integer(sqlite3 *db, const char *sql, int64_t *value)
{
    statement query = statement_prepare(db, sql);
    *value = statement_step(&query) ? sqlite3_column_int64(query.handle, 0) : 0;
    return statement_finish(&query);
}

/* The parameter's index; 0 if there is none, or if the statement has failed. */
static int parameter(const statement *self, const char *name)
{
    return self->code == SQLITE_OK ? sqlite3_bind_parameter_index(self->handle, name) : 0;
}

void bind_integer(statement *self, const char *name, int64_t value)
{
    int index = parameter(self, name);
    if (index)
        self->code = sqlite3_bind_int64(self->handle, index, value);
}

void bind_real(statement *self, const char *name, double value)
{
    int index = parameter(self, name);
    if (index)
        self->code = sqlite3_bind_double(self->handle, index, value);
}

void bind_text(statement *self, const char *name, const char *value)
{
    int index = parameter(self, name);
    if (index)
        self->code = sqlite3_bind_text(self->handle, index, value, -1, SQLITE_STATIC);
}

void bind_device(statement *self, const device *on)
{
    bind_text(self, ":device", on->name);
    bind_integer(self, ":capability", on->capability);
    bind_integer(self, ":sm_count", on->sm_count);
    bind_integer(self, ":memory_bytes", on->memory_bytes);
    bind_integer(self, ":l2_bytes", on->l2_bytes);
    bind_real(self, ":clock_hz", on->clock_hz);
    bind_real(self, ":bytes_per_second", on->bytes_per_second);
}

void bind_problem(statement *self, const problem *task)
{
    bind_text(self, ":problem", task->text);
    bind_text(self, ":problem_class", task->problem_class);
    bind_text(self, ":op", task->op);
    bind_text(self, ":dtype", task->dtype);
    bind_text(self, ":math", task->math);
    bind_integer(self, ":m", task->m);
    bind_integer(self, ":n", task->n);
    bind_integer(self, ":d", task->d);
    bind_integer(self, ":k", task->k);
}

/* A version that is not known is a null, which differs from no other. */
static void bind_version(statement *self, const char *name, const char *version)
{
    bind_text(self, name, *version ? version : NULL);
}

void bind_conditions(statement *self, const conditions *under)
{
    bind_text(self, ":data", under->data);
    bind_version(self, ":driver", under->driver);
    bind_version(self, ":nvrtc", under->nvrtc);
    bind_version(self, ":cublas", under->cublas);
}

void bind_filter(statement *self, store_filter filter)
{
    bind_text(self, ":flags", filter.flags);
    bind_text(self, ":family", filter.family);
    bind_text(self, ":data", filter.data);
    if (filter.on)
        bind_device(self, filter.on);
}

/* Past the last column if there is none of that name: SQLite reads a null there. */
static int column(const statement *self, const char *name)
{
    int index = 0;
    for (; index < sqlite3_column_count(self->handle); index++) {
        const char *heading = sqlite3_column_name(self->handle, index);
        if (heading && strcmp(heading, name) == 0)
            break;
    }
    return index;
}

int64_t column_integer(const statement *self, const char *name)
{
    return sqlite3_column_int64(self->handle, column(self, name));
}

double column_real(const statement *self, const char *name)
{
    int index = column(self, name);
    if (sqlite3_column_type(self->handle, index) == SQLITE_NULL)
        return NAN;
    return sqlite3_column_double(self->handle, index);
}

const char *column_text(const statement *self, const char *name)
{
    const unsigned char *value = sqlite3_column_text(self->handle, column(self, name));
    return value ? (const char *)value : "";
}

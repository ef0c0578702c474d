/* One SQL statement, with parameters and columns by name. A failure sticks, so a caller prepares,
 * binds and steps freely, and checks the SQLite result code that `statement_finish` returns. */
#ifndef STORE_STATEMENT_H
#define STORE_STATEMENT_H

#include <sqlite3.h>

#include "store/store.h"

typedef struct statement {
    sqlite3_stmt *handle;
    int code; /* the first failure, else SQLITE_OK */
} statement;

statement statement_prepare(sqlite3 *db, const char *sql);
bool statement_step(statement *self); /* true while there is a row */
int statement_finish(statement *self);

/* Steps past every row, then finishes. */
int statement_run(statement *self);

/* The first cell of the first row of `sql`. */
int statement_integer(sqlite3 *db, const char *sql, int64_t *value);

/* Each passes over names that the statement lacks. Text must outlive the stepping. NULL and NaN
 * bind a null. */
void bind_integer(statement *self, const char *name, int64_t value);
void bind_real(statement *self, const char *name, double value);
void bind_text(statement *self, const char *name, const char *value);
void bind_device(statement *self, const device *on);
void bind_problem(statement *self, const problem *task);
void bind_conditions(statement *self, const conditions *under);
void bind_filter(statement *self, store_filter filter);

/* Conditions on a row's columns, for the parameters that those bind. */
#define SAME_DEVICE "(device, capability, sm_count) = (:device, :capability, :sm_count)"
#define SAME_PROBLEM SAME_DEVICE " AND problem = :problem"
#define FILTER_RUN "(:device IS NULL OR " SAME_DEVICE ") AND has_flags(problem, :flags)"
#define FILTER_FAMILY "(:family IS NULL OR family = :family)"
#define FILTER_DATA "(:data IS NULL OR data = :data)"

/* For choosing the one measurement that speaks for a variant: a wrong one, else the latest. */
#define IS_TRIED_VARIANT "phase IN ('search', 'final') AND status <> 'started'"
#define MOST_TELLING_FIRST "status = 'wrong' DESC, measured_at DESC, run, position DESC"

/* A null reads as 0, NaN or "". */
int64_t column_integer(const statement *self, const char *name);
double column_real(const statement *self, const char *name);
const char *column_text(const statement *self, const char *name);

#endif

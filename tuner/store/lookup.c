/* Reads results back as C values, for the tuner and the exporter. Nothing here writes to the file.
 *
 * A winner that is handed out always has its source and plan. The shipped code is loaded only once
 * a shipped winner is asked for.
 */
#include <assert.h>
#include <string.h>

#include "core/error.h"
#include "store/database.h"
#include "store/names.h"
#include "store/shipped.h"

static device read_device(const statement *row)
{
    device on = {.capability = (int)column_integer(row, "capability"),
                 .sm_count = (int)column_integer(row, "sm_count"),
                 .memory_bytes = column_integer(row, "memory_bytes"),
                 .l2_bytes = column_integer(row, "l2_bytes"),
                 .clock_hz = column_real(row, "clock_hz"),
                 .bytes_per_second = column_real(row, "bytes_per_second")};
    TEXT_COPY(on.name, column_text(row, "device"));
    return on;
}

static problem read_problem(const statement *row)
{
    problem task = {.m = column_integer(row, "m"),
                    .n = column_integer(row, "n"),
                    .d = column_integer(row, "d"),
                    .k = column_integer(row, "k")};
    TEXT_COPY(task.text, column_text(row, "problem"));
    TEXT_COPY(task.problem_class, column_text(row, "kin")); /* the released column's name */
    TEXT_COPY(task.op, column_text(row, "op"));
    TEXT_COPY(task.dtype, column_text(row, "dtype"));
    TEXT_COPY(task.math, column_text(row, "math"));
    return task;
}

static conditions read_conditions(const statement *row)
{
    conditions under = {0};
    TEXT_COPY(under.data, column_text(row, "data"));
    TEXT_COPY(under.driver, column_text(row, "driver"));
    TEXT_COPY(under.nvrtc, column_text(row, "nvrtc"));
    TEXT_COPY(under.cublas, column_text(row, "cublas"));
    return under;
}

static variant read_variant(const statement *row)
{
    variant which = {0};
    TEXT_COPY(which.family, column_text(row, "family"));
    TEXT_COPY(which.config, column_text(row, "config"));
    return which;
}

static measurement read_measurement(const statement *row)
{
    measurement result = {.which = read_variant(row),
                          .when = phase_named(column_text(row, "phase")),
                          .status = outcome_named(column_text(row, "status")),
                          .time_us = column_real(row, "time_us"),
                          .spread = column_real(row, "spread"),
                          .error = column_real(row, "error"),
                          .registers = (int)column_integer(row, "registers"),
                          .shared_bytes = (int)column_integer(row, "shared_bytes"),
                          .spill_bytes = (int)column_integer(row, "spill_bytes")};
    TEXT_COPY(result.method, column_text(row, "method"));
    TEXT_COPY(result.hash, column_text(row, "hash"));
    TEXT_COPY(result.detail, column_text(row, "detail"));
    return result;
}

static winner read_winner(const statement *row)
{
    winner best = {.on = read_device(row),
                   .task = read_problem(row),
                   .under = read_conditions(row),
                   .which = read_variant(row),
                   .code.source = strdup(column_text(row, "source")),
                   .code.plan = strdup(column_text(row, "plan")),
                   .time_us = column_real(row, "time_us"),
                   .spread = column_real(row, "spread"),
                   .error = column_real(row, "error"),
                   .floor_us = column_real(row, "floor_us"),
                   .baseline_us = column_real(row, "baseline_us"),
                   .cpu_us = column_real(row, "cpu_us"),
                   .shipped = strcmp(column_text(row, "origin"), "shipped") == 0};
    TEXT_COPY(best.code.method, column_text(row, "method"));
    TEXT_COPY(best.code.hash, column_text(row, "hash"));
    TEXT_COPY(best.baseline, column_text(row, "baseline"));
    TEXT_COPY(best.measured_at, column_text(row, "measured_at"));
    TEXT_COPY(best.stale, column_text(row, "stale"));
    return best;
}

void winner_free(winner *self)
{
    program_free(&self->code);
}

/* Finishes the query that filled `array`, and frees that if anything went wrong. */
static autotune_status finish_array(store *self, statement *query, text *array,
                                    autotune_error *error)
{
    int code = statement_finish(query);
    if (array->failed)
        code = SQLITE_NOMEM;
    if (code != SQLITE_OK)
        text_free(array);
    return connection_status(self, code, error);
}

autotune_status store_measurements(store *self, const device *on, const problem *task,
                                   const conditions *under, measurement **rows, size_t *count,
                                   autotune_error *error)
{
    TRY(database_read(self, error));
    statement query = statement_prepare(
        self->db,
        "SELECT * FROM ("
        "  SELECT *, row_number() OVER (PARTITION BY family, config, hash"
        "                               ORDER BY " MOST_TELLING_FIRST ") AS place"
        "  FROM main.measurements"
        "  WHERE " SAME_PROBLEM " AND " IS_TRIED_VARIANT
        "    AND (data, driver, nvrtc, cublas) IS (:data, :driver, :nvrtc, :cublas)) "
        "WHERE place = 1 ORDER BY status <> 'ok', time_us NULLS LAST, measured_at, run, position");
    bind_device(&query, on);
    bind_problem(&query, task);
    bind_conditions(&query, under);
    text array = {0};
    while (statement_step(&query)) {
        measurement row = read_measurement(&query);
        text_add(&array, &row, sizeof row);
    }
    TRY(finish_array(self, &query, &array, error));
    *rows = (void *)array.bytes;
    *count = array.length / sizeof **rows;
    return AUTOTUNE_OK;
}

autotune_status store_flaw(store *self, const device *on, const problem *task, const char *hash,
                           char flaw[LINE_SIZE], autotune_error *error)
{
    TRY(database_read(self, error));
    statement latest = statement_prepare(
        self->db, "SELECT iif(status = 'wrong', ifnull(detail, status), '') AS flaw "
                  "FROM main.measurements WHERE " SAME_PROBLEM " AND hash = :hash"
                  "  AND (status = 'wrong' OR (phase, status) = ('final', 'ok')) "
                  "ORDER BY measured_at DESC LIMIT 1");
    bind_device(&latest, on);
    bind_problem(&latest, task);
    bind_text(&latest, ":hash", hash);
    text_copy(flaw, LINE_SIZE, statement_step(&latest) ? column_text(&latest, "flaw") : "");
    return connection_status(self, statement_finish(&latest), error);
}

static autotune_status find_winner(store *self, const device *on, const problem *task,
                                   winner *result, bool *found, autotune_error *error)
{
    assert(self->shipped_tables & TABLE_PICKS); /* else `kernels` is the file's own view */
    statement query =
        statement_prepare(self->db, "SELECT * FROM (SELECT * FROM kernels WHERE " SAME_PROBLEM ")"
                                    "JOIN known_runs ON id = run");
    bind_device(&query, on);
    bind_problem(&query, task);
    *found = statement_step(&query);
    *result = *found ? read_winner(&query) : (winner){0};
    int code = statement_finish(&query);
    if (*found && !(result->code.source && result->code.plan))
        code = SQLITE_NOMEM;
    if (code != SQLITE_OK)
        winner_free(result);
    return connection_status(self, code, error);
}

autotune_status store_winner(store *self, const device *on, const problem *task, winner *result,
                             bool *found, autotune_error *error)
{
    TRY(shipped_show(self, 0, error));
    TRY(find_winner(self, on, task, result, found, error));
    if (!result->shipped || self->shipped_tables & TABLE_PROGRAMS)
        return AUTOTUNE_OK;

    winner_free(result); /* it came without its code */
    TRY(shipped_show(self, TABLE_PROGRAMS, error));
    return find_winner(self, on, task, result, found, error);
}

/* How many times larger the larger of two sizes is. */
#define RATIO(size) \
    "(max(ifnull(r." size ", 1), :" size ", 1.0) * 1.0" \
    " / min(ifnull(r." size ", 1), max(:" size ", 1)))"

autotune_status store_neighbours(store *self, const device *on, const problem *task,
                                 neighbour **rows, size_t *count, autotune_error *error)
{
    TRY(shipped_show(self, 0, error));
    /* clang-format off */
    statement query = statement_prepare(self->db,
        "SELECT r.*, family, config FROM standing_picks JOIN known_runs AS r ON id = run "
        "ORDER BY kin <> :problem_class, r.dtype <> :dtype,"
        "  (r.device, r.capability, r.sm_count) <> (:device, :capability, :sm_count),"
        "  abs(r.capability - :capability),"
        "  " RATIO("m") " * " RATIO("n") " * " RATIO("d") " * " RATIO("k") ","
        "  r.op <> :op, r.problem, r.device, r.capability, r.sm_count");
    /* clang-format on */
    bind_device(&query, on);
    bind_problem(&query, task);
    text array = {0};
    while (statement_step(&query)) {
        neighbour row = {read_device(&query), read_problem(&query), read_variant(&query)};
        text_add(&array, &row, sizeof row);
    }
    TRY(finish_array(self, &query, &array, error));
    *rows = (void *)array.bytes;
    *count = array.length / sizeof **rows;
    return AUTOTUNE_OK;
}

autotune_status store_devices(store *self, stored_device **rows, size_t *count,
                              autotune_error *error)
{
    TRY(shipped_show(self, 0, error));
    /* Beside max(), SQLite takes the other columns from the row that has the maximum. */
    statement query = statement_prepare(
        self->db, "SELECT *, max(started_at), sum(id IN (SELECT run FROM standing_picks)) AS won,"
                  "  sum(id IN (SELECT id FROM shipped.runs)) AS shipped_runs "
                  "FROM known_runs GROUP BY device, capability, sm_count "
                  "ORDER BY device, capability, sm_count");
    text array = {0};
    while (statement_step(&query)) {
        stored_device row = {read_device(&query), column_integer(&query, "won"),
                             column_integer(&query, "shipped_runs") > 0};
        text_add(&array, &row, sizeof row);
    }
    TRY(finish_array(self, &query, &array, error));
    *rows = (void *)array.bytes;
    *count = array.length / sizeof **rows;
    return AUTOTUNE_OK;
}

autotune_status store_require_data(store *self, const char *data, autotune_error *error)
{
    TRY(database_read(self, error));
    statement held = statement_prepare(
        self->db, "SELECT group_concat(data, ', ') AS kinds, max(data = :data) AS is_held "
                  "FROM (SELECT DISTINCT data FROM main.runs ORDER BY data)");
    bind_text(&held, ":data", data);
    autotune_status status = AUTOTUNE_OK;
    if (statement_step(&held) && !column_integer(&held, "is_held")) {
        const char *kinds = column_text(&held, "kinds");
        status = error_bad_input(error, "%s has no results for --data %s; it has %s", self->path,
                                 data, *kinds ? kinds : "none at all");
    }
    int code = statement_finish(&held);
    return status ? status : connection_status(self, code, error);
}

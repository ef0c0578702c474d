/* Writes measurements in T4, the Open Autotuning Results format, which other tuners read.
 *
 * SQLite's JSON functions write each result, so whatever text a user gave is escaped. The frame
 * round the results is constant, and puts one on each line so that the file diffs.
 */
#include "core/error.h"
#include "store/database.h"

/* A result a row. T4 counts in milliseconds; the one runtime is our median. Times on two kinds of
 * data cannot stand for each other, but code that is wrong on one kind is wrong on all. */
/* clang-format off */
#define VARIANT "device, capability, sm_count, problem, family, config"
static const char results[] =
    "WITH of_code AS ("
    "  SELECT *, max(status = 'wrong') OVER (PARTITION BY " VARIANT ", hash) AS is_wrong,"
    "    row_number() OVER (PARTITION BY " VARIANT ", hash, data"
    "                       ORDER BY " MOST_TELLING_FIRST ") AS telling"
    "  FROM main.measurements"
    "  WHERE NOT :winners_only AND " FILTER_RUN " AND " FILTER_FAMILY " AND " IS_TRIED_VARIANT
    "    AND (status <> 'ok' OR time_us IS NOT NULL)),"
    "tried AS ("
    "  SELECT *, row_number() OVER (PARTITION BY " VARIANT ", data"
    "                               ORDER BY measured_at DESC, run, position DESC) AS place"
    "  FROM of_code WHERE telling = 1),"
    "chosen AS ("
    "  SELECT device, sm_count, problem, data, family, config, measured_at,"
    "    iif(is_wrong, 'wrong', status) AS status, time_us"
    "  FROM tried WHERE place = 1"
    "  UNION ALL"
    "  SELECT device, sm_count, problem, data, family, config, measured_at, 'ok', time_us"
    "  FROM " LOCAL_BEST_PICKS " WHERE :winners_only AND " FILTER_RUN " AND " FILTER_FAMILY "),"
    "classified AS ("
    "  SELECT *, CASE status WHEN 'ok' THEN 'correct' WHEN 'compile-failed' THEN 'compile'"
    "                        WHEN 'hung' THEN 'timeout' WHEN 'wrong' THEN 'correctness'"
    "                        ELSE 'runtime' END AS invalidity,"
    "    'family=' || family || iif(config = '', '', ',' || config) AS settings"
    "  FROM chosen WHERE " FILTER_DATA ")"
    "SELECT json_object("
    "  'timestamp', measured_at, 'device', device, 'problem', problem, 'data', data,"
    "  'configuration', json(("
    "    SELECT json_group_object(name, iif(level = CAST(CAST(level AS INTEGER) AS TEXT),"
    "                                       CAST(level AS INTEGER), level))"
    "    FROM (SELECT substr(value, 1, instr(value, '=') - 1) AS name,"
    "                 substr(value, instr(value, '=') + 1) AS level"
    "          FROM json_each('[' || replace(json_quote(settings), ',', '\",\"') || ']')))),"
    "  'times', json(iif(status = 'ok', json_object('runtimes', json_array(time_us / 1000)), '{}')),"
    "  'invalidity', invalidity, 'correctness', status = 'ok',"
    "  'measurements', json_array(json_object("
    "    'name', 'time', 'value', iif(status = 'ok', time_us / 1000, status), 'unit', 'ms')),"
    "  'objectives', json_array('time')) AS result "
    "FROM classified ORDER BY device, sm_count, problem, data, measured_at, family, config";
/* clang-format on */

autotune_status store_dump_t4(store *self, store_filter filter, bool winners_only, char **json,
                              autotune_error *error)
{
    TRY(database_read(self, error));
    statement rows = statement_prepare(self->db, results);
    bind_filter(&rows, filter);
    bind_integer(&rows, ":winners_only", winners_only);

    text out = {0};
    text_format(&out, "{\"schema_version\":\"1.0.0\",\"metadata\":{\"timeunit\":\"milliseconds\"},"
                      "\"results\":[");
    for (const char *comma = ""; statement_step(&rows); comma = ",")
        text_format(&out, "%s\n%s", comma, column_text(&rows, "result"));
    text_format(&out, "\n]}\n");
    return connection_finish_text(self, &rows, &out, json, error);
}

/* Lets the shipped results show through wherever the user has none of their own.
 *
 * The dumps in db/shipped/ are loaded into a schema in memory, and temporary views take the place
 * of the file's, so nothing shipped is ever written to the user's file. Each table is loaded at
 * most once a connection, when it is first needed. The runs and picks are always among them.
 */
#include "store/shipped.h"

#include <assert.h>
#include <string.h>

#include "core/error.h"
#include "store/database.h"
#include "store/dump_reader.h"
#include "store/schema.h"

/* A shipped winner, and the search behind it, show until the user has a winner for that problem. */
#define SHIPPED_ROWS(view) \
    "SELECT *, 'shipped' FROM shipped." view " AS s WHERE NOT EXISTS (" \
    "  SELECT 1 FROM main.runs JOIN main.picks ON run = id" \
    "  WHERE (device, capability, sm_count, problem)" \
    "      = (s.device, s.capability, s.sm_count, s.problem))"

/* `stale` is worked out last, so that the checker hears only of the rows that a query keeps. */
/* clang-format off */
static const char views[] =
    "CREATE TEMP VIEW standing_picks AS SELECT *, 'local' AS origin FROM " LOCAL_BEST_PICKS
    "  UNION ALL " SHIPPED_ROWS("best_picks") ";"
    "CREATE TEMP VIEW measurements AS SELECT *, 'local' AS origin FROM main.described_attempts"
    "  UNION ALL " SHIPPED_ROWS("described_attempts") " AND run NOT IN (SELECT id FROM main.runs);"

    "CREATE TEMP VIEW winners AS SELECT *,"
    "  (SELECT CASE"
    "     WHEN code_changed(w.problem, w.capability, w.family, w.config, w.hash, w.fingerprint)"
    "       THEN '" CODE_HAS_CHANGED "'"
    "     WHEN driver <> w.driver THEN 'the driver is now ' || driver"
    "     WHEN nvrtc <> w.nvrtc THEN 'NVRTC is now ' || nvrtc"
    "     WHEN cublas <> w.cublas THEN 'cuBLAS is now ' || cublas END"
    "   FROM (SELECT 1) LEFT JOIN main.runs ON id = ("
    "     SELECT id FROM main.runs"
    "     WHERE (device, capability, sm_count) = (w.device, w.capability, w.sm_count)"
    "     ORDER BY started_at DESC, id DESC LIMIT 1)) AS stale "
    "FROM standing_picks AS w;"

    "CREATE TEMP VIEW kernels AS SELECT w.*,"
    "  coalesce(own.source, other.source) AS source, coalesce(own.plan, other.plan) AS plan "
    "FROM winners AS w LEFT JOIN main.programs AS own ON own.run = w.run"
    "                  LEFT JOIN shipped.programs AS other ON other.run = w.run;"

    "CREATE TEMP VIEW known_runs AS SELECT * FROM main.runs UNION ALL "
    "SELECT * FROM shipped.runs WHERE id NOT IN (SELECT id FROM main.runs);";
/* clang-format on */

static autotune_status load(store *self, unsigned tables, autotune_error *error)
{
    static const char folder[] = "db/shipped/";
    assert(!(tables & self->shipped_tables));
    if (!self->shipped_tables) {
        TRY(schema_attach_blank(self, "shipped", error));
        TRY(connection_execute(self, views, error));
    }
    dump_reader *reader = NULL;
    TRY(connection_execute(self, "BEGIN", error));
    autotune_status status = dump_reader_open(self, "shipped", tables, &reader, error);
    for (const embedded_file *file = self->files; file->path && status == AUTOTUNE_OK; file++)
        if (strncmp(file->path, folder, sizeof folder - 1) == 0)
            status = dump_read(reader, file->path, file->bytes, file->length, error);
    dump_reader_close(reader, NULL);
    return status;
}

autotune_status shipped_show(store *self, unsigned tables, autotune_error *error)
{
    TRY(database_read(self, error));
    unsigned missing = (tables | TABLE_RUNS | TABLE_PICKS) & ~self->shipped_tables;
    if (missing)
        TRY(database_end(self, load(self, missing, error), error));
    self->shipped_tables |= missing;
    return AUTOTUNE_OK;
}

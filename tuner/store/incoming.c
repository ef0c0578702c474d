/* A dump is first read into a database in memory, where its code can be checked by itself: in the
 * user's file, a row that is there already would hide an edited copy of it. */
#include "store/incoming.h"

#include "core/error.h"
#include "store/dump_reader.h"
#include "store/schema.h"

static autotune_status check_hashes(store *scratch, const char *name, autotune_error *error)
{
    /* The first files of schema 1 hold this empty stub, with a small number for its hash. */
    statement rows = statement_prepare(
        scratch->db, "SELECT problem, capability, hash, source, plan "
                     "FROM picks JOIN programs USING (run) JOIN runs ON id = run "
                     "WHERE NOT (source = 'void kernel()\n{\n}\n' AND plan = 'run'"
                     "           AND hash GLOB '0000000000*')");
    autotune_status status = AUTOTUNE_OK;
    while (!status && statement_step(&rows))
        if (!program_has_hash((int)column_integer(&rows, "capability"), column_text(&rows, "plan"),
                              column_text(&rows, "source"), column_text(&rows, "hash")))
            status =
                error_bad_input(error,
                                "%s: the code for %s does not match its hash, so it was edited "
                                "or damaged; get the file again",
                                name, column_text(&rows, "problem"));
    int code = statement_finish(&rows);
    return status ? status : connection_status(scratch, code, error);
}

static autotune_status read_tables(store *scratch, unsigned tables, const char *name,
                                   const char *dump, size_t length, autotune_error *error)
{
    dump_reader *reader = NULL;
    TRY(dump_reader_open(scratch, "main", tables, &reader, error));
    autotune_status status = dump_read(reader, name, dump, length, error);
    dump_reader_close(reader, NULL);
    return status;
}

static autotune_status load(store *scratch, const char *name, const char *dump, size_t length,
                            autotune_error *error)
{
    TRY(connection_status(scratch, sqlite3_open(":memory:", &scratch->db), error));
    TRY(schema_migrate(scratch, error));
    TRY(connection_execute(scratch, "BEGIN", error));
    /* A first pass keeps no row, so that a dump that is cut short is not blamed for its last one.
     */
    TRY(read_tables(scratch, 0, name, dump, length, error));
    return read_tables(scratch, TABLE_RUNS | TABLE_PROGRAMS | TABLE_PICKS, name, dump, length,
                       error);
}

autotune_status incoming_check(const store *self, const char *name, const char *dump, size_t length,
                               autotune_error *error)
{
    store scratch = {.path = self->path, .files = self->files};
    autotune_status status = load(&scratch, name, dump, length, error);
    if (status == AUTOTUNE_OK)
        status = check_hashes(&scratch, name, error);
    connection_close(&scratch);
    return status;
}

autotune_status incoming_check_fingerprints(store *self, autotune_error *error)
{
    statement change = statement_prepare(
        self->db, "UPDATE main.picks SET fingerprint = NULL FROM main.runs "
                  "WHERE id = run AND CASE WHEN fingerprint = :today"
                  "  THEN code_changed(problem, capability, family, config, hash, '') END");
    bind_text(&change, ":today", self->staleness.checker.fingerprint);
    return connection_status(self, statement_run(&change), error);
}

/* The text form of results (docs/database.md): dump.c writes it, and dump_reader.c reads it.
 *
 * A row is a line: its table, then a tab and `column=value` for each value that is not null. A
 * program's source and plan follow its line instead, each as `column:` and lines after a "|".
 * Neither side knows the columns: they are whatever the schema has.
 */
#ifndef STORE_DUMP_H
#define STORE_DUMP_H

#include "store/store.h"

#define DUMP_OPENING "autotune dump "
#define DUMP_CLOSING "end"

/* In a value, each of these is written as a backslash and the letter below it. */
#define DUMP_ESCAPED "\t\n\r\\"
#define DUMP_LETTERS "tnr\\"

typedef struct dump_reader dump_reader;

/* Rows of the `wanted` tables go into `schema`, within the caller's transaction. */
autotune_status dump_reader_open(store *into, const char *schema, unsigned wanted,
                                 dump_reader **self, autotune_error *error);
autotune_status dump_read(dump_reader *self, const char *name, const char *bytes, size_t length,
                          autotune_error *error);

/* `added`, unless NULL, takes the counts of new and updated rows. */
void dump_reader_close(dump_reader *self, store_counts *added);

#endif

/* Understands one entry of a recorded space, through SQLite's JSON functions. An error does not
 * name the file. */
#ifndef REPLAY_RECORDED_ENTRY_H
#define REPLAY_RECORDED_ENTRY_H

#include <sqlite3.h>

#include "replay/recorded_builder.h"

typedef struct entry_parser {
    sqlite3 *db;
    sqlite3_stmt *members;    /* of the object or array at a path */
    sqlite3_stmt *t4_outcome; /* a result's time, and what it was measured on */
    measured keys;            /* a cache's parameters, as `names` */
    bool has_keys;
    char *subject; /* the device, problem and data of the first T4 result */
} entry_parser;

/* Close it whatever the status. */
autotune_status entry_parser_open(entry_parser *self, autotune_error *error);
void entry_parser_close(entry_parser *self);

/* A cache's "tune_params_keys", which tell an entry's parameters from its measurements. */
autotune_status entry_parse_keys(entry_parser *self, const char *json, autotune_error *error);

autotune_status entry_parse_cached(entry_parser *self, const char *json, measured *entry,
                                   autotune_error *error);
autotune_status entry_parse_t4(entry_parser *self, const char *json, measured *entry,
                               autotune_error *error);

#endif

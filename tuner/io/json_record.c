/* A line of JSON Lines as a row of a table. Objects are flattened, and a list of numbers is left as
 * one cell. The scanner is that of the .npy header, which also takes the NaN that Python writes and
 * that JSON libraries refuse. */
#include <sqlite3.h>
#include <string.h>

#include "core/error.h"
#include "io/list.h"
#include "io/literal.h"
#include "io/record.h"

enum { DEEPEST = 32, MOST_KEYS = 1 << 14 };

typedef struct walk {
    record *row;
    literal json;
    size_t known; /* the keys that earlier rows had */
    size_t next;  /* the column after the last that was filled */
} walk;

/* The first column of that name that this row has not filled, or else a new one. */
static field *column_for(walk *self, const char *name)
{
    record *row = self->row;
    record_key key;
    TEXT_COPY(key.name, name);
    size_t column = row->keys.length / sizeof key;
    for (size_t i = 0; i < self->known; i++) {
        size_t other = (self->next + i) % self->known;
        if (!((field *)row->cells.bytes)[other].end &&
            strcmp(((record_key *)row->keys.bytes)[other].name, key.name) == 0) {
            self->next = other + 1;
            return (field *)row->cells.bytes + other;
        }
    }
    text_add(&row->keys, &key, sizeof key);
    self->json.failed |= column == MOST_KEYS;
    return (field *)text_extend(&row->cells, sizeof(field));
}

static void add_leaf(walk *self, const char *name)
{
    static const char missing[] = "NA";
    literal *json = &self->json;
    const char *start = json->at, *closed = list_end(start);
    if (closed && closed <= json->end)
        json->at = closed;
    else
        literal_skip(json);
    line content = field_trimmed((line){start, json->at});
    bool quoted = content.end - content.start > 1 && (*start == '"' || *start == '\'');
    if (quoted)
        content = (line){content.start + 1, content.end - 1};
    else if (strncmp(start, "null", 4) == 0)
        content = (line){missing, missing + strlen(missing)};
    field *cell = column_for(self, name);
    if (cell)
        *cell = (field){.content = content, .end = json->at, .quoted = quoted};
}

/* The row itself may be an array. Within it, only an array of objects is taken apart. */
static bool enters_array(literal *json, int depth)
{
    literal inside = *json;
    if (!literal_accept(&inside, "["))
        return false;
    literal first = inside;
    bool enters = depth == 0 || literal_accept(&first, "{");
    *json = enters ? inside : *json;
    return enters;
}

// NOLINTNEXTLINE(misc-no-recursion): it stops at DEEPEST
static void add_value(walk *self, const char *name, int depth)
{
    literal *json = &self->json;
    json->failed |= depth == DEEPEST;
    if (literal_accept(json, "{")) {
        for (char key[LITERAL_STRING_SIZE]; literal_next_key(json, key);)
            add_value(self, key, depth + 1);
    } else if (enters_array(json, depth)) {
        do
            add_value(self, name, depth + 1);
        while (literal_accept(json, ","));
        literal_expect(json, "]");
    } else if (!json->failed) {
        add_leaf(self, name);
    }
}

autotune_status json_split(record *self, const source *in, line row, autotune_error *error)
{
    static const char nothing[] = "";
    walk state = {
        self, {row.start, row.end, false}, .known = self->keys.length / sizeof(record_key)};
    for (size_t i = 0; i < state.known; i++)
        text_add(&self->cells, &(field){.content = {nothing, nothing}}, sizeof(field));
    state.json.failed = self->cells.failed || !strchr("{[", *skip_blanks(row.start, 0));
    add_value(&state, "", 0);
    if (self->cells.failed || self->keys.failed)
        return error_no_memory(error);
    literal_accept(&state.json, ",");
    if (!literal_ended(&state.json)) {
        self->keys.length = state.known * sizeof(record_key);
        return error_bad_input(error, "%s:%zu: this line is not one JSON object or array; fix it",
                               in->path, in->at.line);
    }
    self->count = self->cells.length / sizeof(field);
    return AUTOTUNE_OK;
}

line json_unescape(record *self, line cell)
{
    size_t length = (size_t)(cell.end - cell.start);
    if (!memchr(cell.start, '\\', length))
        return cell;
    if (!self->unescape) {
        sqlite3 *db = NULL;
        sqlite3_open(":memory:", &db);
        if (sqlite3_prepare_v2(db, "SELECT json_extract('\"' || ? || '\"', '$')", -1,
                               &self->unescape, NULL) != SQLITE_OK)
            sqlite3_close(db);
    }
    sqlite3_reset(self->unescape);
    sqlite3_bind_text(self->unescape, 1, cell.start, (int)length, SQLITE_TRANSIENT);
    if (sqlite3_step(self->unescape) != SQLITE_ROW)
        return cell;
    const char *word = (const char *)sqlite3_column_text(self->unescape, 0);
    return word ? (line){word, word + strlen(word)} : cell;
}

void json_free(record *self)
{
    sqlite3 *db = sqlite3_db_handle(self->unescape);
    sqlite3_finalize(self->unescape);
    sqlite3_close(db);
    self->unescape = NULL;
    text_free(&self->keys);
}

/* Splits delimited text into records and fields. */
#include "io/delimited.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/error.h"
#include "io/text_file.h"

enum { MOST_TITLES = 30 };

static const char separators[] = "\t,;|";

static char peek(const delimited *self)
{
    return text_string(&self->content)[self->next.offset];
}

static const char *rest(const delimited *self)
{
    return text_string(&self->content) + self->next.offset;
}

static void advance(delimited *self, size_t length)
{
    for (; length > 0 && peek(self); length--) {
        self->next.line += peek(self) == '\n';
        self->next.offset++;
    }
}

static void skip_line(delimited *self)
{
    advance(self, strcspn(rest(self), "\n") + 1);
}

static void skip_spaces(delimited *self)
{
    advance(self, strspn(rest(self), self->separator == '\t' ? " " : " \t"));
}

static bool at_field_end(const delimited *self)
{
    return !peek(self) || peek(self) == '\n' || peek(self) == self->separator;
}

char delimited_declared(const char *line)
{
    line += *line == '"';
    return (char)(strncasecmp(line, "sep=", 4) == 0 && line[4] != '\n' ? line[4] : 0);
}

autotune_status delimited_open(delimited *self, const char *path, autotune_error *error)
{
    *self = (delimited){.path = path, .next.line = 1};
    TRY(text_file_read(path, &self->content, error));
    self->separator = delimited_declared(rest(self));
    if (self->separator)
        skip_line(self);
    return AUTOTUNE_OK;
}

void delimited_close(delimited *self)
{
    text_free(&self->content);
    text_free(&self->fields);
    text_free(&self->starts);
}

static autotune_status read_quoted(delimited *self, autotune_error *error)
{
    size_t opened = self->next.line;
    for (bool doubled = true; doubled;) {
        advance(self, 1);
        size_t length = strcspn(rest(self), "\"");
        if (!rest(self)[length])
            return error_bad_input(error,
                                   "%s:%zu: a quote opens here and never closes; add the "
                                   "closing one",
                                   self->path, opened);
        doubled = rest(self)[length + 1] == '"';
        text_add(&self->fields, rest(self), length + doubled);
        advance(self, length + 1);
    }
    skip_spaces(self);
    if (!at_field_end(self))
        return error_bad_input(error,
                               "%s:%zu: text follows a quoted field; close each quote, and "
                               "write one inside a field as \"\"",
                               self->path, opened);
    return AUTOTUNE_OK;
}

static void read_bare(delimited *self)
{
    const char ends[] = {'\n', self->separator, '\0'};
    size_t length = strcspn(rest(self), ends);
    text_add(&self->fields, rest(self), length);
    advance(self, length);
}

/* Trims the field that began at `start`, and lists it. Says whether anything is left of it. */
static bool end_field(delimited *self, size_t start)
{
    const char *bytes = text_string(&self->fields);
    while (self->fields.length > start && strchr(" \t\n", bytes[self->fields.length - 1]))
        self->fields.length--;
    while (start < self->fields.length && strchr(" \t\n", bytes[start]))
        start++;
    bool filled = start < self->fields.length;
    text_add(&self->fields, "", 1);
    text_add(&self->starts, &start, sizeof start);
    return filled;
}

static autotune_status read_record(delimited *self, autotune_error *error)
{
    self->line = self->next.line;
    self->fields.length = self->starts.length = 0;
    size_t count = 0;
    bool more = true;
    for (size_t index = 0; more; index++) {
        size_t start = self->fields.length;
        skip_spaces(self);
        if (peek(self) == '"')
            TRY(read_quoted(self, error));
        else
            read_bare(self);
        if (end_field(self, start))
            count = index + 1;
        more = peek(self) && peek(self) != '\n';
        advance(self, 1);
    }
    if (self->fields.failed || self->starts.failed)
        return error_no_memory(error);
    self->count = count;
    return AUTOTUNE_OK;
}

/* A lone # heads a column of row numbers. A spreadsheet quotes a comment that holds a separator. */
static bool at_comment(const delimited *self)
{
    const char *first = rest(self) + (peek(self) == '"');
    return first[0] == '#' && first[1] != self->separator && first[1] != '"';
}

autotune_status delimited_next(delimited *self, autotune_error *error)
{
    self->count = 0;
    while (self->count == 0 && peek(self)) {
        skip_spaces(self);
        if (at_comment(self))
            skip_line(self);
        else
            TRY(read_record(self, error));
    }
    return AUTOTUNE_OK;
}

autotune_status delimited_split(delimited *self, const char *bytes, size_t length, size_t line,
                                autotune_error *error)
{
    self->count = self->content.length = 0;
    text_add(&self->content, bytes, length);
    if (self->content.failed)
        return error_no_memory(error);
    text_file_tidy(&self->content);
    self->next = (delimited_place){.line = line};
    TRY(read_record(self, error));
    if (peek(self))
        return error_bad_input(error,
                               "%s:%zu: a line ends here unlike the others; save the file with one "
                               "kind of line ending",
                               self->path, line);
    return AUTOTUNE_OK;
}

const char *delimited_field(const delimited *self, size_t index)
{
    if (index >= self->count)
        return "";
    size_t start;
    memcpy(&start, self->starts.bytes + index * sizeof start, sizeof start);
    return self->fields.bytes + start;
}

typedef struct candidate {
    size_t known; /* headings */
    size_t titles;
    delimited_place place;
    char separator;
} candidate;

static void try_separator(delimited *self, bool (*is_heading)(const char *field), candidate *best)
{
    for (size_t titles = 0; titles <= MOST_TITLES && peek(self); titles++) {
        candidate here = {0, titles, self->next, self->separator};
        autotune_error ignored; /* a title need not be well formed, nor this the separator */
        if (delimited_next(self, &ignored) != AUTOTUNE_OK) {
            self->next = here.place;
            while (peek(self) && self->next.line <= self->line)
                skip_line(self);
        }
        for (size_t i = 0; i < self->count; i++)
            here.known += is_heading(delimited_field(self, i));
        if (here.known > best->known)
            *best = here;
    }
}

autotune_status delimited_find_header(delimited *self, bool (*is_heading)(const char *field),
                                      size_t *titles, autotune_error *error)
{
    const char declared[] = {self->separator, '\0'};
    delimited_place start = self->next;
    candidate best = {0};
    for (const char *next = declared[0] ? declared : separators; *next; next++) {
        self->separator = *next;
        self->next = start;
        try_separator(self, is_heading, &best);
    }
    *titles = best.titles;
    self->count = 0;
    if (best.known == 0)
        return AUTOTUNE_OK;
    self->separator = best.separator;
    self->next = best.place;
    return delimited_next(self, error);
}

bool delimited_count(const delimited *self, const char *field, int64_t *value)
{
    static const char digits[] = "0123456789";
    /* Where semicolons separate fields, a comma is the decimal point. */
    const char *grouping = self->separator == ';' ? " '_" : " '_,";
    char plain[48];
    size_t length = 0;
    for (const char *c = field; *c; c++) {
        bool three_follow = strspn(c + 1, digits) == 3;
        if (three_follow && length > 0 && !memchr(plain, '.', length) && strchr(grouping, *c))
            continue;
        if (length + 1 == sizeof plain || (three_follow && strchr(".,", *c) && !c[4]))
            return false;
        plain[length++] = (char)(*c == ',' ? '.' : *c);
    }
    plain[length] = '\0';
    if (!strspn(plain, digits) || plain[strspn(plain, "0123456789.eE+")])
        return false;
    char *end = NULL;
    double number = strtod(plain, &end);
    if (*end || number > 0x1p53)
        return false;
    *value = (int64_t)number;
    return (double)*value == number;
}

/* Only as much of the two syntaxes as those files use, and nothing recursive. */
#include "io/literal.h"

#include <string.h>

/* The next character that is not a space; NUL at the end and after a fault. */
static char peek(literal *self)
{
    while (self->at < self->end && *self->at && strchr(" \t\r\n", *self->at))
        self->at++;
    return (char)(self->failed || self->at == self->end ? 0 : *self->at);
}

bool literal_accept(literal *self, const char *word)
{
    size_t length = strlen(word);
    if (!peek(self) || (size_t)(self->end - self->at) < length ||
        memcmp(self->at, word, length) != 0)
        return false;
    self->at += length;
    return true;
}

void literal_expect(literal *self, const char *word)
{
    if (!literal_accept(self, word))
        self->failed = true;
}

bool literal_ended(literal *self)
{
    return !peek(self) && !self->failed && self->at == self->end;
}

static bool at_quote(literal *self)
{
    return peek(self) == '"' || peek(self) == '\'';
}

void literal_string(literal *self, char string[LITERAL_STRING_SIZE])
{
    size_t length = 0;
    *string = '\0';
    if (!at_quote(self)) {
        self->failed = true;
        return;
    }
    const char quote[] = {*self->at++, '\0'};
    for (bool escaped = false; self->at < self->end && (escaped || *self->at != *quote);
         self->at++) {
        escaped = !escaped && *self->at == '\\';
        if (length + 1 < LITERAL_STRING_SIZE)
            string[length++] = *self->at;
    }
    string[length] = '\0';
    literal_expect(self, quote);
}

int64_t literal_count(literal *self)
{
    peek(self);
    const char *start = self->at;
    int64_t count = 0;
    while (self->at < self->end && *self->at >= '0' && *self->at <= '9' && count >> 56 == 0)
        count = count * 10 + (*self->at++ - '0');
    self->failed |= self->at == start || count >> 56 != 0;
    return self->failed ? 0 : count;
}

size_t literal_counts(literal *self, int64_t counts[LITERAL_MOST_COUNTS])
{
    bool tuple = literal_accept(self, "(");
    if (!tuple)
        literal_expect(self, "[");
    size_t length = 0;
    while (!self->failed && !literal_accept(self, tuple ? ")" : "]")) {
        counts[length++] = literal_count(self);
        literal_accept(self, "L"); /* Python 2's long */
        literal_accept(self, ",");
        self->failed |= length == LITERAL_MOST_COUNTS;
    }
    return length;
}

bool literal_next_key(literal *self, char key[LITERAL_STRING_SIZE])
{
    literal_accept(self, ",");
    if (literal_accept(self, "}"))
        return false;
    literal_string(self, key);
    literal_expect(self, ":");
    return !self->failed;
}

void literal_skip(literal *self)
{
    char ignored[LITERAL_STRING_SIZE];
    for (int64_t depth = 0; peek(self);) {
        if (at_quote(self)) {
            literal_string(self, ignored);
            continue;
        }
        if (depth == 0 && strchr(",}]", *self->at))
            return;
        depth += (strchr("{[(", *self->at) != NULL) - (strchr("}])", *self->at) != NULL);
        self->at++;
    }
    self->failed = true;
}

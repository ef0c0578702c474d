/* A program owns its source and its plan. Its hash is in released databases, so it never changes.
 */
#include "core/program.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/text.h"

/* Past the white space, comments and #line directives that start at `at`. */
static const char *skip_inert(const char *at)
{
    for (;;) {
        if (isspace((unsigned char)*at)) {
            at++;
        } else if ((*at == '/' && at[1] == '/') || (*at == '#' && strncmp(at, "#line ", 6) == 0)) {
            at += strcspn(at, "\n");
        } else if (*at == '/' && at[1] == '*' && strstr(at + 2, "*/")) {
            at = strstr(at + 2, "*/") + 2;
        } else {
            return at;
        }
    }
}

static const char *skip_string_literal(const char *at)
{
    for (at++; *at && *at != '"' && *at != '\n'; at++)
        at += *at == '\\' && at[1];
    return at + (*at == '"');
}

void program_digest(const char *code, char digits[HASH_SIZE])
{
    uint64_t hash = HASH_START;
    for (const char *at = skip_inert(code); *at;) {
        const char *end = *at == '"' ? skip_string_literal(at) : at + 1;
        hash = hash_add(hash, at, (size_t)(end - at));
        at = skip_inert(end);
        if (at != end && *at)
            hash = hash_add(hash, " ", 1);
    }
    snprintf(digits, HASH_SIZE, "%016" PRIx64, hash);
}

void program_hash(int capability, const char *plan_text, const char *source, char digits[HASH_SIZE])
{
    text whole = {0};
    text_format(&whole, "sm_%d\n%s\n%s", capability, plan_text, source);
    program_digest(text_string(&whole), digits);
    text_free(&whole);
}

bool program_has_hash(int capability, const char *plan_text, const char *source, const char *hash)
{
    char digits[HASH_SIZE];
    program_hash(capability, plan_text, source, digits);
    return strcmp(digits, hash) == 0;
}

void program_free(program *self)
{
    free(self->source);
    free(self->plan);
    *self = (program){0};
}

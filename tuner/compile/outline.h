/* The top-level declarations of a source, with the names that each declares and mentions. */
#ifndef COMPILE_OUTLINE_H
#define COMPILE_OUTLINE_H

#include <stdint.h>

#include "compile/tokens.h"
#include "core/text.h"

typedef enum declaration_kind {
    DECLARATION_NAMED,     /* it matters only to code that mentions one of its names */
    DECLARATION_UNNAMED,   /* it may matter to any code, as an operator does */
    DECLARATION_ASSERTION, /* a static_assert */
    DECLARATION_KERNEL
} declaration_kind;

typedef struct declaration {
    declaration_kind kind;
    token whole, file;
    int line;
    size_t first_mention, end_mention; /* its stretch of the outline's `mentions` */
} declaration;

typedef struct declared_name {
    uint64_t hash;
    size_t declaration;
    bool is_initialised; /* a constant or an alias, which nothing before it can mean */
} declared_name;

typedef struct outline {
    text declarations; /* of declaration, in the source's order */
    text names;        /* of declared_name, in no order */
    text mentions;     /* of uint64_t, the hashes of words */
} outline;

/* False if memory ran out, or if the source has something that its kernels could share unseen: a
 * variable in device memory, a namespace, or a directive other than #line, a #pragma inside
 * brackets and a #define of one line. But the source may open with one namespace that stands alone,
 * as a second program would. Free `self` either way. */
bool outline_read(const char *source, outline *self);
void outline_free(outline *self);

#endif

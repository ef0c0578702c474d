/* Remembers what the judge has said, since it takes milliseconds a winner and `query` lists many.
 *
 * Verdicts on the built-in templates outlive the process, in $XDG_CACHE_HOME/autotune/verdicts.
 * Losing that file costs only time, so trouble with it is never an error.
 */
#ifndef STORE_VERDICTS_H
#define STORE_VERDICTS_H

#include "core/text.h"
#include "store/store.h"

/* Start with all but `judge` zero. */
typedef struct verdicts {
    store_judge judge;
    text known;   /* as in the file: the fingerprint, then a line a verdict */
    bool unsaved; /* `known` has more than the file */
} verdicts;

typedef struct stored_code {
    const char *problem_text;
    int capability;
    variant which;
    const char *hash;
    const char *fingerprint; /* of templates that are known to generate it; else "" */
} stored_code;

bool verdicts_is_current(verdicts *self, const stored_code *code);
void verdicts_close(verdicts *self);

#endif

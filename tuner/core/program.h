/* Generated code: CUDA source, and the plan (docs/plans.md) that says how to launch it. */
#ifndef CORE_PROGRAM_H
#define CORE_PROGRAM_H

#include "core/hash.h"
#include "core/problem.h"

typedef struct program {
    char *source;
    char *plan;
    char method[NAME_SIZE]; /* how it multiplies, for people: "fp16 tensor cores" */
    char hash[HASH_SIZE];   /* of plan, capability and source, without comments or #line */
    bool needs_defaults;    /* a baseline that is right only where scalars have their defaults */
    bool is_inexact;        /* a baseline that gives up our accuracy for speed */
    bool is_corrected;      /* what an earlier version generated in its place may be faulty */
} program;

/* A hash of code that ignores its comments, #line and layout. */
void program_digest(const char *code, char digits[HASH_SIZE]);
void program_hash(int capability, const char *plan_text, const char *source,
                  char digits[HASH_SIZE]);
bool program_has_hash(int capability, const char *plan_text, const char *source, const char *hash);

void program_free(program *self);

#endif

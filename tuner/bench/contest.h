/* One task on one set of arrays, which each contender enters in turn. */
#ifndef BENCH_CONTEST_H
#define BENCH_CONTEST_H

#include "bench/arrays.h"
#include "bench/experiment.h"
#include "core/error.h"
#include "core/text.h"
#include "run/workload.h"

typedef struct contest_rules {
    filling with; /* with digits, all results must be exact, and so equal */
    /* A square gemm with --col-major and beta = 1. The workload still sees rows: its a is the
     * product's b and its b the product's a, since C = A B is C' = B' A' over the same bytes. */
    bool as_sgemm;
    bool fresh_results; /* each round writes to pages that nothing has touched */
} contest_rules;

typedef struct contest {
    const experiment *within;
    problem task;
    contest_rules rules;
    workload work;
    matrix addend; /* for sgemm: c beforehand */
    results out;
    uint64_t digest; /* of the first exact result; 0 until there is one */
} contest;

/* The problem that some flags describe. */
autotune_status contest_problem(const experiment *within, problem *task, autotune_error *error,
                                const char *format, ...) __attribute__((format(printf, 4, 5)));

typedef autotune_status contest_body(contest *self, autotune_error *error);

/* Makes the arrays, lets `body` enter the contenders, and frees them. Arrays that do not fit are no
 * failure: a row says so. */
autotune_status contest_hold(const experiment *within, const problem *task, contest_rules rules,
                             contest_body *body, autotune_error *error);

/* The bytes of both inputs. */
double contest_input_bytes(const contest *self);

/* A contender. The functions are called in order, and leave its results in `out`. */
typedef struct entry {
    const char *contender, *method, *stage;
    bool on_gpu;
    int64_t batch;                                                  /* 0 where there is none */
    double copied_bytes;                                            /* if a round only copies */
    autotune_status (*begin)(void *context, autotune_error *error); /* may be NULL */
    autotune_status (*round)(void *context, double *seconds, autotune_error *error);
    autotune_status (*finish)(void *context, autotune_error *error); /* may be NULL */
    void *context;
} entry;

/* Times, checks and records it. One that is wrong or out of memory is no failure: its row says so.
 */
autotune_status contest_enter(contest *self, const entry *who, autotune_error *error);

/* Passes the failure in `error` on, unless it was for want of memory: that becomes a row. */
autotune_status contest_forgive_shortage(const contest *self, const entry *who,
                                         autotune_error *error);

#endif

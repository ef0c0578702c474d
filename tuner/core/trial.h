/* One call of an op with everything decided: what a kernel is checked and timed on. Plain values,
 * so that a trial can be sent to the worker. */
#ifndef CORE_TRIAL_H
#define CORE_TRIAL_H

#include "core/problem.h"

enum { TRIAL_MAX_BUFFERS = 24, TRIAL_MAX_VALUES = 28 };

typedef enum trial_stage {
    TRIAL_TIMED,  /* the tuned shape: every variant is checked, then timed, on it */
    TRIAL_RAGGED, /* small and awkward: every variant is checked on it first */
    TRIAL_HARD    /* for finalists */
} trial_stage;

typedef enum buffer_role {
    BUFFER_INPUT,
    BUFFER_OUTPUT,
    BUFFER_INOUT,
    BUFFER_VARIABLE /* no argument, but the value of the kernels' __constant__ of that name */
} buffer_role;

typedef struct trial_buffer {
    char name[NAME_SIZE];
    buffer_role role;
    int64_t bytes;
    int64_t offset;         /* bytes past a 256-byte boundary, as a slice of a matrix would be */
    char file[NAME_SIZE];   /* unless it is empty, the buffer holds this file's bytes */
    char answer[NAME_SIZE]; /* the same for what a call must leave in it */
} trial_buffer;

/* A routine takes its arguments by name, from a trial's buffers and values. */
typedef struct trial_value {
    char name[NAME_SIZE];
    int64_t integer;    /* for a `size` argument */
    double real;        /* for a `float` or `double` argument */
    bool is_calibrated; /* `real` is to come from the data, by the harness's `calibrate` routine */
} trial_value;

typedef struct trial {
    char name[NAME_SIZE]; /* for messages: "130x3001 copies" */
    trial_stage stage;
    bool may_differ; /* two runs need not give the same bits */
    int buffer_count;
    int value_count;
    int iterations; /* how often a search times each variant; 0 leaves that to the tuner */
    trial_buffer buffers[TRIAL_MAX_BUFFERS];
    trial_value values[TRIAL_MAX_VALUES];
} trial;

/* Outputs, workspaces and guard bands hold this byte before a checked call. */
enum { TRIAL_POISON = 0xFE };

/* What the harness's `compare` routine leaves on the device, having been given zeros. */
typedef struct trial_verdict {
    uint64_t wrong;  /* how many results are outside their tolerance */
    double error;    /* the largest error seen, in the op's own measure */
    int64_t example; /* the flat index of one wrong result */
    double got;
    double expected;
    int64_t buffer; /* of several outputs, that result's place among the buffers, from 1; else 0 */
} trial_verdict;

#endif

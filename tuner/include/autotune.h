/* libautotune: tune CUDA kernels, and launch or export the winners (docs/library.md).
 *
 * Open a session, make requests, close it. A request is a list of settings that bear the names of
 * the command's flags (docs/commands.md), ended by an empty one:
 *
 *     autotune_setting request[] = {{"op", "euclid"}, {"dtype", "fp16"}, {0}};
 *
 * A flag without a value is set by "1", but --fp16 and its like are values of dtype. A NULL value
 * sets nothing, and a later setting overrides an earlier one of the same name.
 * The library never prints or exits: a call that fails returns a status and fills `error`.
 * Threads may share a session, whose requests then take turns, and may share a kernel.
 */
#ifndef AUTOTUNE_H
#define AUTOTUNE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

#define AUTOTUNE_VERSION "0.1.0"

/* The values are the command's exit statuses. */
typedef enum autotune_status {
    AUTOTUNE_OK = 0,
    AUTOTUNE_FAILED = 1,
    AUTOTUNE_BAD_INPUT = 2,
    AUTOTUNE_INTERRUPTED = 130
} autotune_status;

/* The failures that a program may want to act on, told apart without reading the message. */
typedef enum autotune_cause {
    AUTOTUNE_OTHER_CAUSE,
    AUTOTUNE_OUT_OF_MEMORY, /* on the host or the device */
    AUTOTUNE_MISALIGNED     /* a buffer, for this kernel */
} autotune_cause;

typedef struct autotune_error {
    autotune_status status;
    char message[1023];  /* one line: the cause, then the remedy */
    unsigned char cause; /* an autotune_cause */
} autotune_error;

typedef struct autotune_setting {
    const char *name;
    const char *value;
} autotune_setting;

/* Tables: what requests return. The caller frees each. */

typedef struct autotune_table autotune_table;

typedef enum autotune_kind {
    AUTOTUNE_NULL,
    AUTOTUNE_INTEGER,
    AUTOTUNE_REAL,
    AUTOTUNE_TEXT
} autotune_kind;

typedef struct autotune_cell {
    autotune_kind kind;
    int64_t integer;
    double real;      /* set for integers too */
    const char *text; /* lives as long as the table */
} autotune_cell;

size_t autotune_table_rows(const autotune_table *table);
size_t autotune_table_columns(const autotune_table *table);
const char *autotune_table_heading(const autotune_table *table, size_t column);
autotune_cell autotune_table_cell(const autotune_table *table, size_t row, size_t column);
/* The cell under `heading`; a null cell where there is no such column. */
autotune_cell autotune_table_field(const autotune_table *table, size_t row, const char *heading);
void autotune_table_free(autotune_table *table);

/* A table of the caller's own, as for gathering the rows of several requests. Cells are added row
 * by row, and a row counts once it is whole. Both copy the text that they are given. */
autotune_status autotune_table_new(const char *const *headings, size_t count,
                                   autotune_table **table, autotune_error *error);
autotune_status autotune_table_add(autotune_table *table, autotune_cell cell,
                                   autotune_error *error);

/* Frees text that the library returned. */
void autotune_free(char *string);

/* Sessions */

typedef struct autotune_session autotune_session;

typedef struct autotune_progress {
    double fraction; /* of the budget, 0 to 1 */
    size_t tried;    /* variants so far */
    double best_us;  /* 0 until one is timed */
} autotune_progress;

/* A notice that starts with this should reach the user even where the others do not. */
#define AUTOTUNE_WARNING "warning: "

/* Hears what a request has to say on the way, in the C locale. Either function may be NULL. */
typedef struct autotune_observer {
    void (*notice)(void *context, const char *line);
    void (*progress)(void *context, const autotune_progress *progress);
    void *context;
} autotune_observer;

/* Settings: db, templates, op-file. Nothing is created on disk until there is a result to keep. */
autotune_status autotune_open(const autotune_setting *settings, const autotune_observer *observer,
                              autotune_session **session, autotune_error *error);
void autotune_close(autotune_session *session);

/* Makes the running request return AUTOTUNE_INTERRUPTED soon; if there is none, or it ends first,
 * the next long one does. Safe in a signal handler. */
void autotune_interrupt(autotune_session *session);

/* Requests. The problem settings are op, dtype, out-dtype, math, shape, k, epilogue and the
 * op's own. */

/* The canonical string of a problem, which also checks its settings. */
autotune_status autotune_problem(autotune_session *session, const autotune_setting *request,
                                 char **canonical, autotune_error *error);

/* Searches for the fastest kernel and stores it. Settings: the problem, device, arch, family,
 * config, data, arg, radius, budget, variants, strategy, seed, fresh, require-gpu; and resume,
 * which leaves a problem alone if a finished run already gave it a local winner that is not stale.
 * With `candidates`, it only times those that `autotune_show` lists, and stores no winner.
 *
 * `ranking` has a row a candidate, fastest first, with the columns problem, device, dtype, role,
 * family, method, config, time_us, spread, tflops, floor_share, speedup, error, registers,
 * shared_bytes, spill_bytes and note. `role` is winner, finalist, baseline or cpu; with no GPU it
 * is shipped or stored (an earlier winner), cpu, or compiled (not timed).
 *
 * If m or n in `shape` is LOW..HIGH, several sizes share the budget, and `ranking` has a row a
 * size. */
autotune_status autotune_tune(autotune_session *session, const autotune_setting *request,
                              autotune_table **ranking, autotune_error *error);

/* Checks and times again the stored winners of a present device, and changes none of them.
 * Settings: those that narrow a query, and tolerance (5% by default).
 *
 * `verdicts` has a row a winner, with the columns problem, device, family, config, origin, verdict,
 * stored_us, time_us, change, error and note. `verdict` is ok, slower, a measurement's status such
 * as wrong, or skipped where the op's script is not loaded. A bad verdict does not fail the call.
 */
autotune_status autotune_verify(autotune_session *session, const autotune_setting *request,
                                autotune_table **verdicts, autotune_error *error);

/* Runs one of the experiments of docs/bench.md (NULL is matrix), and stores its rows. Settings:
 * device, matrix-size, num-tests, show-progress, tune, require-gpu; for matrix also dtype, op, k,
 * full-benchmark, use-cpu, and gpu-batch-sizes, whose values add up if it is repeated.
 *
 * `timings` has a row for each implementation and stage of each task, with the columns experiment,
 * device, problem, op, dtype, m, n, d, k, batch, contender, method, stage, status, rounds, time_us,
 * best_us, gflops, gb_per_second and error. `status` is ok, wrong or out-of-memory, and none of
 * them fails the call.
 *
 * The experiment sweep takes seed, count, op, matrix-size, device, show-progress and require-gpu.
 * Its table has a row a problem and then summaries, with the columns that docs/bench.md lists. */
autotune_status autotune_bench(autotune_session *session, const char *experiment,
                               const autotune_setting *request, autotune_table **timings,
                               autotune_error *error);

/* Rows of the `winners` view, or with `all` of `measurements`, narrowed by whichever problem
 * settings, device and family are given; or with `sql`, the rows of that read-only statement. */
autotune_status autotune_query(autotune_session *session, const autotune_setting *request,
                               autotune_table **rows, autotune_error *error);

/* The best known kernel as a standalone file. Settings: the problem, device, arch, family, config,
 * name, exact. One row: name, source, header. A notice says which kernel was taken. */
autotune_status autotune_export(autotune_session *session, const autotune_setting *request,
                                autotune_table **files, autotune_error *error);

/* What `export` would take, as one row: problem, device, choice, family, method, config, time_us,
 * stale, source, plan. With `space`, a row a parameter instead: family, variants, parameter,
 * values. With `candidates`, a row for each kernel that an untuned choice is made among, the best
 * first: family, estimate_us, model_us, group, config. */
autotune_status autotune_show(autotune_session *session, const autotune_setting *request,
                              autotune_table **rows, autotune_error *error);

/* Takes the results of a run, a row at a time. A number's `text` spells it briefly and exactly.
 * The cells last for the call. A status other than AUTOTUNE_OK ends the run. */
typedef struct autotune_receiver {
    /* `headings` is NULL for the rows of a matrix. */
    autotune_status (*row)(void *context, const char *const *headings, const autotune_cell *cells,
                           size_t count, autotune_error *error);
    void *context;
} autotune_receiver;

/* Applies an op to the vectors in one file or two (docs/run.md), with the best known kernel or on
 * the CPU. Settings: the problem less its shape, device, family, config, exact, require-gpu, tune,
 * batch, max-memory, query and arg (which may be repeated), exclude-self, allow, radius, output and
 * scores; and for reading, max-rows, tensor, names, separator, decimal-comma, header, skip-lines,
 * label-column, columns and dimensions.
 *
 * With no `output`, `receiver` gets the results: a matrix's rows, or for topk and kNN the columns
 * query, rank, neighbour and score, and for a radius search the same less rank. Unless `labels` is
 * NULL it gets the last file's words, under the heading word. */
autotune_status autotune_run(autotune_session *session, const char *const *paths, size_t count,
                             const autotune_setting *request, const autotune_receiver *receiver,
                             autotune_table **labels, autotune_error *error);

/* A row-major matrix in host memory. */
typedef struct autotune_array {
    void *data;
    int64_t rows, columns;
    int64_t pitch; /* bytes from one row to the next; 0 if there is no gap */
} autotune_array;

/* The same on host arrays, which need not fit on the device. Settings: the problem less its shape,
 * device, family, config, exact, require-gpu, batch and max-memory. Each array has the type of an
 * exported kernel's buffer. `b` and `indices` may be NULL where the op has none. An op-file's op
 * needs a GPU. */
autotune_status autotune_run_arrays(autotune_session *session, const autotune_setting *request,
                                    const autotune_array *a, const autotune_array *b,
                                    const autotune_array *out, const autotune_array *indices,
                                    autotune_error *error);

/* `autotune_tune` on files' own vectors, in tiles of the size that `autotune_run` would take
 * under the same settings. */
autotune_status autotune_tune_files(autotune_session *session, const char *const *paths,
                                    size_t count, const autotune_setting *request,
                                    autotune_table **ranking, autotune_error *error);

/* The same on host arrays, as `autotune_run_arrays` takes them. With the setting whole, the problem
 * is not cut into tiles, and so is that of one launch on copies of them. */
autotune_status autotune_tune_arrays(autotune_session *session, const autotune_setting *request,
                                     const autotune_array *a, const autotune_array *b,
                                     autotune_table **ranking, autotune_error *error);

/* What a buffer of an op, or a __constant__ variable of its kernels, holds. */
typedef struct autotune_contents {
    const char *name;
    const void *before; /* NULL leaves a buffer to the tuner */
    const void *after;  /* what a call must leave there, in an op with no reference; or NULL */
    size_t bytes;
} autotune_contents;

/* `autotune_tune`, which checks and times one call alone, on those host contents. An empty one ends
 * the list. A further setting is iterations: how often the search times each variant.
 *
 * `tried` has a row a variant, with the columns family, config, status, detail, time_us, spread,
 * error, registers, shared_bytes, spill_bytes and recalled; samples_us, the search's timings
 * between spaces; and propose_s, compile_s, check_s, timing_s and ended_s, the seconds that each
 * stage took and that had passed by the end. A recalled variant has no samples, and took 0 seconds.
 * The table is NULL if none was tried, and otherwise must be freed even if the call fails, as it
 * does where none was right. */
autotune_status autotune_tune_contents(autotune_session *session, const autotune_setting *request,
                                       const autotune_contents *contents, autotune_table **tried,
                                       autotune_error *error);

/* Present and stored devices: index, name, capability, sm_count, memory_bytes, winners. */
autotune_status autotune_devices(autotune_session *session, autotune_table **rows,
                                 autotune_error *error);

/* The problems in a CSV or TSV file, all checked: a row each, a column a setting, null where the
 * file gives none. `request` holds the settings that rows fall back on, and shard. */
autotune_status autotune_suite(autotune_session *session, const char *path,
                               const autotune_setting *request, autotune_table **problems,
                               autotune_error *error);

/* The user's own results as text that diffs. Settings: the problem, device, family, data,
 * winners, and format, which is text or t4. */
autotune_status autotune_dump(autotune_session *session, const autotune_setting *request,
                              char **text, autotune_error *error);

/* The winners, and the searches behind them, as one self-contained HTML page. Settings: those that
 * narrow a query. */
autotune_status autotune_report(autotune_session *session, const autotune_setting *request,
                                char **page, autotune_error *error);

/* Each adds the results in some files: other databases, or dumps ("-" is standard input). A file is
 * added whole or not at all, and the first that fails ends the call. `added` has a row a file:
 * file, runs, measurements, winners, benchmarks, which count what was new or updated. */
autotune_status autotune_merge(autotune_session *session, const char *const *paths, size_t count,
                               autotune_table **added, autotune_error *error);
autotune_status autotune_import(autotune_session *session, const char *const *paths, size_t count,
                                autotune_table **added, autotune_error *error);

/* Fails if the database is damaged. One row, of what it holds, with the same columns. */
autotune_status autotune_check(autotune_session *session, autotune_table **held,
                               autotune_error *error);

/* Runs a search against the times in a file (a Kernel Tuner cache or T4, plain or gzipped), with no
 * GPU. Settings: strategy, variants, repeats, seed, batch. One row: space, strategy,
 * configurations, failed, variants, repeats, fraction_of_optimum (the mean over the repeats),
 * standard_error and worst. */
autotune_status autotune_replay(autotune_session *session, const char *path,
                                const autotune_setting *request, autotune_table **summary,
                                autotune_error *error);

/* Serves a tuner over inherited pipes until they close: the body of `autotune worker ROLE`. */
autotune_status autotune_serve(const char *role, autotune_error *error);

/* Kernels, for arrays that are on the device */

typedef struct autotune_kernel autotune_kernel;

/* Loads the kernel that `autotune_export` would take, or for an untuned problem, would take at
 * nearby sizes. Settings: the problem, device, family, config, exact. It lives in the current CUDA
 * context, or if there is none or `device` names another device, in that device's primary one. It
 * may outlast the session. No function here changes which context is current. */
autotune_status autotune_kernel_open(autotune_session *session, const autotune_setting *request,
                                     autotune_kernel **self, autotune_error *error);
/* Once its work has finished, and before its context is destroyed. Accepts NULL. */
void autotune_kernel_close(autotune_kernel *self);

/* What a launch takes, a row a parameter, in the order of the exported function's:
 *
 *     name
 *     kind           input, output or inout for a buffer; size; float or double for a scalar
 *     dtype          a buffer's element type
 *     rows, columns  its extents, in terms of the sizes
 *     optional       1 if a call may leave it out
 *     default        what it is then: a number, the name of a size, or for a buffer null
 *     extra          1 if an epilogue adds it, or for `allow`
 *
 * A kernel that can search a prepared corpus has one more, the optional buffer `prepared`. */
autotune_status autotune_kernel_signature(const autotune_kernel *self, autotune_table **parameters,
                                          autotune_error *error);

/* The same table for a problem, less `prepared`. It needs no device. */
autotune_status autotune_signature(autotune_session *session, const autotune_setting *request,
                                   autotune_table **parameters, autotune_error *error);

typedef enum autotune_argument_kind {
    AUTOTUNE_ARGUMENT_BUFFER = 1,
    AUTOTUNE_ARGUMENT_SIZE,
    AUTOTUNE_ARGUMENT_SCALAR
} autotune_argument_kind;

/* A call is a list of these in any order, ended by an empty one:
 *
 *     autotune_argument call[] = {AUTOTUNE_BUFFER("x", x), AUTOTUNE_SIZE("n", n), {0}};
 *
 * It is refused if a name is unknown or repeated, a value is of the wrong kind, a parameter that is
 * not optional has no argument, or a buffer is NULL although no size is 0. */
typedef struct autotune_argument {
    const char *name;
    autotune_argument_kind kind; /* which of the next three holds its value */
    const void *buffer;
    int64_t size;
    double scalar;
} autotune_argument;

/* clang-format off */
#define AUTOTUNE_BUFFER(name, address) {(name), AUTOTUNE_ARGUMENT_BUFFER, (address), 0, 0}
#define AUTOTUNE_SIZE(name, value) {(name), AUTOTUNE_ARGUMENT_SIZE, NULL, (value), 0}
#define AUTOTUNE_SCALAR(name, value) {(name), AUTOTUNE_ARGUMENT_SCALAR, NULL, 0, (value)}
/* clang-format on */

/* `autotune_run_arrays`, with extra arguments: an epilogue's, or under the setting with-allow, the
 * n bytes of `allow`. Here a buffer is a host array with no gaps.
 *
 * A radius search (docs/radius.md) also takes `offsets`, `radius`, and if wanted `exclude_self` and
 * `self_row`. Its `out` and `indices` are one row each, whose length is the capacity. */
autotune_status autotune_run_arrays_with(autotune_session *session, const autotune_setting *request,
                                         const autotune_array *a, const autotune_array *b,
                                         const autotune_array *out, const autotune_array *indices,
                                         const autotune_argument *arguments, autotune_error *error);

/* The device memory that a launch needs. Buffers may be left out, except `prepared` if the launch
 * will have it. */
autotune_status autotune_workspace_by_name(const autotune_kernel *self,
                                           const autotune_argument *arguments, size_t *bytes,
                                           autotune_error *error);

/* Only queues work on `stream`, a cudaStream_t or CUstream: it neither allocates nor waits, and can
 * be captured in a graph. Launches that may overlap need a workspace each. */
autotune_status autotune_launch_by_name(autotune_kernel *self, const autotune_argument *arguments,
                                        void *workspace, void *stream, autotune_error *error);

/* For each dimension of a batch, the bytes from one of a buffer's matrices to the next. A stride of
 * 0 broadcasts it. */
typedef struct autotune_strides {
    const char *name;
    const int64_t *bytes;
} autotune_strides;

/* The leading dimensions that a call is repeated over. */
typedef struct autotune_batch {
    size_t rank;
    const int64_t *extents;
    const autotune_strides *strides; /* ended by an empty one; all calls share any other buffer */
} autotune_batch;

/* `autotune_launch_by_name` and `autotune_run_arrays_with`, for each matrix of a batch in turn, or
 * once if `batch` is NULL. The arguments are the first call's, and so is the size of the workspace.
 * On the host, the arrays that may have strides are a, b, out and indices. A call that fails ends
 * the batch, and those before it stand. */
autotune_status autotune_launch_batch(autotune_kernel *self, const autotune_argument *arguments,
                                      const autotune_batch *batch, void *workspace, void *stream,
                                      autotune_error *error);
autotune_status autotune_run_batch(autotune_session *session, const autotune_setting *request,
                                   const autotune_array *a, const autotune_array *b,
                                   const autotune_array *out, const autotune_array *indices,
                                   const autotune_argument *arguments, const autotune_batch *batch,
                                   autotune_error *error);

/* kNN: does once what every search of a corpus would repeat. These need only `b`, `n` and `d`. What
 * is prepared suits any kernel of the same layout, and launches only read it. */
autotune_status autotune_prepared_size_by_name(const autotune_kernel *self,
                                               const autotune_argument *arguments, size_t *bytes,
                                               autotune_error *error);
autotune_status autotune_prepare_by_name(autotune_kernel *self, const autotune_argument *arguments,
                                         void *prepared, void *stream, autotune_error *error);

/* Kernels that give the same text can search one another's prepared corpus. It lives as long as the
 * kernel, and is empty if the kernel prepares nothing. */
const char *autotune_prepared_layout(const autotune_kernel *self);

/* The same four, for the ops whose arguments fit these fields, as the built-in ones' do unless
 * they have extra ones. They refuse any other op. An op reads only the fields that it has, and no
 * default applies. */
typedef struct autotune_call {
    const void *a, *b;    /* topk's x is `a` */
    const void *prepared; /* kNN: what `autotune_prepare` made of `b`, or NULL */
    void *out;            /* also gemm's c, topk's values and kNN's scores */
    int64_t *indices;
    int64_t m, n, d, k;
    int64_t lda, ldb, ldc;
    double alpha, beta;
} autotune_call;

autotune_status autotune_workspace(const autotune_kernel *self, const autotune_call *call,
                                   size_t *bytes, autotune_error *error);
autotune_status autotune_launch(autotune_kernel *self, const autotune_call *call, void *workspace,
                                void *stream, autotune_error *error);
autotune_status autotune_prepared_size(const autotune_kernel *self, const autotune_call *call,
                                       size_t *bytes, autotune_error *error);
autotune_status autotune_prepare(autotune_kernel *self, const autotune_call *call, void *prepared,
                                 void *stream, autotune_error *error);

/* k-means (docs/kmeans.md). The settings iterations (20) and seed (0) apply to each run. */

/* Dense row-major arrays. x has the type of the setting dtype, which is fp32 by default. Centres
 * are fp32, or fp64 for fp64. */
typedef struct autotune_kmeans_call {
    const void *x;    /* m x d */
    const void *init; /* k x d: the first centres, which may be `centres` itself; or NULL */
    void *centres;    /* k x d */
    int64_t *labels;  /* m: each row's nearest among those */
    int64_t m, d, k;
} autotune_kmeans_call;

/* On host arrays, which need not fit on the device. Further settings: those of
 * `autotune_run_arrays` that follow the problem. */
autotune_status autotune_kmeans_arrays(autotune_session *session, const autotune_setting *request,
                                       const autotune_kmeans_call *call, double *inertia,
                                       autotune_error *error);

/* `autotune_run` for k-means, on one file. The setting k is the number of clusters, init names a
 * file of first centres, output one for the labels, and centres one for the centres. With no
 * `output`, `receiver` gets the columns row and cluster. A notice gives the inertia. */
autotune_status autotune_kmeans_file(autotune_session *session, const char *path,
                                     const autotune_setting *request,
                                     const autotune_receiver *receiver, autotune_error *error);

/* The kernels for arrays on a device. They live where `autotune_kernel_open` would put them. */
typedef struct autotune_kmeans autotune_kmeans;

/* Settings: dtype, device, family, config, exact. Of `call` it reads the sizes, and whether `init`
 * is NULL. If it is not, every run must give one too. */
autotune_status autotune_kmeans_open(autotune_session *session, const autotune_setting *request,
                                     const autotune_kmeans_call *call, autotune_kmeans **self,
                                     autotune_error *error);
void autotune_kmeans_close(autotune_kmeans *self); /* accepts NULL */

/* The bytes of device memory that a run needs. */
size_t autotune_kmeans_workspace(const autotune_kmeans *self);

/* Works on `stream`, and returns when that has finished, so it cannot be captured in a graph. It
 * allocates no device memory, and does not wait between iterations. */
autotune_status autotune_kmeans_run(autotune_session *session, const autotune_setting *request,
                                    autotune_kmeans *self, const autotune_kmeans_call *call,
                                    void *workspace, void *stream, double *inertia,
                                    autotune_error *error);

/* Helpers */

/* AUTOTUNE_VERSION, of the library that is loaded. */
const char *autotune_version(void);

/* The element types, a row each: name, bits, numpy (its name there), accumulator (the type that its
 * sums are kept in, or null), and precision (1 if it can be a problem's dtype). */
autotune_status autotune_dtypes(autotune_table **rows, autotune_error *error);

/* The choice that is spelt most like `word`; NULL if there is no choice. */
const char *autotune_nearest(const char *word, const char *const *choices, size_t count);

/* Replaces a file whole or not at all, through a link if `path` is one. A pipe or a device is
 * written as it is. */
autotune_status autotune_write_file(const char *path, const void *bytes, size_t length,
                                    autotune_error *error);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif

/* k-means on a file of vectors, which is read as a search would read it. No file is replaced until
 * all are complete. */
#include <stdlib.h>
#include <string.h>

#include "api/inputs.h"
#include "api/outputs.h"
#include "api/result_rows.h"
#include "api/settings.h"
#include "core/error.h"
#include "cpu/means.h"
#include "io/decimal.h"

enum { LABELS, CENTRES, RESULTS };

typedef struct file_job {
    autotune_session *session;
    const autotune_setting *request;
    text settings; /* the request's, and then the search's op, k and type */
    inputs in;
    vectors init;
    matrix results[RESULTS];
    matrix_file files[RESULTS]; /* one that is not wanted has no path */
} file_job;

static autotune_status refuse_others(const autotune_setting *request, autotune_error *error)
{
    static const char *const names[] = {"scores",    "labels",   "query",        "allow",
                                        "arg",       "tune",     "exclude-self", "with-allow",
                                        "out-dtype", "epilogue", "options",      "radius"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (settings_text(request, names[i]))
            return error_bad_input(error,
                                   "kmeans takes no --%s; drop it (-o saves each row's cluster, "
                                   "and --centres the centres)",
                                   names[i]);
    return AUTOTUNE_OK;
}

static autotune_status create_files(file_job *self, autotune_error *error)
{
    const char *labels = settings_text(self->request, "output");
    const char *centres = settings_text(self->request, "centres");
    if (labels && strcmp(labels, "-") != 0)
        TRY(matrix_file_create(&self->files[LABELS], labels, true, error));
    if (centres)
        TRY(matrix_file_create(&self->files[CENTRES], centres, false, error));
    if (matrix_file_same(&self->files[LABELS], &self->files[CENTRES]))
        return error_bad_input(error, "%s would be written twice; name another file", centres);
    return AUTOTUNE_OK;
}

/* The request as that of the search with k = 1, in `dtype` unless that is NULL. */
static autotune_status as_search(file_job *self, const char *dtype, const autotune_setting **search,
                                 autotune_error *error)
{
    const autotune_setting last[] = {
        {"op", MEANS_SEARCH}, {"k", "1"}, {dtype ? "dtype" : NULL, dtype}, {0}};
    text_free(&self->settings);
    for (const autotune_setting *given = self->request; given && given->name; given++)
        text_add(&self->settings, given, sizeof *given);
    text_add(&self->settings, last, sizeof last);
    *search = (const autotune_setting *)self->settings.bytes;
    return self->settings.failed ? error_no_memory(error) : AUTOTUNE_OK;
}

static autotune_status load_init(file_job *self, const char *path, autotune_error *error)
{
    vector_options options = {.interrupted = &self->session->context.interrupted};
    if (self->in.corpus->options.header == HEADER_ABSENT) /* as in what --centres writes */
        options.header = HEADER_ABSENT;
    matrix wanted = self->results[CENTRES];
    TRY(vectors_open(&self->init, path, &options, error));
    TRY(vectors_load(&self->init, wanted.dtype, error));
    inputs_report(&self->init, &self->session->context);
    matrix given = self->init.values;
    if (given.rows != wanted.rows || given.columns != wanted.columns)
        return error_bad_input(error, "%s is %lld x %lld; give --init %lld centres of %lld values",
                               path, (long long)given.rows, (long long)given.columns,
                               (long long)wanted.rows, (long long)wanted.columns);
    return AUTOTUNE_OK;
}

static autotune_status cluster(file_job *self, const char *path, int64_t k, double *inertia,
                               autotune_error *error)
{
    const char *init_path = settings_text(self->request, "init");
    const autotune_setting *search = NULL;
    TRY(as_search(self, NULL, &search, error));
    TRY(inputs_open(&self->in, self->session, 1, search, error));
    self->in.widens_bytes = true;
    TRY(create_files(self, error));
    TRY(inputs_load(&self->in, self->session, &path, 1, search, error));
    matrix x = self->in.corpus->values;
    if (k > x.rows)
        return error_bad_input(error, "%s has %lld rows, too few for %lld clusters; lower --k",
                               path, (long long)x.rows, (long long)k);
    bool is_flat = self->files[LABELS].path && self->files[LABELS].format == AS_NPY;
    self->results[LABELS] =
        matrix_dense(DTYPE_INT64, is_flat ? 1 : x.rows, is_flat ? x.rows : 1, NULL);
    self->results[CENTRES] = matrix_dense(dtype_accumulator(x.dtype), k, x.columns, NULL);
    if (init_path)
        TRY(load_init(self, init_path, error));
    for (int i = 0; i < RESULTS; i++) {
        matrix *result = &self->results[i];
        if (self->files[i].path)
            TRY(matrix_file_begin(&self->files[i], *result, is_flat && i == LABELS, error));
        result->bytes = malloc((size_t)matrix_size(*result));
        if (!result->bytes)
            return error_no_memory(error);
    }
    autotune_kmeans_call call = {x.bytes,
                                 self->init.values.bytes,
                                 self->results[CENTRES].bytes,
                                 (int64_t *)self->results[LABELS].bytes,
                                 x.rows,
                                 x.columns,
                                 k};
    TRY(as_search(self, dtype_name(x.dtype), &search, error));
    return autotune_kmeans_arrays(self->session, search, &call, inertia, error);
}

static autotune_status list_labels(const file_job *self, const autotune_receiver *receiver,
                                   autotune_error *error)
{
    static const char *const headings[] = {"row", "cluster"};
    const int64_t *labels = (const int64_t *)self->results[LABELS].bytes;
    for (int64_t row = 0; row < self->results[LABELS].rows; row++) {
        char spellings[2][DECIMAL_SIZE];
        const autotune_cell cells[] = {result_rows_name(self->in.corpus, row, spellings[0]),
                                       result_rows_name(NULL, labels[row], spellings[1])};
        TRY(receiver->row(receiver->context, headings, cells, COUNT_OF(cells), error));
    }
    return AUTOTUNE_OK;
}

static autotune_status run(file_job *self, const char *path, const autotune_receiver *receiver,
                           autotune_error *error)
{
    int64_t k = 0;
    double inertia = 0;
    TRY(refuse_others(self->request, error));
    TRY(settings_size(self->request, "k", 1, INT32_MAX, &k, error));
    if (!k)
        return error_bad_input(error, "kmeans needs the number of clusters; give --k CLUSTERS");
    TRY(cluster(self, path, k, &inertia, error));
    if (receiver && !self->files[LABELS].path)
        TRY(list_labels(self, receiver, error));
    context_notice(&self->session->context, "inertia: %.9g", inertia);
    for (int i = 0; i < RESULTS; i++)
        if (self->files[i].path)
            TRY(matrix_file_add(&self->files[i], self->results[i], error));
    return outputs_commit_files(self->files, RESULTS, &self->session->context, error);
}

autotune_status autotune_kmeans_file(autotune_session *session, const char *path,
                                     const autotune_setting *request,
                                     const autotune_receiver *receiver, autotune_error *error)
{
    SESSION_LOCK(session);
    file_job self = {.session = session, .request = request};
    autotune_status status = run(&self, path, receiver, error);
    for (int i = 0; i < RESULTS; i++) {
        matrix_file_close(&self.files[i]);
        free(self.results[i].bytes);
    }
    vectors_close(&self.init);
    inputs_close(&self.in);
    text_free(&self.settings);
    return session_conclude(session, status, error);
}

/* Reads the files of a run. The op is checked again in the precision that they turn out to have. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "api/allow.h"
#include "api/inputs.h"
#include "api/settings.h"
#include "api/vector_settings.h"
#include "core/error.h"
#include "core/spelling.h"

enum { LONGEST_COMPARED = 64 };

static autotune_status refuse_word(const vectors *file, const char *word, autotune_error *error)
{
    const char *nearest = vectors_word(file, 0);
    size_t fewest = SIZE_MAX;
    for (int64_t row = 0; row < file->values.rows && fewest > 1; row++) {
        const char *other = vectors_word(file, row);
        size_t edits = strlen(other) < LONGEST_COMPARED ? spelling_edits(word, other) : SIZE_MAX;
        nearest = edits < fewest ? other : nearest;
        fewest = edits < fewest ? edits : fewest;
    }
    return error_bad_input(error, "%s has no word '%s'; did you mean '%s'?", file->in.path, word,
                           nearest);
}

/* The first row with that word, or where there are no words, the row of that number. */
static autotune_status find_row(const vectors *file, const char *word, int64_t *row,
                                autotune_error *error)
{
    if (vectors_word(file, 0)) {
        for (*row = 0; *row < file->values.rows; ++*row)
            if (strcmp(vectors_word(file, *row), word) == 0)
                return AUTOTUNE_OK;
        return refuse_word(file, word, error);
    }
    *row = strtoll(word, NULL, 10);
    if (!*word || word[strspn(word, "0123456789")] || *row >= file->values.rows)
        return error_bad_input(error,
                               "%s has no words; give --query a row from 0 to %lld, not '%s'",
                               file->in.path, (long long)file->values.rows - 1, word);
    return AUTOTUNE_OK;
}

static autotune_status choose_queries(inputs *self, const autotune_setting *request, matrix *a,
                                      autotune_error *error)
{
    *a = self->queries->values;
    int64_t count = 0;
    for (const autotune_setting *given = request; given && given->name; given++) {
        if (strcmp(given->name, "query") != 0 || !given->value)
            continue;
        int64_t row = 0;
        TRY(find_row(self->queries, given->value, &row, error));
        text_add(&self->chosen, &row, sizeof row);
        text_add(&self->gathered, matrix_at(*a, row, 0), (size_t)a->pitch);
        count++;
    }
    if (self->chosen.failed || self->gathered.failed)
        return error_no_memory(error);
    if (count > 0)
        *a = matrix_dense(a->dtype, count, a->columns, self->gathered.bytes);
    return AUTOTUNE_OK;
}

/* The scripts know the limits on sizes. */
static autotune_status check_sizes(const inputs *self, autotune_session *session, workload *work,
                                   matrix a, matrix b, problem *whole, autotune_error *error)
{
    if (!workload_attach(work, a, b, error) &&
        !workload_problem(work, session->context.scripts, workload_whole(work), whole, error))
        return AUTOTUNE_OK;
    bool two = self->queries != self->corpus;
    return error_bad_input(error, "%s%s%s: %s", self->queries->in.path, two ? " and " : "",
                           two ? self->corpus->in.path : "", error->message);
}

static matrix claimed(const vectors *file, dtype_id dtype)
{
    int64_t most = file->options.max_rows ? file->options.max_rows : INT64_MAX;
    return (matrix){dtype, MIN(file->claim.rows, most), file->claim.columns, 0, NULL};
}

/* Refuses from the headers what would be refused after a long read. Where a header has no count of
 * rows, that can be told only of an op to which each row is a vector by itself. */
static autotune_status check_claims(const inputs *self, autotune_session *session,
                                    const autotune_setting *request, autotune_error *error)
{
    if (self->queries->in.ended && self->corpus->in.ended)
        return AUTOTUNE_OK; /* both are short, and the check after loading says more */
    workload work = self->order.work;
    matrix a = claimed(self->queries, work.input), b = claimed(self->corpus, work.input);
    bool counted = !self->queries->claim.open_ended && !self->corpus->claim.open_ended &&
                   !settings_text(request, "query");
    if (!counted && (work.a_by_columns || work.b_by_columns || work.is_elementwise))
        return AUTOTUNE_OK;
    if (!counted && a.columns != b.columns)
        return error_bad_input(
            error,
            "%s has vectors of %lld values, and %s of %lld; give vectors of the same dimension",
            self->queries->in.path, (long long)a.columns, self->corpus->in.path,
            (long long)b.columns);
    a.rows = counted ? a.rows : 1;
    problem whole;
    return check_sizes(self, session, &work, a, b, &whole, error);
}

void inputs_report(const vectors *file, const tune_context *context)
{
    context_notice(context, "%s: %lld x %lld in %s%s", file->in.path, (long long)file->values.rows,
                   (long long)file->values.columns, dtype_name(file->values.dtype),
                   text_string(&file->remarks));
    const char *notices = text_string(&file->notices);
    for (const char *next = notices; next < notices + file->notices.length;
         next += strlen(next) + 1)
        context_notice(context, "%s: %s", file->in.path, next);
}

/* The reader's notices name flags, which apply to A and B alone. */
static void report_argument(const vectors *file, const tune_context *context)
{
    inputs_report(file, context);
    if (file->notices.length)
        context_notice(
            context,
            "%s: flags do not change how this file is read; if it was misread, save it as .npy",
            file->in.path);
}

static dtype_id widened(dtype_id dtype)
{
    return dtype_is_floating(dtype) ? dtype : DTYPE_FP32;
}

/* A search takes files of bytes as they lie, if it can and no kernel for another type was asked
 * for. An op whose own type is an integer keeps that. Otherwise integers count as fp32. */
static autotune_status choose_precision(inputs *self, autotune_session *session,
                                        const autotune_setting *request, autotune_error *error)
{
    const run_order *order = &self->order;
    const workload *work = &order->work;
    dtype_id first = self->queries->own_dtype, last = self->corpus->own_dtype;
    bool is_integer_op = !dtype_is_floating(work->input);
    bool names_kernel = order->exact || order->only.family || order->only.config;
    bool searches_bytes =
        first == last && !dtype_is_floating(first) && workload_selects(work) && work->has_depth;
    if (searches_bytes && !self->widens_bytes && (is_integer_op || !names_kernel) &&
        !settings_text(request, "dtype") &&
        inputs_set_problem(self, session, request, dtype_name(first), error) == AUTOTUNE_OK) {
        self->rounds_scores = work->result == DTYPE_FP64;
        return AUTOTUNE_OK;
    }
    dtype_id common = dtype_common(widened(first), widened(last));
    return inputs_set_problem(self, session, request, is_integer_op ? NULL : dtype_name(common),
                              error);
}

static autotune_status load_files(inputs *self, autotune_session *session, const char *const *paths,
                                  size_t count, const autotune_setting *request,
                                  autotune_error *error)
{
    vector_options options = {.interrupted = &session->context.interrupted};
    TRY(vector_settings_read(request, &options, error));
    for (size_t i = 0; i < count; i++)
        TRY(vectors_open(&self->files[i], paths[i], &options, error));
    self->queries = &self->files[0];
    self->corpus = &self->files[count - 1];
    TRY(choose_precision(self, session, request, error));
    TRY(check_claims(self, session, request, error));
    for (vectors *file = self->files; file < self->files + count; file++) {
        TRY(vectors_load(file, self->order.work.input, error));
        inputs_report(file, &session->context);
    }
    const char *names = settings_text(request, "names");
    return names ? vectors_name_rows(&self->files[count - 1], names, error) : AUTOTUNE_OK;
}

autotune_status inputs_load(inputs *self, autotune_session *session, const char *const *paths,
                            size_t count, const autotune_setting *request, autotune_error *error)
{
    if (count == 2 && strcmp(paths[0], paths[1]) == 0)
        count = 1;
    TRY(load_files(self, session, paths, count, request, error));
    workload *work = &self->order.work;
    matrix a;
    TRY(choose_queries(self, request, &a, error));
    if (self->excludes_self && self->queries->values.rows != self->corpus->values.rows)
        return error_bad_input(error, "--exclude-self needs one file, or two of the same rows");
    self->k = work->k;
    work->k += self->excludes_self && !work->lists_pairs;
    work->excludes_self = self->excludes_self && !self->chosen.length;
    TRY(arguments_radius(&work->takes, request, false, &work->radius, error));

    problem whole;
    TRY(check_sizes(self, session, work, a, self->corpus->values, &whole, error));
    return run_settle(&session->context, &self->order, &whole, error);
}

static autotune_status load_allowed(inputs *self, autotune_session *session, const char *path,
                                    autotune_error *error)
{
    workload *work = &self->order.work;
    if (!path)
        return error_bad_input(error, "--with-allow needs the rows; give --allow FILE instead");
    if (!text_extend(&self->allowed, (size_t)work->n))
        return error_no_memory(error);
    vectors *file = &self->arguments.files[0];
    vector_options options = {.interrupted = &session->context.interrupted};
    TRY(vectors_open(file, path, &options, error));
    TRY(vectors_load(file, DTYPE_FP64, error));
    TRY(allow_mark_rows(file, work->n, self->allowed.bytes, error));
    const autotune_argument mask[] = {AUTOTUNE_BUFFER("allow", self->allowed.bytes), {0}};
    return workload_bind(work, mask, error);
}

autotune_status inputs_load_arguments(inputs *self, autotune_session *session,
                                      const autotune_setting *request, autotune_error *error)
{
    if (workload_is_filtered(&self->order.work))
        TRY(load_allowed(self, session, settings_text(request, "allow"), error));
    else
        TRY(arguments_load(&self->arguments, &self->order.work, request,
                           &session->context.interrupted, error));
    for (size_t i = 0; i < COUNT_OF(self->arguments.files); i++)
        if (self->arguments.files[i].values.bytes)
            report_argument(&self->arguments.files[i], &session->context);
    return AUTOTUNE_OK;
}

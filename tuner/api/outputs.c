/* Sends out the results of a run, a band of rows at a time. A band first loses its queries'
 * own rows, if that was asked for. No file is replaced until all are complete. */
#include "api/outputs.h"

#include <math.h>
#include <string.h>

#include "api/result_rows.h"
#include "api/settings.h"
#include "core/error.h"

autotune_status outputs_open(outputs *self, const inputs *from, const autotune_setting *request,
                             const autotune_receiver *receiver, autotune_error *error)
{
    const workload *work = &from->order.work;
    const char *main_path = settings_text(request, "output");
    const char *scores_path = settings_text(request, "scores");
    if (main_path && strcmp(main_path, "-") == 0)
        main_path = NULL;
    *self = (outputs){.from = from, .receiver = main_path ? NULL : receiver};
    if (scores_path && !workload_selects(work))
        return error_bad_input(error, "--scores is for the ops that select; %s writes to -o",
                               work->task.op);
    if (main_path)
        TRY(matrix_file_create(&self->files[OUTPUT_MAIN], main_path, workload_selects(work),
                               error));
    if (scores_path)
        TRY(matrix_file_create(&self->files[OUTPUT_SCORES], scores_path, false, error));
    if (matrix_file_same(&self->files[OUTPUT_MAIN], &self->files[OUTPUT_SCORES]))
        return error_bad_input(error, "%s would be written twice; name another file", scores_path);
    return AUTOTUNE_OK;
}

void outputs_close(outputs *self)
{
    for (int i = 0; i < OUTPUTS; i++)
        matrix_file_close(&self->files[i]);
    text_free(&self->row);
    pairs_close(&self->pairs);
    text_free(&self->offsets);
}

static matrix part_for(const outputs *self, int file, results all)
{
    matrix part = file == OUTPUT_MAIN && self->from->k ? all.indices : all.values;
    part.columns -= self->from->excludes_self;
    if (self->from->rounds_scores && dtype_is_floating(part.dtype))
        part.dtype = DTYPE_FP32;
    return part;
}

static autotune_status begin_pairs(outputs *self, autotune_error *error)
{
    int64_t rows = self->from->order.work.m;
    if (!text_extend(&self->offsets, (size_t)(rows + 1) * sizeof(int64_t)))
        return error_no_memory(error);
    pairs_open(&self->pairs, (int64_t *)self->offsets.bytes, rows, INT64_MAX);
    if (self->from->excludes_self) /* a kernel knows each query's own row only if all are queries */
        self->pairs.own_columns = (const int64_t *)self->from->chosen.bytes;
    return AUTOTUNE_OK;
}

autotune_status outputs_begin(outputs *self, autotune_error *error)
{
    const workload *work = &self->from->order.work;
    if (work->lists_pairs)
        return begin_pairs(self, error);
    bool flat = work->is_elementwise && self->from->queries->flat;
    for (int i = 0; i < OUTPUTS; i++)
        if (self->files[i].path)
            TRY(matrix_file_begin(&self->files[i],
                                  part_for(self, i, workload_results(work, work->m)), flat, error));
    if (self->receiver && !work->k && !text_extend(&self->row, result_rows_scratch_size(work->n)))
        return error_no_memory(error);
    return AUTOTUNE_OK;
}

static void remove_column(matrix from, int64_t row, int64_t column)
{
    memmove(matrix_at(from, row, column), matrix_at(from, row, column + 1),
            (size_t)((from.columns - column - 1) * dtype_size(from.dtype)));
}

/* A row that is not in its own list, as among many copies, loses the last place instead. */
static void exclude_selves(const outputs *self, int64_t first_row, results band)
{
    for (int64_t row = 0; row < band.indices.rows; row++) {
        const int64_t *indices = matrix_at(band.indices, row, 0);
        int64_t place = 0;
        while (place < self->from->k &&
               indices[place] != inputs_query_row(self->from, first_row + row))
            place++;
        remove_column(band.values, row, place);
        remove_column(band.indices, row, place);
    }
}

/* In place: a score's fp32 never reaches past its own fp64. */
static matrix rounded_to_fp32(matrix scores)
{
    matrix rounded = scores;
    rounded.dtype = DTYPE_FP32;
    for (int64_t row = 0; row < scores.rows; row++)
        for (int64_t column = 0; column < scores.columns; column++) {
            float score = (float)matrix_value(scores, row, column);
            memcpy(matrix_at(rounded, row, column), &score, sizeof score);
        }
    return rounded;
}

static int64_t count_infinite_halves(matrix values)
{
    enum { MAGNITUDE = 0x7FFF, INFINITE = 0x7C00 };
    int64_t count = 0;
    for (int64_t row = 0; row < values.rows; row++) {
        const uint16_t *halves = matrix_at(values, row, 0);
        for (int64_t column = 0; column < values.columns; column++)
            count += (halves[column] & MAGNITUDE) == INFINITE;
    }
    return count;
}

static autotune_status take_band(void *context, int64_t first_row, results band,
                                 autotune_error *error)
{
    outputs *self = context;
    if (self->from->excludes_self)
        exclude_selves(self, first_row, band);
    if (self->from->rounds_scores)
        band.values = rounded_to_fp32(band.values);
    if (band.values.dtype == DTYPE_FP16 && !self->from->k)
        self->infinite += count_infinite_halves(band.values);
    for (int i = 0; i < OUTPUTS; i++)
        if (self->files[i].path)
            TRY(matrix_file_add(&self->files[i], part_for(self, i, band), error));
    for (int64_t row = 0; self->receiver && row < band.values.rows; row++)
        if (self->from->k)
            TRY(result_rows_best(self->receiver, self->from,
                                 inputs_query_row(self->from, first_row + row), band, row, error));
        else
            TRY(result_rows_values(self->receiver, band.values, row, self->row.bytes, error));
    return AUTOTUNE_OK;
}

/* A pair is a row of each file: its query and its neighbour, and its score. */
static autotune_status write_pairs(outputs *self, matrix scores, matrix indices,
                                   const tune_context *context, autotune_error *error)
{
    const pair_list *found = &self->pairs;
    for (int i = 0; i < OUTPUTS; i++)
        if (self->files[i].path)
            TRY(matrix_file_begin(&self->files[i],
                                  i == OUTPUT_MAIN
                                      ? matrix_dense(DTYPE_INT64, found->total, 2, NULL)
                                      : matrix_dense(scores.dtype, found->total, 1, NULL),
                                  false, error));
    for (int64_t at = 0, row = 0; at < found->total; at++) {
        while (found->offsets[row + 1] <= at)
            row++;
        int64_t pair[] = {inputs_query_row(self->from, row), *(int64_t *)matrix_at(indices, 0, at)};
        const matrix parts[OUTPUTS] = {matrix_dense(DTYPE_INT64, 1, 2, pair),
                                       matrix_dense(scores.dtype, 1, 1, matrix_at(scores, 0, at))};
        for (int i = 0; i < OUTPUTS; i++)
            if (self->files[i].path)
                TRY(matrix_file_add(&self->files[i], parts[i], error));
        if (self->receiver)
            TRY(result_rows_pair(self->receiver, self->from, pair, parts[OUTPUT_SCORES], error));
        if (context->interrupted)
            return error_interrupted(error);
    }
    return AUTOTUNE_OK;
}

static autotune_status finish_pairs(outputs *self, const tune_context *context,
                                    autotune_error *error)
{
    pair_list *found = &self->pairs;
    dtype_id dtype = self->from->rounds_scores ? DTYPE_FP32 : self->from->order.work.result;
    pairs_finish(found);
    size_t pair_bytes = sizeof(int64_t) + (size_t)dtype_size(dtype);
    if (found->total <= found->room && !text_extend(&self->row, (size_t)found->total * pair_bytes))
        found->room = 0;
    TRY(pairs_require_kept(found, error));
    matrix indices = matrix_dense(DTYPE_INT64, 1, found->total, self->row.bytes);
    matrix scores = matrix_dense(dtype, 1, found->total, indices.bytes + indices.pitch);
    pairs_place(found, scores, indices);
    context_notice(context, "%lld pair%s within the radius", (long long)found->total,
                   found->total == 1 ? " is" : "s are");
    return write_pairs(self, scores, indices, context, error);
}

destination outputs_destination(outputs *self)
{
    if (self->from->order.work.lists_pairs)
        return (destination){.pairs = &self->pairs};
    return (destination){.take = take_band, .context = self};
}

autotune_status outputs_commit(outputs *self, const tune_context *context, autotune_error *error)
{
    if (self->from->order.work.lists_pairs)
        TRY(finish_pairs(self, context, error));
    if (self->infinite > 0)
        context_notice(context,
                       "%lld of the results came out infinite, as fp16 holds nothing above "
                       "65504; use %s--fp32",
                       (long long)self->infinite,
                       self->from->order.work.d ? "--out-dtype fp32 or " : "");
    return outputs_commit_files(self->files, OUTPUTS, context, error);
}

autotune_status outputs_commit_files(matrix_file *files, int count, const tune_context *context,
                                     autotune_error *error)
{
    for (int i = 0; i < count; i++)
        if (files[i].path)
            TRY(matrix_file_finish(&files[i], error));
    for (int i = 0; i < count; i++)
        if (files[i].path) {
            TRY(matrix_file_commit(&files[i], error));
            context_notice(context, "Wrote %s", files[i].path);
        }
    return AUTOTUNE_OK;
}

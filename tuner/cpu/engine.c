/* Multiplies a tile, and then finishes or selects from each of its rows. A row's heap lasts for its
 * whole band, so that later tiles have few scores to compute directly. */
#include "cpu/engine.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "core/error.h"
#include "cpu/integers.h"
#include "cpu/scores.h"
#include "cpu/screen.h"
#include "cpu/threads.h"

enum { SCORING_COST = 8, BATCH = 256 };

/* Scores of integers are exact as they come, and need no second look. */
static bool has_estimates(const workload *work)
{
    return work->d && dtype_is_floating(work->input);
}

int64_t cpu_engine_bytes(const workload *work, int64_t rows, int64_t columns)
{
    int64_t doubles = (rows + columns) * (work->d + 1) + rows * columns;
    return doubles * (int64_t)sizeof(double) +
           rows * cpu_picks_a_row(work, columns) * (int64_t)sizeof(cpu_pick);
}

autotune_status cpu_engine_open(cpu_engine *self, const workload *work, int64_t rows,
                                int64_t columns, autotune_error *error)
{
    const cpu_kind *kind = cpu_kind_named(work->takes.cpu);
    assert(kind && cpu_kind_multiplies(kind) == work->has_depth);
    *self =
        (cpu_engine){work,         kind->score,        has_estimates(work) ? cpu_blas_load() : NULL,
                     .rows = rows, .columns = columns, .screens = true};
    cpu_epilogue_read(&self->epilogue, work);
    self->picks = malloc((size_t)cpu_engine_bytes(work, rows, columns));
    if (!self->picks)
        return error_no_memory(error);
    self->a = (double *)(self->picks + rows * cpu_picks_a_row(work, columns));
    self->b = self->a + rows * work->d;
    self->a_lengths = self->b + columns * work->d;
    self->b_lengths = self->a_lengths + rows;
    self->scores = self->b_lengths + columns;
    return AUTOTUNE_OK;
}

void cpu_engine_close(cpu_engine *self)
{
    free(self->picks);
    *self = (cpu_engine){0};
}

/* Products */

typedef struct widening {
    matrix from;
    bool by_columns;
    double *to, *lengths;
} widening;

static void widen_vectors(const void *context, int64_t first, int64_t end)
{
    const widening *self = context;
    int64_t d = self->by_columns ? self->from.rows : self->from.columns;
    for (int64_t t = 0; self->by_columns && t < d; t++)
        for (int64_t i = first; i < end; i++)
            self->to[i * d + t] = matrix_value(self->from, t, i);
    for (int64_t i = first; i < end; i++) {
        if (!self->by_columns)
            numbers_widen(self->from.dtype, matrix_at(self->from, i, 0), self->to + i * d, d);
        self->lengths[i] = score_length(self->to + i * d, d);
    }
}

static void multiply_floats(const cpu_engine *self, tile part)
{
    const workload *work = self->work;
    widening a = {workload_a(work, part), work->a_by_columns, self->a, self->a_lengths};
    widening b = {workload_b(work, part), work->b_by_columns, self->b, self->b_lengths};
    /* The rows last for their band, except in a search, whose screen uses the same scratch. */
    if (part.columns.first == 0 || workload_selects(work))
        cpu_share(widen_vectors, &a, part.rows.count, work->d, cpu_cores());
    cpu_share(widen_vectors, &b, part.columns.count, work->d, cpu_cores());
    cpu_job_run(&(cpu_job){.kind = cpu_kind_named("dot"),
                           .wide = true,
                           .threads = 1,
                           .blas = self->blas,
                           .m = part.rows.count,
                           .n = part.columns.count,
                           .d = work->d,
                           .a = self->a,
                           .b = self->b,
                           .out = self->scores});
}

static void multiply(const cpu_engine *self, tile part)
{
    const workload *work = self->work;
    if (has_estimates(work))
        multiply_floats(self, part);
    else
        integers_score(self->score, workload_a(work, part), workload_b(work, part), self->a,
                       self->scores);
}

/* Rows */

typedef struct pass {
    const cpu_engine *engine;
    const workload *work;
    tile part;
    results band;
    bool is_screened; /* the heaps have had the tile's scores already */
} pass;

static estimate estimate_at(const pass *self, int64_t row, int64_t column, double product)
{
    return score_estimate(self->engine->score, product, self->engine->a_lengths[row],
                          self->engine->b_lengths[column], self->work->d);
}

static double score_at(const pass *self, int64_t row, int64_t column)
{
    int64_t d = self->work->d;
    return score_directly(self->engine->score, self->engine->a + row * d,
                          self->engine->b + column * d, d);
}

static void load_row(const pass *self, int64_t row, double *scores)
{
    matrix a = workload_a(self->work, self->part);
    matrix b = workload_b(self->work, self->part);
    numbers_widen(a.dtype, matrix_at(a, row, 0), scores, a.columns);
    for (int64_t first = 0; first < b.columns; first += BATCH) {
        double addends[BATCH];
        int64_t count = MIN(BATCH, b.columns - first);
        numbers_widen(b.dtype, matrix_at(b, row, first), addends, count);
        for (int64_t i = 0; i < count; i++)
            scores[first + i] += addends[i];
    }
}

static void finish_distances(const pass *self, int64_t row, double *scores)
{
    cpu_score score = self->engine->score;
    double tolerance = self->work->result == DTYPE_FP64 ? 5e-12 : 1e-7;
    for (int64_t column = 0; column < self->part.columns.count; column++) {
        estimate guess = estimate_at(self, row, column, scores[column]);
        double allowed = score == SCORE_COSINE ? tolerance : tolerance * guess.value;
        bool in_range = guess.slack < guess.value && (score != SCORE_COSINE || guess.value <= 2);
        if (guess.slack <= allowed && in_range)
            scores[column] = score == SCORE_EUCLID ? sqrt(guess.value) : guess.value;
        else
            scores[column] = score_at(self, row, column);
    }
}

/* NaN is never offered, so the heap's order is total. */
static void offer_scores(const pass *self, int64_t row, const double *scores, cpu_pick *heap)
{
    const workload *work = self->work;
    double sign = workload_sign(work);
    bool estimated = has_estimates(work);
    /* A score may be rounded onto the radius. In a heap it would only tie, and so lose. */
    bool rounds_in = work->lists_pairs && work->result == DTYPE_FP32;
    double widened = nextafterf((float)heap[0].cost, INFINITY);
    for (int64_t column = 0; column < self->part.columns.count; column++) {
        if (!workload_allows(work, self->part.columns.first + column))
            continue;
        double score = scores[column];
        double bar = heap[0].cost;
        if (estimated) {
            estimate guess = estimate_at(self, row, column, score);
            bool squared = self->engine->score == SCORE_EUCLID;
            double reach = rounds_in ? widened : bar;
            if (sign * guess.value - 2 * guess.slack > (squared ? reach * reach : reach))
                continue;
            score = score_at(self, row, column);
            score = work->result == DTYPE_FP64 ? score : (float)score;
        }
        if (sign * score <= bar)
            cpu_keep_pick(work, heap, (cpu_pick){sign * score, self->part.columns.first + column});
    }
}

static int by_index(const void *x, const void *y)
{
    int64_t own = ((const cpu_pick *)x)->index, other = ((const cpu_pick *)y)->index;
    return (own > other) - (own < other);
}

/* A heap with room to spare took every number, so the allowed columns that it lacks are NaNs. */
static void append_nans(const workload *work, cpu_pick *picks, int64_t taken, int64_t *indices)
{
    qsort(picks, (size_t)taken, sizeof *picks, by_index);
    for (int64_t column = 0, next = 0, place = taken; column < work->n && place < work->k; column++)
        if (next < taken && picks[next].index == column)
            next++;
        else if (workload_allows(work, column))
            indices[place++] = column;
}

static void write_picks(const pass *self, int64_t row, cpu_pick *heap)
{
    const workload *work = self->work;
    int64_t *indices = matrix_at(self->band.indices, row, 0);
    int64_t taken = 0;
    cpu_picks_sort(heap, work->k);
    for (int64_t place = 0; place < work->k; place++) {
        cpu_pick pick = heap[place];
        double score = pick.index < 0 ? NAN : workload_sign(work) * pick.cost;
        numbers_narrow(work->result, &score, matrix_at(self->band.values, row, place), 1);
        indices[place] = pick.index;
        taken += pick.index >= 0;
    }
    if (taken < MIN(work->k, work->n))
        append_nans(work, heap, taken, indices);
}

static void pass_over_rows(const void *context, int64_t first, int64_t end)
{
    const pass *self = context;
    const workload *work = self->work;
    span columns = self->part.columns;
    for (int64_t row = first; row < end; row++) {
        double *scores = self->engine->scores + row * columns.count;
        cpu_pick *heap = self->engine->picks + row * work->k;
        if (!work->d)
            load_row(self, row, scores);
        if (!work->k) {
            if (self->engine->score >= SCORE_SQEUCLID)
                finish_distances(self, row, scores);
            cpu_epilogue_apply(&self->engine->epilogue, self->part.rows.first + row, columns,
                               scores);
            numbers_narrow(work->result, scores, matrix_at(self->band.values, row, columns.first),
                           columns.count);
            continue;
        }
        if (!self->is_screened)
            offer_scores(self, row, scores, heap);
        if (columns.first + columns.count == work->n)
            write_picks(self, row, heap);
    }
}

static bool screen(cpu_engine *self, tile part)
{
    if (!self->screens || !cpu_screen_suits(self->work, part))
        return false;
    cpu_screen first = {self->work, self->score, self->blas, self->a};
    self->screens = cpu_screen_search(&first, part, self->picks);
    return self->screens;
}

void cpu_engine_compute(cpu_engine *self, tile part, results band)
{
    assert(part.rows.count <= self->rows && part.columns.count <= self->columns);
    if (self->work->k && part.columns.first == 0)
        cpu_picks_clear(self->picks, part.rows.count * self->work->k);
    pass job = {self, self->work, part, band, screen(self, part)};
    if (self->work->d && !job.is_screened)
        multiply(self, part);
    int64_t touched = job.is_screened ? self->work->k : part.columns.count;
    cpu_share(pass_over_rows, &job, part.rows.count, touched * SCORING_COST, cpu_cores());
}

static void list_rows(const void *context, int64_t first, int64_t end)
{
    const pass *self = context;
    int64_t columns = self->part.columns.count;
    for (int64_t row = first; row < end; row++)
        offer_scores(self, row, self->engine->scores + row * columns,
                     self->engine->picks + row * cpu_picks_a_row(self->work, columns));
}

void cpu_engine_list(cpu_engine *self, tile part, pair_list *found)
{
    assert(part.rows.count <= self->rows && part.columns.count <= self->columns);
    const workload *work = self->work;
    int64_t each = cpu_picks_a_row(work, part.columns.count);
    double sign = workload_sign(work);
    for (int64_t row = 0; row < part.rows.count; row++)
        self->picks[row * each] = (cpu_pick){sign * work->radius, 0};
    if (!screen(self, part)) {
        multiply(self, part);
        cpu_share(list_rows, &(pass){self, work, .part = part}, part.rows.count,
                  part.columns.count * SCORING_COST, cpu_cores());
    }
    for (int64_t row = 0; row < part.rows.count; row++) {
        const cpu_pick *list = self->picks + row * each;
        int64_t query = part.rows.first + row;
        for (const cpu_pick *pick = list + 1; pick <= list + list->index; pick++)
            if (!work->excludes_self || pick->index != work->self_row + query)
                pairs_add(found, query, pick->index, sign * pick->cost);
    }
}

/* Goes through a range's sizes from the largest, whose kernel matters most, and gives each a
 * kernel. No two kernels of a cover have the same code. A size whose winner was measured gives it
 * up only for code that was timed there too, was close behind, and has no known flaw. */
#include "tune/cover.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/error.h"
#include "core/text.h"
#include "tune/recording.h"

/* How much slower than a size's fastest a kernel may be, to spare a kernel or a packed copy. */
static const double TO_SPARE_A_KERNEL = 1.03, TO_SPARE_A_COPY = 1.08;

/* One size, while its kernel is being settled. */
typedef struct pick {
    const tune_context *context;
    const device *on;
    const problem *task;
    narrowing only;
    const cover *so_far;
    size_t packed; /* the kernel with a packed copy that last served this n, or NONE */
    size_t reused; /* the kernel of the cover that serves this size too, or NONE */
    choice taken;  /* else this is added */
    corpus_layout layout;
} pick;

enum { NONE = RANGE_MAX_SIZES };

static size_t find_code(const cover *self, const char *hash)
{
    for (size_t i = 0; i < self->kernels.count; i++)
        if (strcmp(self->choices[i].kernel.code.hash, hash) == 0)
            return i;
    return NONE;
}

static bool needs_second_copy(const pick *self, const corpus_layout *layout)
{
    return layout->is_copy && self->packed != NONE &&
           strcmp(layout->digest, self->so_far->layouts[self->packed].digest) != 0;
}

static autotune_status admits(const pick *self, const variant *which, bool *admitted,
                              autotune_error *error)
{
    return generate_admits(self->context->scripts, self->task, self->on->capability, self->only,
                           which, admitted, error);
}

/* Whether `row` passed a final round, whose hard trials every winner must pass. */
static bool is_finalist(const measurement *row)
{
    return row->when == PHASE_FINAL;
}

/* Takes the measured finalist `row` in place of the winner, if it needs no second copy. */
static autotune_status try_rival(pick *self, const measurement *row, autotune_error *error)
{
    bool admitted = false;
    TRY(admits(self, &row->which, &admitted, error));
    if (!admitted)
        return AUTOTUNE_OK;
    program code;
    corpus_layout layout;
    TRY(generate_program(self->context->scripts, self->task, self->on->capability, &row->which,
                         &code, error));
    autotune_status status = generate_layout(self->context->scripts, &code, &layout, error);
    if (!status && strcmp(code.hash, row->hash) == 0 && !needs_second_copy(self, &layout)) {
        winner *kernel = &self->taken.kernel;
        program_free(&kernel->code);
        kernel->code = code;
        kernel->which = row->which;
        kernel->time_us = row->time_us;
        self->layout = layout;
        TEXT_COPY(self->taken.reason, "a finalist that needs no second packed copy of the corpus");
        self->taken.is_foreign = false;
        *self->taken.flaw = *kernel->stale = '\0';
    } else {
        program_free(&code);
    }
    return status;
}

/* Keeps the rows that took at most `longest_us`, unless other data has shown their code wrong. */
static autotune_status keep_close(const pick *self, double longest_us, measurement *rows,
                                  size_t *count, autotune_error *error)
{
    size_t kept = 0;
    for (size_t i = 0; i < *count && rows[i].status == OUTCOME_OK && rows[i].time_us <= longest_us;
         i++) {
        char flaw[LINE_SIZE];
        TRY(store_flaw(self->context->results, self->on, self->task, rows[i].hash, flaw, error));
        if (!*flaw)
            rows[kept++] = rows[i];
    }
    *count = kept;
    return AUTOTUNE_OK;
}

static autotune_status weigh_measured(pick *self, autotune_error *error)
{
    measurement *rows = NULL;
    size_t count = 0;
    TRY(store_measurements(self->context->results, self->on, self->task, &self->taken.kernel.under,
                           &rows, &count, error));
    double winner_us = self->taken.kernel.time_us;
    bool is_second_copy = needs_second_copy(self, &self->layout);
    double longest_us = winner_us * (is_second_copy ? TO_SPARE_A_COPY : TO_SPARE_A_KERNEL);
    autotune_status status = keep_close(self, longest_us, rows, &count, error);
    for (size_t i = 0; !status && i < count && self->reused == NONE; i++) {
        size_t known = find_code(self->so_far, rows[i].hash);
        if (known != NONE && !needs_second_copy(self, &self->so_far->layouts[known]))
            self->reused = known;
    }
    for (size_t i = 0; !status && i < count && self->reused == NONE; i++)
        if (needs_second_copy(self, &self->layout) && is_finalist(&rows[i]))
            status = try_rival(self, &rows[i], error);
    free(rows);
    return status;
}

static autotune_status settle(pick *self, bool exact, autotune_error *error)
{
    const winner *kernel = &self->taken.kernel;
    TRY(choice_make(self->context, self->on, self->task, self->only, exact, &self->taken, error));
    self->reused = find_code(self->so_far, kernel->code.hash);
    if (self->reused != NONE)
        return AUTOTUNE_OK;
    TRY(generate_layout(self->context->scripts, &kernel->code, &self->layout, error));
    if (isfinite(kernel->time_us))
        return weigh_measured(self, error);
    if (needs_second_copy(self, &self->layout)) /* a guess is not worth that memory */
        self->reused = self->packed;
    return AUTOTUNE_OK;
}

static size_t add_kernel(cover *self, pick *from)
{
    size_t at = self->kernels.count++;
    assert(at < RANGE_MAX_SIZES);
    self->choices[at] = from->taken;
    self->layouts[at] = from->layout;
    from->taken = (choice){0};

    const winner *kernel = &self->choices[at].kernel;
    text summary = {0};
    text_format(&summary, "%s %s (%s). Chosen for %s as %s", kernel->which.family,
                kernel->which.config, kernel->code.method, kernel->task.text,
                self->choices[at].reason);
    if (isfinite(kernel->time_us))
        text_format(&summary, ": %.2f us", kernel->time_us);
    if (isfinite(kernel->baseline_us))
        text_format(&summary, ", against %.2f us for %s", kernel->baseline_us, kernel->baseline);
    TEXT_COPY(self->summaries[at], text_string(&summary));
    text_free(&summary);
    self->kernels.codes[at] = &kernel->code;
    self->kernels.summaries[at] = self->summaries[at];
    return at;
}

autotune_status cover_make(const tune_context *context, const device *on, const shape_range *range,
                           narrowing only, bool exact, cover **result, autotune_error *error)
{
    cover *self = *result = calloc(1, sizeof *self);
    if (!self)
        return error_no_memory(error);
    self->kernels.range = range;
    size_t packed = NONE;
    for (size_t i = range->count; i-- > 0;) {
        const problem *task = &range->sizes[i];
        if (i + 1 < range->count && task[1].n != task->n) /* another corpus is prepared anew */
            packed = NONE;
        pick size = {context, on, task, only, self, .packed = packed};
        autotune_status status = settle(&size, exact, error);
        size_t at = status || size.reused != NONE ? size.reused : add_kernel(self, &size);
        if (!status && *size.taken.flaw && find_code(self, size.taken.kernel.code.hash) == at)
            TEXT_COPY(self->choices[at].flaw, size.taken.flaw); /* its warning must still come */
        choice_free(&size.taken);
        TRY(status);
        self->kernels.kernel_at[i] = at;
        packed = self->layouts[at].is_copy ? at : packed;
    }
    return AUTOTUNE_OK;
}

void cover_announce(const tune_context *context, const cover *self)
{
    for (size_t i = 0; i < self->kernels.count; i++)
        choice_announce(context, &self->choices[i]);
}

void cover_free(cover *self)
{
    for (size_t i = 0; self && i < self->kernels.count; i++)
        choice_free(&self->choices[i]);
    free(self);
}

autotune_status cover_choose(const tune_context *context, const device *on,
                             const shape_range *range, narrowing only, bool exact, choice *result,
                             autotune_error *error)
{
    cover *all = NULL;
    *result = (choice){.kernel = {.on = *on, .task = *range_largest(range)}};
    autotune_status status = cover_make(context, on, range, only, exact, &all, error);
    if (!status)
        status = generate_joined(context->scripts, &all->kernels, on->capability,
                                 &result->kernel.code, error);
    if (!status)
        cover_announce(context, all);
    for (size_t i = 0; !status && i < all->kernels.count; i++)
        recording_add_untuned(context, &all->choices[i]);
    cover_free(all);
    return status;
}

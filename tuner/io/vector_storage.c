/* Holds the values and words that the reader of a format has read so far. */
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "core/error.h"
#include "io/vector_format.h"

const char *vectors_word(const vectors *self, int64_t row)
{
    if (self->word_starts.length == 0)
        return NULL;
    return self->words.bytes + ((const size_t *)self->word_starts.bytes)[row];
}

void vectors_warn(vectors *self, const char *format, ...)
{
    char notice[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(notice, sizeof notice, format, arguments);
    va_end(arguments);
    text_add(&self->notices, notice, strlen(notice) + 1);
}

/* Whole numbers may be ids or counts, which rounding would make equal. */
static void warn_rounding(vectors *self, const double *values, int64_t count)
{
    bool single = self->values.dtype == DTYPE_FP32;
    double exact = single ? 0x1p24 : 0x1p53;
    for (int64_t i = 0; i < count && !self->rounded; i++) {
        double size = fabs(values[i]);
        self->rounded =
            size >= exact && size <= 0x1p64 &&
            (size >= 0x1p53 ? !single || self->claim.element.kind : (float)size != size) &&
            size == floor(size);
        if (self->rounded)
            vectors_warn(self, "whole numbers as large as %.0f are rounded to %s%s", size,
                         dtype_name(self->values.dtype),
                         single ? "; --fp64 holds them up to 2^53" : "");
    }
}

autotune_status vectors_add(vectors *self, const double *values, int64_t count,
                            autotune_error *error)
{
    dtype_id dtype = self->values.dtype;
    int64_t before = (int64_t)self->storage.length / dtype_size(dtype);
    char *room = text_extend(&self->storage, (size_t)(count * dtype_size(dtype)));
    if (!room)
        return error_no_memory(error);
    int64_t large = numbers_narrow(dtype, values, room, count);
    if ((dtype == DTYPE_FP32 || dtype == DTYPE_FP64) && self->claim.element.kind != 'f')
        warn_rounding(self, values, count);
    if (large < 0)
        return AUTOTUNE_OK;
    int64_t place = before + large;
    int64_t row =
        self->claim.column_major ? place % self->claim.rows : place / self->values.columns;
    if (!dtype_is_floating(dtype))
        return error_bad_input(
            error, "%s: vector %lld holds %.17g, which %s does not; use whole numbers from %s",
            self->in.path, (long long)row + 1, values[large], dtype_name(dtype),
            dtype_of(dtype)->is_signed ? "-128 to 127" : "0 to 255");
    float single;
    bool fits_single = numbers_narrow(DTYPE_FP32, &values[large], &single, 1) < 0;
    return error_bad_input(error, "%s: vector %lld holds %g, which is too large for %s; use %s",
                           self->in.path, (long long)row + 1, values[large], dtype_name(dtype),
                           fits_single ? "--fp32" : "--fp64");
}

autotune_status vectors_add_word(vectors *self, const char *start, const char *end,
                                 autotune_error *error)
{
    text_add(&self->word_starts, &self->words.length, sizeof(size_t));
    text_add(&self->words, start, (size_t)(end - start));
    text_add(&self->words, "", 1);
    return self->words.failed || self->word_starts.failed ? error_no_memory(error) : AUTOTUNE_OK;
}

bool vectors_enough(const vectors *self, int64_t rows)
{
    return self->options.max_rows > 0 && rows >= self->options.max_rows;
}

/* A format that lacks the matrix's type gets fp32, or for indices int32. */
#include "io/matrix_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "core/error.h"
#include "core/text.h"
#include "io/decimal.h"

static const char *const extensions[] = {
    [AS_NPY] = ".npy",   [AS_FVECS] = ".fvecs", [AS_IVECS] = ".ivecs", [AS_FBIN] = ".fbin",
    [AS_IBIN] = ".ibin", [AS_CSV] = ".csv",     [AS_TSV] = ".tsv"};

static bool holds_indices(matrix_format format)
{
    return format == AS_IVECS || format == AS_IBIN;
}

static bool holds_fp32(matrix_format format)
{
    return format == AS_FVECS || format == AS_FBIN;
}

static autotune_status cannot_write(const matrix_file *self, autotune_error *error)
{
    return error_failed(error, "cannot write %s: %s", self->path, strerror(errno));
}

static autotune_status choose_format(matrix_file *self, bool indices, bool special,
                                     autotune_error *error)
{
    const char *extension = strrchr(self->path, '.');
    for (self->format = AS_NPY; extension && self->format <= AS_TSV; self->format++)
        if (strcasecmp(extension, extensions[self->format]) == 0 &&
            !(indices ? holds_fp32 : holds_indices)(self->format))
            return AUTOTUNE_OK;
    self->format = AS_TSV;
    if (special)
        return AUTOTUNE_OK;
    return error_bad_input(error, "cannot write %s to %s; end its name in .npy, %s, .csv or .tsv",
                           indices ? "indices" : "values", self->path,
                           indices ? ".ivecs, .ibin" : ".fvecs, .fbin");
}

autotune_status matrix_file_create(matrix_file *self, const char *path, bool indices,
                                   autotune_error *error)
{
    *self = (matrix_file){.path = path};
    struct stat found;
    bool special = stat(path, &found) == 0 && !S_ISREG(found.st_mode);
    TRY(choose_format(self, indices, special, error));
    if (!special && !realpath(path, self->target))
        TEXT_COPY(self->target, path);
    self->stream = special ? fopen(path, "wbe") : files_open_draft(self->target, self->draft);
    if (!self->stream) {
        *self->draft = '\0';
        return cannot_write(self, error);
    }
    return AUTOTUNE_OK;
}

void matrix_file_close(matrix_file *self)
{
    if (self->stream)
        fclose(self->stream);
    if (*self->draft)
        unlink(self->draft);
    self->stream = NULL;
    *self->draft = '\0';
}

bool matrix_file_same(const matrix_file *x, const matrix_file *y)
{
    struct stat first, second;
    return stat(x->draft, &first) == 0 && stat(y->draft, &second) == 0 &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static dtype_id stored_dtype(const matrix_file *self, dtype_id dtype)
{
    if (holds_indices(self->format))
        return DTYPE_INT32;
    return holds_fp32(self->format) || dtype == DTYPE_BF16 ? DTYPE_FP32 : dtype;
}

static autotune_status require_room(const matrix_file *self, matrix whole, autotune_error *error)
{
    enum { SHORTEST_FIELD = 2 };
    int64_t each =
        self->format >= AS_CSV ? SHORTEST_FIELD : dtype_size(stored_dtype(self, whole.dtype));
    double needed = (double)whole.rows * (double)whole.columns * (double)each;
    struct statvfs disk;
    if (!*self->draft || fstatvfs(fileno(self->stream), &disk) != 0 || disk.f_blocks == 0)
        return AUTOTUNE_OK;
    double room = (double)disk.f_bavail * (double)disk.f_frsize;
    if (needed <= room)
        return AUTOTUNE_OK;
    return error_bad_input(error,
                           "%s needs at least %.0f bytes, and its disk has %.0f free; write it "
                           "elsewhere, or give --max-rows",
                           self->path, needed, room);
}

static void write_npy_header(const matrix_file *self, matrix whole, bool flat)
{
    enum { PREFIX = 10, LENGTH = 128 - PREFIX }; /* the values start on a multiple of 64 */
    static const char prefix[PREFIX] = {'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, LENGTH, 0};
    char shape[48], header[LENGTH];
    if (flat)
        snprintf(shape, sizeof shape, "%lld,", (long long)whole.columns);
    else
        snprintf(shape, sizeof shape, "%lld, %lld", (long long)whole.rows,
                 (long long)whole.columns);
    snprintf(header, sizeof header, "{'descr': '<%c%c', 'fortran_order': False, 'shape': (%s), }",
             dtype_is_floating(whole.dtype) ? 'f' : 'i',
             (char)('0' + dtype_size(stored_dtype(self, whole.dtype))), shape);
    fwrite(prefix, sizeof prefix, 1, self->stream);
    fprintf(self->stream, "%-*s\n", LENGTH - 1, header);
}

autotune_status matrix_file_begin(matrix_file *self, matrix whole, bool flat, autotune_error *error)
{
    TRY(require_room(self, whole, error));
    if (self->format == AS_NPY)
        write_npy_header(self, whole, flat);
    const uint32_t counts[] = {(uint32_t)whole.rows, (uint32_t)whole.columns};
    if (self->format == AS_FBIN || self->format == AS_IBIN)
        fwrite(counts, sizeof counts, 1, self->stream);
    return AUTOTUNE_OK;
}

static void write_text_row(const matrix_file *self, matrix rows, int64_t row)
{
    for (int64_t column = 0; column < rows.columns; column++) {
        char field[DECIMAL_SIZE];
        char *end = decimal_write(field, rows.dtype, matrix_at(rows, row, column));
        *end++ = (char)(column + 1 == rows.columns ? '\n' : self->format == AS_CSV ? ',' : '\t');
        fwrite_unlocked(field, 1, (size_t)(end - field), self->stream);
    }
}

static void write_binary_row(const matrix_file *self, matrix rows, int64_t row)
{
    int32_t length = (int32_t)rows.columns;
    if (self->format == AS_FVECS || self->format == AS_IVECS)
        fwrite(&length, sizeof length, 1, self->stream);
    if (stored_dtype(self, rows.dtype) == rows.dtype) {
        fwrite(matrix_at(rows, row, 0), (size_t)dtype_size(rows.dtype), (size_t)rows.columns,
               self->stream);
        return;
    }
    for (int64_t column = 0; column < rows.columns; column++)
        if (holds_indices(self->format)) {
            int32_t index = (int32_t)((const int64_t *)matrix_at(rows, row, 0))[column];
            fwrite_unlocked(&index, sizeof index, 1, self->stream);
        } else {
            float value = (float)matrix_value(rows, row, column);
            fwrite_unlocked(&value, sizeof value, 1, self->stream);
        }
}

/* Rounding a floating-point number is expected of an fp32 format, but not these two losses. */
static autotune_status check_narrowing(const matrix_file *self, matrix rows, autotune_error *error)
{
    bool is_exact = rows.dtype == DTYPE_INT32;
    if (stored_dtype(self, rows.dtype) != DTYPE_FP32 || !(is_exact || rows.dtype == DTYPE_FP64))
        return AUTOTUNE_OK;
    for (int64_t row = 0; row < rows.rows; row++)
        for (int64_t column = 0; column < rows.columns; column++) {
            double value = matrix_value(rows, row, column), kept = (float)value;
            if (is_exact ? kept != value : isinf(kept) && isfinite(value))
                return error_bad_input(
                    error, "%s holds fp32, which cannot keep the result %.10g; write a .npy file",
                    self->path, value);
        }
    return AUTOTUNE_OK;
}

autotune_status matrix_file_add(matrix_file *self, matrix rows, autotune_error *error)
{
    if (self->format < AS_CSV)
        TRY(check_narrowing(self, rows, error));
    for (int64_t row = 0; row < rows.rows; row++) {
        (self->format >= AS_CSV ? write_text_row : write_binary_row)(self, rows, row);
        if (ferror(self->stream))
            return cannot_write(self, error);
    }
    return AUTOTUNE_OK;
}

autotune_status matrix_file_finish(matrix_file *self, autotune_error *error)
{
    int result = fclose(self->stream);
    self->stream = NULL;
    return result == 0 ? AUTOTUNE_OK : cannot_write(self, error);
}

autotune_status matrix_file_commit(matrix_file *self, autotune_error *error)
{
    if (*self->draft && rename(self->draft, self->target) != 0)
        return cannot_write(self, error);
    *self->draft = '\0';
    return AUTOTUNE_OK;
}

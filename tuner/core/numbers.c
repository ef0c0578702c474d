/* The two 16-bit types differ only in how many of their bits are the fraction. */
#include "core/numbers.h"

#include <math.h>
#include <string.h>

enum { DOUBLE_FRACTION = 52, DOUBLE_BIAS = 1023, SIGN = 0x8000 };

typedef struct short_format {
    int fraction, bias;
    uint16_t infinity;
    double least, least_normal;
} short_format;

static const short_format short_formats[] = {
    [DTYPE_FP16] = {10, 15, 0x7C00, 0x1p-24, 0x1p-14},
    [DTYPE_BF16] = {7, 127, 0x7F80, 0x1p-133, 0x1p-126},
};

static const struct {
    const char *name;
    int64_t size;
    double overflow; /* the least magnitude that rounds to infinity */
} dtypes[] = {
    [DTYPE_FP16] = {"fp16", 2, 0x1.ffep15},
    [DTYPE_BF16] = {"bf16", 2, 0x1.ffp127},
    [DTYPE_FP32] = {"fp32", 4, 0x1.ffffffp127},
    [DTYPE_FP64] = {"fp64", 8, INFINITY},
    [DTYPE_INT32] = {"int32", 4, 0},
    [DTYPE_INT64] = {"int64", 8, 0},
    [DTYPE_BYTE] = {"byte", 1, 0},
};

int64_t dtype_size(plan_dtype dtype)
{
    return dtypes[dtype].size;
}

const char *dtype_name(plan_dtype dtype)
{
    return dtypes[dtype].name;
}

plan_dtype dtype_named(const char *name)
{
    plan_dtype dtype = DTYPE_FP16;
    while (dtype < DTYPE_FP64 && strcmp(dtypes[dtype].name, name) != 0)
        dtype++;
    return dtype;
}

plan_dtype dtype_common(plan_dtype x, plan_dtype y)
{
    if (x == y)
        return x;
    return x == DTYPE_FP64 || y == DTYPE_FP64 ? DTYPE_FP64 : DTYPE_FP32;
}

static uint64_t rebias(const short_format *format)
{
    return (uint64_t)(DOUBLE_BIAS - format->bias) << DOUBLE_FRACTION;
}

static double from_short(const short_format *format, uint16_t bits)
{
    uint64_t magnitude = bits & (SIGN - 1U);
    uint64_t wide = (magnitude << (DOUBLE_FRACTION - format->fraction)) + rebias(format);
    double value;
    memcpy(&value, &wide, sizeof value);
    if (magnitude >= format->infinity)
        value = magnitude == format->infinity ? INFINITY : NAN;
    else if (value < format->least_normal)
        value = (double)magnitude * format->least;
    return bits & SIGN ? -value : value;
}

static uint16_t to_short(const short_format *format, double value)
{
    uint64_t sign = signbit(value) ? SIGN : 0;
    double magnitude = fabs(value);
    if (isnan(value))
        return SIGN - 1;
    if (magnitude < format->least_normal)
        return (uint16_t)(sign | (uint64_t)llrint(magnitude / format->least));
    uint64_t wide;
    memcpy(&wide, &magnitude, sizeof wide);
    wide -= rebias(format);
    int dropped = DOUBLE_FRACTION - format->fraction;
    uint64_t bits = (wide + (UINT64_C(1) << (dropped - 1)) - 1 + (wide >> dropped & 1)) >> dropped;
    return (uint16_t)(sign | (bits < format->infinity ? bits : format->infinity));
}

void numbers_widen(plan_dtype dtype, const void *from, double *to, int64_t count)
{
    if (dtype == DTYPE_FP64)
        memcpy(to, from, (size_t)count * sizeof *to);
    else if (dtype == DTYPE_FP32)
        for (int64_t i = 0; i < count; i++)
            to[i] = ((const float *)from)[i];
    else
        for (int64_t i = 0; i < count; i++)
            to[i] = from_short(&short_formats[dtype], ((const uint16_t *)from)[i]);
}

int64_t numbers_narrow(plan_dtype dtype, const double *from, void *to, int64_t count)
{
    if (dtype == DTYPE_FP64)
        memcpy(to, from, (size_t)count * sizeof *from);
    else if (dtype == DTYPE_FP32)
        for (int64_t i = 0; i < count; i++)
            ((float *)to)[i] = (float)from[i];
    else
        for (int64_t i = 0; i < count; i++)
            ((uint16_t *)to)[i] = to_short(&short_formats[dtype], from[i]);
    for (int64_t i = 0; i < count; i++)
        if (fabs(from[i]) >= dtypes[dtype].overflow && isfinite(from[i]))
            return i;
    return -1;
}

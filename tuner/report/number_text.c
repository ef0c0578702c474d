/* Rounds a number to the digits that a reader compares, and adds its unit. */
#include "report/number_text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "format/number.h"

static number_text format_value(double value, const char *unit)
{
    number_text result = {"–"};
    if (!isfinite(value))
        return result;
    if (value >= 999.5 && value < 1e7)
        snprintf(result.text, sizeof result.text, "%.20s%s", format_count(value).text, unit);
    else if (value >= 0.1 && value < 999.5)
        snprintf(result.text, sizeof result.text, "%.*f%s", number_decimals(value), value, unit);
    else
        snprintf(result.text, sizeof result.text, "%.2g%s", value, unit);
    return result;
}

number_text format_number(double value)
{
    return format_value(value, "");
}

number_text format_count(double count)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%.0f", count);
    number_text result = {""};
    char *to = result.text;
    for (const char *digit = digits; *digit; digit++) {
        if (digit > digits && strlen(digit) % 3 == 0)
            *to++ = ',';
        *to++ = *digit;
    }
    return result;
}

number_text format_time(double microseconds)
{
    static const char *const units[TIME_UNITS] = {"\u00A0µs", "\u00A0ms", "\u00A0s"};
    double value = microseconds;
    time_unit unit = number_scale_time(&value);
    return format_value(value, units[unit]);
}

number_text format_ratio(double ratio)
{
    return format_value(ratio, "×");
}

number_text format_share(double share)
{
    number_text result = {"–"};
    if (isfinite(share))
        snprintf(result.text, sizeof result.text, share < 0.1 ? "%.1f%%" : "%.3g%%",
                 share < 0.1 ? 100 * share : round(100 * share));
    return result;
}

const char *plural_ending(size_t count)
{
    return count == 1 ? "" : "s";
}

/* Every string argument passes through `add_escaped`, so stored text can never become markup. */
#include "report/html.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void add_escaped(text *page, const char *words, size_t length)
{
    for (const char *c = words; c < words + length; c++)
        if (strchr("<>&\"'", *c))
            text_format(page, "&#%d;", *c);
        else
            text_add(page, (unsigned char)*c < ' ' || *c == 0x7F ? " " : c, 1);
}

static void add_argument(text *page, const char *conversion, va_list *arguments)
{
    char kind = conversion[strlen(conversion) - 1];
    if (kind == 's') {
        int most = strchr(conversion, '*') ? va_arg(*arguments, int) : -1;
        const char *words = va_arg(*arguments, const char *);
        add_escaped(page, words, most < 0 ? strlen(words) : strnlen(words, (size_t)most));
    } else if (kind == 'd') {
        text_format(page, "%d", va_arg(*arguments, int));
    } else if (kind == 'u') {
        text_format(page, "%zu", va_arg(*arguments, size_t));
    } else if (kind == '%') {
        text_add(page, "%", 1);
    } else {
        assert(strchr("efg", kind));
        text_format(page, conversion, va_arg(*arguments, double));
    }
}

void html_add(text *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    while (*format) {
        size_t length = strcspn(format, "%");
        if (length > 0) {
            text_add(page, format, length);
        } else {
            char conversion[16];
            length = strcspn(format + 1, "sdu%efg") + 2;
            snprintf(conversion, sizeof conversion, "%.*s", (int)length, format);
            add_argument(page, conversion, &arguments);
        }
        format += length;
    }
    va_end(arguments);
}

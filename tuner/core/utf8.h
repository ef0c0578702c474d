/* The byte-order mark, with which Windows programs start a UTF-8 file. */
#ifndef CORE_UTF8_H
#define CORE_UTF8_H

#include <string.h>

#define UTF8_BOM "\xEF\xBB\xBF"

/* The length of the mark that the `length` bytes at `start` begin with, or 0 if there is none. */
static inline size_t utf8_bom_length(const char *start, size_t length)
{
    size_t mark = strlen(UTF8_BOM);
    return length >= mark && memcmp(start, UTF8_BOM, mark) == 0 ? mark : 0;
}

#endif

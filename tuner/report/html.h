/* Writes HTML. */
#ifndef REPORT_HTML_H
#define REPORT_HTML_H

#include "core/text.h"

/* Like `text_format`, but every string argument is escaped, for an element or a quoted attribute.
 * So markup comes from formats alone. It knows %s, %.*s, %d, %zu, %% and those of a double. */
void html_add(text *page, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif

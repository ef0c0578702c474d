/* Checks each setting by itself, since only the reader knows which of them a format takes. */
#include "api/vector_settings.h"

#include <stdlib.h>
#include <string.h>

#include "api/settings.h"
#include "core/error.h"

enum { MOST_DIMENSIONS = 1 << 20 };

static autotune_status read_layout(const autotune_setting *request, vector_options *options,
                                   autotune_error *error)
{
    static const char *const names[] = {"comma", "semicolon", "tab", "space", "bar", NULL};
    static const char *const answers[] = {"yes", "no", NULL};
    static const char marks[] = ",;\t |";
    const char *separator = settings_text(request, "separator");
    if (separator && strlen(separator) == 1 && strchr(marks, *separator))
        separator = names[strchr(marks, *separator) - marks];
    else
        TRY(settings_word(request, "separator", names, &separator, error));
    for (size_t i = 0; names[i]; i++)
        if (separator == names[i])
            options->separator = marks[i];

    const char *header = NULL;
    TRY(settings_word(request, "header", answers, &header, error));
    if (header)
        options->header = header == answers[0] ? HEADER_PRESENT : HEADER_ABSENT;

    const char *labels = settings_text(request, "label-column");
    if (labels && strcmp(labels, "none") == 0)
        options->label_column = NO_LABELS;
    else
        TRY(settings_size(request, "label-column", 1, INT32_MAX, &options->label_column, error));
    return AUTOTUNE_OK;
}

static autotune_status read_columns(const char *given, span *columns, autotune_error *error)
{
    if (!given)
        return AUTOTUNE_OK;
    char *end = NULL;
    long long first = strtoll(given, &end, 10), last = first;
    if (*end == '-')
        last = strtoll(end + 1, &end, 10);
    if (*end || first < 1 || last < first || last > INT32_MAX)
        return error_bad_input(
            error, "--columns takes a column or a run of them, as in 3-770, not '%s'", given);
    *columns = (span){first - 1, last - first + 1};
    return AUTOTUNE_OK;
}

autotune_status vector_settings_read(const autotune_setting *request, vector_options *options,
                                     autotune_error *error)
{
    options->tensor = settings_text(request, "tensor");
    options->decimal_comma = settings_flag(request, "decimal-comma");
    TRY(settings_size(request, "max-rows", 1, INT64_MAX, &options->max_rows, error));
    TRY(settings_size(request, "skip-lines", 0, INT64_MAX, &options->skip_lines, error));
    TRY(settings_size(request, "dimensions", 1, MOST_DIMENSIONS, &options->dimensions, error));
    TRY(read_columns(settings_text(request, "columns"), &options->columns, error));
    return read_layout(request, options, error);
}

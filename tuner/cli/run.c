/* autotune run: an op on the user's files. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "cli/console.h"
#include "cli/kmeans.h"
#include "cli/listing.h"
#include "cli/output.h"
#include "cli/support.h"

/* An operand may be FILE:NAME. */
static bool is_read_from(const char *written, const char *operand)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", operand ? operand : "");
    for (char *colon; access(path, F_OK) != 0 && (colon = strrchr(path, ':'));)
        *colon = '\0';
    return operand && (output_same(written, operand) || output_same(written, path));
}

static bool is_an_input(const invocation *call, const char *written)
{
    for (size_t i = 0; i < call->operand_count; i++)
        if (is_read_from(written, call->operands[i]))
            return true;
    for (const autotune_setting *given = call->given.items; given->name; given++) {
        const char *equals = same_text(given->name, "arg") ? strchr(given->value, '=') : NULL;
        if (equals && is_read_from(written, equals + 1))
            return true;
    }
    return is_read_from(written, settings_get(&call->given, "names")) ||
           is_read_from(written, settings_get(&call->given, "init")) ||
           is_read_from(written, settings_get(&call->given, "allow"));
}

static bool prints_results(const invocation *call)
{
    const char *output = settings_get(&call->given, "output");
    return !output || same_text(output, "-");
}

static autotune_status check_paths(const invocation *call, autotune_error *error)
{
    enum { WRITTEN = 4 };
    const char *paths[WRITTEN] = {
        settings_get(&call->given, "output"), settings_get(&call->given, "scores"),
        settings_get(&call->given, "centres"), settings_get(&call->given, "labels")};
    if (same_text(settings_get(&call->given, "labels"), "-") && prints_results(call))
        return refuse(error, "--labels - would mix the words into the results on standard output; "
                             "give --labels or -o a file");
    for (size_t i = 0; i < WRITTEN; i++) {
        if (same_text(paths[i], "-"))
            continue;
        for (size_t j = i + 1; j < WRITTEN; j++)
            if (output_same(paths[i], paths[j]))
                return refuse(error, "%s would be written twice; name another file", paths[i]);
        if (is_an_input(call, paths[i]))
            return refuse(error, "%s would be read and then overwritten; name another file",
                          paths[i]);
    }
    return AUTOTUNE_OK;
}

/* A word a line. */
static autotune_status write_labels(const autotune_table *labels, const char *path,
                                    autotune_error *error)
{
    const char *extension = strrchr(path, '.');
    bool csv = extension && strcasecmp(extension, ".csv") == 0;
    char *lines = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&lines, &length);
    for (size_t row = 0; stream && row < autotune_table_rows(labels); row++) {
        write_delimited_text(stream, csv, autotune_table_cell(labels, row, 0).text);
        fputc('\n', stream);
    }
    if (!stream || fclose(stream) != 0)
        return give_up(error, "out of host memory");
    autotune_status status = output_write(path, lines, error);
    free(lines);
    return status;
}

static autotune_status run(const invocation *call, autotune_error *error)
{
    const char *labels_path = settings_get(&call->given, "labels");
    autotune_table *labels = NULL;
    listing printed = {.format = call->format};
    autotune_receiver receiver = {listing_print, &printed};
    autotune_status status = check_paths(call, error);
    bool is_kmeans = false;
    if (status == AUTOTUNE_OK)
        status = kmeans_check(call, &is_kmeans, error);
    if (status == AUTOTUNE_OK && is_kmeans)
        status = autotune_kmeans_file(call->session, call->operands[0], call->given.items,
                                      &receiver, error);
    else if (status == AUTOTUNE_OK)
        status = autotune_run(call->session, call->operands, call->operand_count, call->given.items,
                              &receiver, labels_path ? &labels : NULL, error);
    console_clear();
    if (status == AUTOTUNE_OK && prints_results(call))
        listing_end(&printed);
    if (status == AUTOTUNE_OK && labels)
        status = write_labels(labels, labels_path, error);
    autotune_table_free(labels);
    return status;
}

static const flag own_flags[] = {
    {"output", "FILE", "where to write the results, or for an op that selects, the indices", 'o'},
    {"scores", "FILE", "where to write the scores, for an op that selects", 0},
    {"labels", "FILE", "where to write the words that the indices refer to", 0},
    {"names", "FILE", "words, one a line, for the rows of the last file, which has none", 0},
    {"query", "WORD", "only this word of A, or this row from 0; may be repeated", 0},
    {"radius", "R", "the worst score that a radius search finds", 0},
    {"allow", "FILE", "searches: only these rows of B, as a mask or a list", 0},
    {"arg", "NAME=NUMBER|FILE", "an argument of --epilogue; may be repeated", 0},
    {"tune", "TIME", "first tune on these vectors for so long, as in 30s", 0},
    {"exact", NULL, "fail unless this very problem has a winner on this device", 0},
    {"require-gpu", NULL, "fail where there is no GPU", 0},
    {0},
};

const command run_command = {
    .name = "run",
    .usage = "--op OP A [B] [-o FILE] [FLAGS]",
    .summary = "Apply an operation to files of vectors, with the best known kernel",
    .flags = {problem_flags, own_flags, kmeans_flags, vector_flags, device_flags, narrowing_flags,
              script_flags, database_flags, format_flags},
    .fewest_operands = 1,
    .most_operands = 2,
    .run = run,
};

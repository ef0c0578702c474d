/* autotune export: the best known kernel as a standalone .cu, and its header if asked. */
#include <stdlib.h>

#include "cli/command.h"
#include "cli/output.h"
#include "cli/support.h"

static autotune_status write_files(const autotune_table *files, const char *source_path,
                                   const char *header_path, autotune_error *error)
{
    if (output_same(source_path, header_path))
        return refuse(error,
                      "the source and the header would both go to %s; give --header "
                      "another file",
                      source_path);
    autotune_status status =
        output_write(source_path, autotune_table_field(files, 0, "source").text, error);
    if (status != AUTOTUNE_OK || !header_path)
        return status;
    return output_write(header_path, autotune_table_field(files, 0, "header").text, error);
}

static autotune_status run(const invocation *call, autotune_error *error)
{
    autotune_table *files = NULL;
    autotune_status status = autotune_export(call->session, call->given.items, &files, error);
    if (status != AUTOTUNE_OK)
        return status;
    char *by_name = formatted("%s.cu", autotune_table_field(files, 0, "name").text);
    const char *path = settings_get(&call->given, "output");
    status = write_files(files, path ? path : by_name, settings_get(&call->given, "header"), error);
    free(by_name);
    autotune_table_free(files);
    return status;
}

static const flag own_flags[] = {
    {"name", "NAME", "the function's name (by default OP_DTYPE)", 0},
    {"output", "FILE.cu", "where to write it (by default NAME.cu; - is standard output)", 'o'},
    {"header", "FILE.h", "also write its declarations", 0},
    {"exact", NULL, "fail unless this very problem has a winner on this device", 0},
    {0},
};

const command export_command = {
    .name = "export",
    .usage = "--op OP [FLAGS]",
    .summary = "Write the best known kernel as a standalone .cu file",
    .flags = {problem_flags, own_flags, device_flags, narrowing_flags, script_flags,
              database_flags},
    .run = run,
};

/* --help, from the same tables that the command line is read by. */
#include <stdio.h>

#include "cli/options.h"

enum { HELP_COLUMN = 28 };

static void print_group(const flag *group)
{
    for (const flag *known = group; known->name; known++) {
        int width = known->letter ? printf("  -%c, ", known->letter) : printf("  ");
        width += printf("--%s %s", known->name, known->value ? known->value : "");
        printf("%*s%s\n", HELP_COLUMN - width, "", known->help);
    }
}

static void print_flags(const command *topic)
{
    for (const flag *const *group = topic->flags; *group; group++)
        print_group(*group);
    print_group(general_flags);
}

void options_help(const command *topic)
{
    if (topic) {
        printf("Usage: autotune %s %s\n\n", topic->name, topic->usage);
        if (topic->summary)
            printf("%s.\n\n", topic->summary);
        print_flags(topic);
        return;
    }
    puts("autotune generates CUDA kernels, finds the fastest on your GPU, and exports it.\n\n"
         "Usage: autotune [COMMAND] [FLAGS]\n\n"
         "  autotune --op euclid --fp16\n"
         "  autotune export --op euclid --fp16\n\n"
         "Commands, each with a --help of its own:");
    for (const command *const *known = commands; *known; known++)
        if ((*known)->summary)
            printf("  %-12s%s\n", (*known)->name, (*known)->summary);
    printf("\nFlags of %s, the default command:\n", tune_command.name);
    print_flags(&tune_command);
}

/* Turns words into a command, settings and operands. getopt_long would accept abbreviations, which
 * break scripts when a flag is added. */
#include "cli/options.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "cli/support.h"

enum { MOST_CHOICES = 128, WORD_SIZE = 64 };

/* The first choice that `word` abbreviates, else the one spelt most like it. */
static const char *suggest(const char *word, const char *const *choices, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strlen(word) > 1 && strncmp(choices[i], word, strlen(word)) == 0)
            return choices[i];
    return autotune_nearest(word, choices, count);
}

/* Flags */

static bool is_flag(const char *word)
{
    return word[0] == '-' && word[1] != '\0';
}

/* "--out_dtype=fp32" gives "out-dtype". */
static void flag_name(const char *word, char name[WORD_SIZE])
{
    word += word[1] == '-' ? 2 : 1;
    snprintf(name, WORD_SIZE, "%.*s", (int)strcspn(word, "="), word);
    for (char *c = strchr(name, '_'); c; c = strchr(c, '_'))
        *c = '-';
}

static const flag *find_in_group(const flag *group, const char *word)
{
    char name[WORD_SIZE];
    flag_name(word, name);
    for (const flag *known = group; known->name; known++)
        if (word[1] == '-' ? same_text(name, known->name)
                           : name[0] && name[0] == known->letter && !name[1])
            return known;
    return NULL;
}

static const flag *find_flag(const command *owner, const char *word)
{
    const flag *found = find_in_group(general_flags, word);
    for (const flag *const *group = owner->flags; *group && !found; group++)
        found = find_in_group(*group, word);
    return found;
}

static const command *owner_of(const char *word)
{
    for (const command *const *owner = commands; *owner && is_flag(word); owner++)
        if (find_flag(*owner, word))
            return *owner;
    return NULL;
}

static size_t list_names(const flag *group, const char **names, size_t count)
{
    for (const flag *known = group; known->name && count < MOST_CHOICES; known++)
        names[count++] = known->name;
    return count;
}

static autotune_status refuse_flag(const command *self, const char *word, autotune_error *error)
{
    int length = (int)strcspn(word, "=");
    const command *owner = owner_of(word);
    if (owner)
        return refuse(error, "%s does not take %.*s (%s does); see 'autotune %s --help'",
                      self->name, length, word, owner->name, self->name);
    const char *names[MOST_CHOICES];
    size_t count = 0;
    for (const flag *const *group = self->flags; *group; group++)
        count = list_names(*group, names, count);
    count = list_names(general_flags, names, count);
    char name[WORD_SIZE];
    flag_name(word, name);
    return refuse(error, "unknown flag %.*s; did you mean --%s?", length, word,
                  suggest(name, names, count));
}

static const char *precision_named(const char *prefix, const char *rest)
{
    static const flag precisions[] = {PRECISION_ROWS(TABLE_ITEM)};
    for (const flag *known = precisions; known < precisions + PRECISION_COUNT; known++)
        if (strncmp(known->name, prefix, strlen(prefix)) == 0 &&
            same_text(known->name + strlen(prefix), rest))
            return known->name;
    return NULL;
}

static autotune_status add_precision(invocation *call, const char *dtype, autotune_error *error)
{
    for (size_t i = 0; i < call->precision_count; i++)
        if (call->precisions[i] == dtype)
            return AUTOTUNE_OK;
    if (call->precision_count > 0 && !call->command->several_precisions)
        return refuse(error, "%s takes one precision; give --%s or --%s", call->command->name,
                      call->precisions[0], dtype);
    call->precisions[call->precision_count++] = dtype;
    settings_add(&call->given, "dtype", dtype);
    return AUTOTUNE_OK;
}

static autotune_status set_format(invocation *call, const char *value, autotune_error *error)
{
    static const char *const names[] = {"table", "csv", "json"};
    for (table_format i = FORMAT_TABLE; i <= FORMAT_JSON; i++)
        if (same_text(value, names[i])) {
            call->format = i;
            return AUTOTUNE_OK;
        }
    return refuse(error, "--format is table, csv or json, not '%s'; did you mean %s?", value,
                  suggest(value, names, FORMAT_JSON + 1));
}

static autotune_status apply(invocation *call, const char *name, const char *value,
                             autotune_error *error)
{
    if (same_text(name, "format") && find_flag(call->command, "--format") == format_flags)
        return set_format(call, value, error);
    bool by_width = same_text(name, "fp");
    const char *dtype = by_width ? precision_named("fp", value) : precision_named("", name);
    if (dtype)
        return add_precision(call, dtype, error);
    if (by_width)
        return refuse(error, "--fp is 16, 32 or 64, not '%s'; for bfloat16 give --bf16", value);
    settings_add(&call->given, name, value);
    return AUTOTUNE_OK;
}

static bool continues_list(const flag *known, const char *word)
{
    return word && isdigit((unsigned char)*word) && strstr(known->value, FLAG_LIST);
}

/* Reads the flag at `words[*at]`, and leaves `*at` on the last word that it used. */
static autotune_status read_flag(invocation *call, char *const *words, size_t *at,
                                 autotune_error *error)
{
    const flag *known = find_flag(call->command, words[*at]);
    if (!known)
        return refuse_flag(call->command, words[*at], error);
    const char *value = strchr(words[*at], '=');
    if (!known->value && value)
        return refuse(error, "--%s takes no value; leave out '%s'", known->name, value);
    if (!known->value)
        return apply(call, known->name, "1", error);
    if (value)
        value++;
    else if (words[*at + 1] && !owner_of(words[*at + 1]))
        value = words[++*at];
    if (!value || !*value)
        return refuse(error, "--%s needs a value: --%s %s", known->name, known->name, known->value);
    autotune_status status = apply(call, known->name, value, error);
    while (status == AUTOTUNE_OK && continues_list(known, words[*at + 1]))
        status = apply(call, known->name, words[++*at], error);
    return status;
}

/* Commands */

/* Where the command's name would be, past any flags that come before it. */
static size_t skip_flags(char *const *words)
{
    size_t at = 0;
    while (words[at]) {
        const command *owner = owner_of(words[at]);
        const flag *known = owner ? find_flag(owner, words[at]) : NULL;
        if (!known)
            break;
        bool takes_next =
            known->value && !strchr(words[at], '=') && words[at + 1] && !owner_of(words[at + 1]);
        at += takes_next ? 2 : 1;
        while (known->value && words[at] && strspn(words[at], "0123456789") == strlen(words[at]))
            at++; /* the rest of a list, if some command's flag of that name takes one */
    }
    return at;
}

/* Finds the command that `words` begin with, and counts the words in its name. */
static autotune_status find_command(char *const *words, const command **found, size_t *used,
                                    autotune_error *error)
{
    char pair[2 * WORD_SIZE];
    snprintf(pair, sizeof pair, "%s %s", words[0], words[1] && !is_flag(words[1]) ? words[1] : "");
    const char *names[MOST_CHOICES];
    size_t count = 0;
    bool is_group = false;
    for (const command *const *known = commands; *known; known++) {
        const char *name = (*known)->name;
        if (same_text(name, words[0]) || same_text(name, pair)) {
            *found = *known;
            *used = strchr(name, ' ') ? 2 : 1;
            return AUTOTUNE_OK;
        }
        is_group |= strncmp(name, pair, strcspn(pair, " ") + 1) == 0;
        if ((*known)->summary)
            names[count++] = name;
    }
    if (is_group && pair[strlen(pair) - 1] == ' ')
        return refuse(error, "%s needs a second word, as in 'autotune %s'; see 'autotune --help'",
                      words[0], suggest(pair, names, count));
    const char *typed = is_group ? pair : words[0];
    return refuse(error, "unknown command '%s'; did you mean '%s'? 'autotune --help' lists them",
                  typed, suggest(typed, names, count));
}

static bool asks_for_help(char *const *words)
{
    for (; *words && !same_text(*words, "--"); words++)
        if (same_text(*words, "--help") || same_text(*words, "-h"))
            return true;
    return false;
}

static autotune_status add_operand(invocation *call, const char *word, autotune_error *error)
{
    if (call->operand_count == call->command->most_operands)
        return refuse(error, "unexpected argument '%s'; see 'autotune %s --help'", word,
                      call->command->name);
    call->operands[call->operand_count++] = word;
    return AUTOTUNE_OK;
}

autotune_status options_read(char *const *words, invocation *call, autotune_error *error)
{
    *call = (invocation){.given = settings_new()};
    size_t name_at = skip_flags(words);
    size_t name_words = 0;
    bool help_word = same_text(words[name_at], "help");
    name_at += help_word;
    autotune_status status = AUTOTUNE_OK;
    /* With no command, `autotune --op dot a.npy` tunes on a file. */
    bool is_file = name_at > 0 && words[name_at] && strpbrk(words[name_at], "./");
    if (words[name_at] && !is_flag(words[name_at]) && !is_file)
        status = find_command(words + name_at, &call->command, &name_words, error);
    if (help_word || asks_for_help(words) || !words[0]) {
        settings_add(&call->given, "help", "1");
        return AUTOTUNE_OK;
    }
    if (!call->command)
        call->command = &tune_command;

    bool flags_ended = false;
    for (size_t at = 0; status == AUTOTUNE_OK && words[at]; at++) {
        if (at >= name_at && at < name_at + name_words)
            continue;
        if (flags_ended || !is_flag(words[at]))
            status = add_operand(call, words[at], error);
        else if (same_text(words[at], "--"))
            flags_ended = true;
        else
            status = read_flag(call, words, &at, error);
    }
    if (status == AUTOTUNE_OK && call->operand_count < call->command->fewest_operands &&
        !settings_get(&call->given, "version"))
        return refuse(error, "too few arguments; give 'autotune %s %s'", call->command->name,
                      call->command->usage);
    return status;
}

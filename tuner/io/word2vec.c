/* word2vec's binary form: a line "ROWS COLUMNS", then for each row a word, a space, the values as
 * fp32 and, from some writers, a newline. */
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "core/error.h"
#include "io/decimal.h"
#include "io/literal.h"
#include "io/vector_format.h"

enum { LONGEST_WORD = 1 << 16, LONGEST_PHRASE = 256, VALUE_SIZE = 4, MOST_JUDGED = 1 << 14 };

/* Returns the length of the header, or 0 if there is none. */
static int64_t read_header(const source *in, vector_claim *claim)
{
    const char *start = source_here(in);
    literal header = {start, start + strcspn(start, "\n"), false};
    claim->rows = literal_count(&header);
    claim->columns = literal_count(&header);
    return literal_ended(&header) && *header.end == '\n' ? header.end + 1 - start : 0;
}

/* Whether a line ends in a number, and is long enough to spell `columns` of them. */
static bool is_text_row(const char *start, int64_t columns)
{
    const char *end = start + strcspn(start, "\n");
    while (end > start && strchr(" \t\r", end[-1]))
        end--;
    const char *last = end;
    while (last > start && !strchr(" \t", last[-1]))
        last--;
    double value;
    return (end - start) / 2 >= columns && decimal_read(last, '.', &value) == end;
}

/* Text has no control characters, and past its first word only a later word can be non-ASCII. */
bool word2vec_recognised(const source *in)
{
    vector_claim claim = {0};
    int64_t header = read_header(in, &claim);
    const char *row = source_here(in) + header;
    const char *end = source_here(in) + source_visible(in);
    const char *space = memchr(row, ' ', (size_t)(end - row));
    if (!header || !space)
        return false;
    if (memchr(row, '\0', (size_t)(end - row)))
        return true;
    if (is_text_row(row + strspn(row, "\r\n"), claim.columns))
        return false;
    for (int64_t i = 1; i < MIN(end - space, 1 + claim.columns * VALUE_SIZE); i++)
        if ((unsigned char)space[i] > '~' || (space[i] < ' ' && !strchr("\t\r\n", space[i])))
            return true;
    return false;
}

autotune_status word2vec_open(vectors *self, autotune_error *error)
{
    self->in.at.offset += read_header(&self->in, &self->claim);
    return packed_check_claim(self, 1, error);
}

/* Leaves in view a word and its values. */
static autotune_status skip_newlines(vectors *self, bool *found, autotune_error *error)
{
    source *in = &self->in;
    size_t values = (size_t)MIN(self->claim.columns, MOST_JUDGED) * VALUE_SIZE;
    TRY(source_peek(in, LONGEST_WORD + values, error));
    *found = *source_here(in) == '\n';
    in->at.offset += (int64_t)strspn(source_here(in), "\n");
    return AUTOTUNE_OK;
}

/* How unlike a row of values the bytes after `space` are. */
static int64_t oddities(const vectors *self, const char *space, bool ends_in_newline)
{
    const char *values = space + 1, *end = source_here(&self->in) + source_visible(&self->in);
    int64_t columns = MIN(self->claim.columns, MOST_JUDGED), count = 0;
    if (end - values < columns * VALUE_SIZE)
        return INT64_MAX;
    for (int64_t i = 0; i < columns; i++) {
        float value;
        memcpy(&value, values + i * VALUE_SIZE, sizeof value);
        count += value != 0 && !(fabsf(value) > 1e-12F && fabsf(value) < 1e9F);
    }
    const char *after = values + columns * VALUE_SIZE;
    return count + (ends_in_newline && columns < MOST_JUDGED && after < end && *after != '\n');
}

/* The format ends a word at its first space, but some writers leave spaces in words. A later one is
 * taken if there is only text up to it, and what follows it is more like a row. */
static const char *find_word_end(const vectors *self, const char *first, bool ends_in_newline)
{
    const char *best = first;
    for (const char *at = first + 1; (unsigned char)*at >= ' ' && at - first < LONGEST_PHRASE; at++)
        if (*at == ' ' &&
            oddities(self, at, ends_in_newline) < oddities(self, best, ends_in_newline))
            best = at;
    return best;
}

static autotune_status read_word(vectors *self, int64_t row, bool *warned, autotune_error *error)
{
    source *in = &self->in;
    bool after_newline = false;
    TRY(skip_newlines(self, &after_newline, error));
    const char *word = source_here(in);
    const char *space = memchr(word, ' ', source_visible(in));
    if (!space && in->ended)
        return packed_cut_short(self, error);
    if (!space || memchr(word, '\0', (size_t)(space - word)))
        return error_bad_input(error, "%s has no word at byte %lld; copy or save the file again",
                               in->path, (long long)in->at.offset);
    const char *end = find_word_end(self, space, after_newline);
    bool is_text = true;
    for (const char *at = word; at < end; at++)
        is_text &= (unsigned char)*at >= '\t';
    if (!*warned && (end > space || !is_text))
        vectors_warn(self,
                     "the word of vector %lld %s; word2vec's binary form cannot be sure of "
                     "words with spaces, so check it with --labels, or save it as text",
                     (long long)row + 1,
                     is_text ? "is taken to have a space in it" : "is not text");
    *warned |= end > space || !is_text;
    in->at.offset += end + 1 - word;
    return vectors_add_word(self, word, end, error);
}

autotune_status word2vec_load(vectors *self, autotune_error *error)
{
    bool warned = false, unused = false;
    for (int64_t row = 0; row < self->claim.rows; row++) {
        if (vectors_enough(self, row))
            return AUTOTUNE_OK;
        TRY(read_word(self, row, &warned, error));
        TRY(packed_read(self, self->claim.columns, error));
    }
    TRY(skip_newlines(self, &unused, error));
    return packed_expect_end(self, error);
}

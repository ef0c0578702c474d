/* Encodings and line endings. */
#include "io/text_file.h"

#include <iconv.h>
#include <string.h>

#include "core/error.h"
#include "core/files.h"
#include "core/utf8.h"

static const struct {
    const char *from;
    const char *to; /* never longer, so that the text can be tidied in place */
} replacements[] = {
    {"\r\r\n", "\n"},      /* CRLF that was written in text mode on Windows */
    {"\r\n", "\n"},        /* Windows */
    {"\r", "\n"},          /* Excel on a Mac */
    {UTF8_BOM, ""},        /* also where files were joined */
    {"\xC2\xA0", " "},     /* no-break space */
    {"\xE2\x80\xAF", " "}, /* narrow no-break space */
};

static bool starts_with(const char *bytes, const char *prefix)
{
    return *bytes == *prefix && strncmp(bytes, prefix, strlen(prefix)) == 0;
}

bool text_file_is_utf16(const char *start)
{
    return starts_with(start, "\xFF\xFE") || starts_with(start, "\xFE\xFF");
}

autotune_status text_file_from_utf16(const char *path, text *content, autotune_error *error)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return error_bad_input(error,
                               "%s is UTF-16, which this system cannot convert; save it as "
                               "UTF-8",
                               path);
    text converted = {0};
    char *in = content->bytes;
    size_t left = content->length;
    for (size_t before = 0; left > 0 && left != before;) {
        char block[4096];
        char *out = block;
        size_t room = sizeof block;
        before = left;
        iconv(converter, &in, &left, &out, &room);
        text_add(&converted, block, sizeof block - room);
    }
    iconv_close(converter);
    text_free(content);
    *content = converted;
    if (left > 0)
        return error_bad_input(error, "%s is damaged UTF-16; save it again as UTF-8", path);
    return content->failed ? error_no_memory(error) : AUTOTUNE_OK;
}

void text_file_tidy(text *content)
{
    if (content->length == 0)
        return;
    char *out = content->bytes;
    for (const char *in = content->bytes; *in;) {
        size_t plain = strcspn(in, "\r\xEF\xC2\xE2"); /* with which the replacements start */
        out = (char *)memmove(out, in, plain) + plain;
        in += plain;
        if (!*in)
            break;
        size_t i = 0;
        while (i < COUNT_OF(replacements) && !starts_with(in, replacements[i].from))
            i++;
        if (i == COUNT_OF(replacements)) {
            *out++ = *in++;
            continue;
        }
        in += strlen(replacements[i].from);
        out = mempcpy(out, replacements[i].to, strlen(replacements[i].to));
    }
    *out = '\0';
    content->length = (size_t)(out - content->bytes);
}

autotune_status text_file_read(const char *path, text *content, autotune_error *error)
{
    TRY(files_read(path, content, error));
    if (text_file_is_utf16(text_string(content)))
        TRY(text_file_from_utf16(path, content, error));
    if (strlen(text_string(content)) != content->length)
        return error_bad_input(error, "%s is not a text file; save it as CSV in UTF-8", path);
    text_file_tidy(content);
    return AUTOTUNE_OK;
}

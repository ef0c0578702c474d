/* Reads and writes whole files. A file is written under a temporary name and then renamed, so a
 * failed write leaves the old one as it was. */
#include "core/files.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/error.h"

autotune_status files_read(const char *path, text *content, autotune_error *error)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return error_bad_input(error, "cannot read %s: %s", path, strerror(errno));
    char block[1 << 14];
    while (!feof(file) && !ferror(file) && !content->failed)
        text_add(content, block, fread(block, 1, sizeof block, file));
    int cause = ferror(file) ? errno : 0;
    fclose(file);
    if (cause)
        return error_bad_input(error, "cannot read %s: %s", path, strerror(cause));
    return content->failed ? error_no_memory(error) : AUTOTUNE_OK;
}

FILE *files_open_draft(const char *path, char draft[DRAFT_PATH_SIZE])
{
    snprintf(draft, DRAFT_PATH_SIZE, "%s.%d.part", path, (int)gettid());
    unlink(draft); /* a killed process of the same number may have left one */
    FILE *file = fopen(draft, "wbxe");
    struct stat old;
    if (file && stat(path, &old) == 0)
        fchmod(fileno(file), old.st_mode & ACCESSPERMS);
    return file;
}

static bool write_and_close(FILE *file, const void *bytes, size_t length)
{
    bool written = fwrite(bytes, 1, length, file) == length;
    return fclose(file) == 0 && written;
}

autotune_status files_write(const char *path, const void *bytes, size_t length,
                            autotune_error *error)
{
    char draft[DRAFT_PATH_SIZE];
    FILE *file = files_open_draft(path, draft);
    if (file && write_and_close(file, bytes, length) && rename(draft, path) == 0)
        return AUTOTUNE_OK;
    int cause = errno;
    unlink(draft);
    return error_failed(error, "cannot write %s: %s", path, strerror(cause));
}

static bool make_one_folder(const char *path)
{
    struct stat found;
    return (stat(path, &found) == 0 && S_ISDIR(found.st_mode)) || mkdir(path, 0777) == 0 ||
           (errno == EEXIST && stat(path, &found) == 0 && S_ISDIR(found.st_mode));
}

autotune_status files_make_folder(const char *path, autotune_error *error)
{
    char part[PATH_MAX];
    size_t length = strlen(path);
    if (length >= sizeof part)
        return error_failed(error, "cannot make the folder %s: %s", path, strerror(ENAMETOOLONG));
    for (size_t end = 1; end <= length; end++) {
        if (path[end] != '/' && path[end] != '\0')
            continue;
        text_copy(part, end + 1, path);
        if (!make_one_folder(part))
            return error_failed(error, "cannot make the folder %s: %s", part, strerror(errno));
    }
    return AUTOTUNE_OK;
}

autotune_status files_user_folder(user_folder which, text *path, autotune_error *error)
{
    const char *variable = which == FOLDER_DATA ? "XDG_DATA_HOME" : "XDG_CACHE_HOME";
    const char *base = getenv(variable);
    const char *home = getenv("HOME");
    if (base && base[0] == '/') /* the XDG rules ignore a relative path */
        text_format(path, "%s/autotune", base);
    else if (home && home[0])
        text_format(path, "%s/%s/autotune", home, which == FOLDER_DATA ? ".local/share" : ".cache");
    else
        return error_failed(error, "there is no home folder; set HOME or %s", variable);
    return path->failed ? error_no_memory(error) : AUTOTUNE_OK;
}

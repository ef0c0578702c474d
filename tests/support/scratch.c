/* The scratch folder of the test that is running. */
#include "support/testing.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { OPEN_FOLDERS_MAX = 16 };

typedef struct lent_path {
    struct lent_path *next;
    char path[PATH_MAX];
} lent_path;

static char folder[PATH_MAX];
static lent_path *lent_paths;

int scratch_create(void **state)
{
    (void)state;
    const char *parent = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/autotune-test-XXXXXX", parent ? parent : "/tmp");
    return mkdtemp(folder) ? 0 : -1;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

int scratch_remove(void **state)
{
    (void)state;
    while (lent_paths) {
        lent_path *next = lent_paths->next;
        free(lent_paths);
        lent_paths = next;
    }
    int result = nftw(folder, remove_entry, OPEN_FOLDERS_MAX, FTW_DEPTH | FTW_PHYS);
    folder[0] = '\0';
    return result;
}

const char *scratch_path(const char *name)
{
    if (!folder[0])
        fail_msg("this test has no scratch folder: list it with scratch_test()");
    lent_path *lent = malloc(sizeof *lent);
    assert_non_null(lent);
    lent->next = lent_paths;
    lent_paths = lent;
    int length = snprintf(lent->path, sizeof lent->path, "%s/%s", folder, name);
    assert_in_range(length, 0, sizeof lent->path - 1);
    return lent->path;
}

const char *scratch_write(const char *name, const void *bytes, size_t length)
{
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, length, file), length);
    assert_int_equal(fclose(file), 0);
    return path;
}

/* The files built into the program are those in the tree. */
#include "core/embedded.h"
#include "support/testing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void each_file_matches_the_tree(void **state)
{
    (void)state;
    if (!embedded_files[0].path)
        skip();
    for (const embedded_file *file = embedded_files; file->path; file++) {
        FILE *original = fopen(file->path, "rb");
        assert_non_null(original);
        char *bytes = calloc(file->length + 1, 1);
        assert_int_equal(fread(bytes, 1, file->length + 1, original), file->length);
        assert_memory_equal(bytes, file->bytes, file->length + 1);
        free(bytes);
        fclose(original);
        assert_true(!file[1].path || strcmp(file->path, file[1].path) < 0);
    }
}

static void the_fingerprint_is_sixteen_hex_digits(void **state)
{
    (void)state;
    assert_int_equal(strspn(embedded_fingerprint, "0123456789abcdef"), 16);
    assert_int_equal(strlen(embedded_fingerprint), 16);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_file_matches_the_tree),
        cmocka_unit_test(the_fingerprint_is_sixteen_hex_digits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

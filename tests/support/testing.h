/* What every C test includes: cmocka, and a scratch folder that is removed after the test. */
#ifndef SUPPORT_TESTING_H
#define SUPPORT_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* Lists a test that has an empty folder of its own, which the functions below work in. */
#define scratch_test(test) cmocka_unit_test_setup_teardown(test, scratch_create, scratch_remove)

int scratch_create(void **state);
int scratch_remove(void **state);

/* The path of `name` in the scratch folder. It stays valid until the test ends. */
const char *scratch_path(const char *name);

/* Writes a file in the scratch folder, and returns its path. */
const char *scratch_write(const char *name, const void *bytes, size_t length);

#endif

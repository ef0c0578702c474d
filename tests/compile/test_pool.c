/* The pool, with the real NVRTC, and the cache and log reader behind it. */
#include "support/testing.h"

#include <errno.h>
#include <glob.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "compile/cache.h"
#include "compile/log.h"
#include "compile/pool.h"
#include "core/child.h"
#include "core/files.h"
#include "support/serving.h"

static const char kernel[] = "extern \"C\" __global__ void flip(float *x) {\n"
                             "  __shared__ float s[256]; s[threadIdx.x] = x[threadIdx.x];\n"
                             "  __syncthreads(); x[threadIdx.x] = s[255 - threadIdx.x]; }";
static autotune_error error;

static compile_pool *open_pool(size_t size)
{
    setenv("XDG_CACHE_HOME", scratch_path("cache"), 1);
    compile_pool *pool = NULL;
    assert_int_equal(pool_open(size, &pool, &error), AUTOTUNE_OK);
    return pool;
}

/* Without its cubin. */
static compilation compile(compile_pool *pool, const char *source, int capability)
{
    compilation result;
    if (pool_compile(pool, source, capability, &result, &error) != AUTOTUNE_OK)
        fail_msg("%s", error.message);
    if (result.ok)
        assert_memory_equal(result.cubin.bytes, "\177ELF", 4);
    text_free(&result.cubin);
    return result;
}

static void the_report_is_read_and_cached(void **state)
{
    (void)state;
    compile_pool *pool = open_pool(1);
    for (int again = 0; again < 2; again++) {
        compilation result = compile(pool, kernel, 90);
        assert_true(result.ok);
        assert_int_equal(result.cached, again);
        assert_in_range(result.registers, 4, 32);
        assert_int_equal(result.kernels[0].shared_bytes, 1024);
    }
    assert_false(compile(pool, kernel, 80).cached);
    pool_close(pool);
}

static void an_error_is_one_line_that_names_the_template(void **state)
{
    (void)state;
    compile_pool *pool = open_pool(1);
    compilation result = compile(pool, "#line 7 \"tile.cuh\"\nint f() { return nonesuch; }", 90);
    assert_false(result.ok);
    assert_non_null(strstr(result.detail, "tile.cuh(7): error"));
    assert_null(strchr(result.detail, '\n'));
    result = compile(pool, "__global__ void k() { asm volatile(\"nonesuch;\"); }", 90);
    assert_false(result.ok);
    assert_non_null(strstr(result.detail, "nonesuch"));
    pool_close(pool);
}

static void an_ignored_setmaxnreg_is_a_finding(void **state)
{
    (void)state;
    compile_pool *pool = open_pool(1);
    compilation result = compile(
        pool, "__global__ void k() { asm volatile(\"setmaxnreg.inc.sync.aligned.u32 232;\"); }",
        90);
    assert_true(result.ok);
    assert_string_equal(result.detail, "ptxas ignored setmaxnreg");
    pool_close(pool);
}

static void the_greediest_kernel_counts(void **state)
{
    (void)state;
    char log[] = "ptxas info    : (C7510) Potential Performance Loss: wgmma.mma_async "
                 "instructions are serialized due to a function call\n"
                 "ptxas         .     96 bytes stack frame, 88 bytes spill stores, 92 bytes spill\n"
                 "ptxas info    : Used 168 registers, used 2 barriers\n"
                 "ptxas info    : Compiling entry function 'small' for 'sm_90a'\n"
                 "ptxas info    : Used 30 registers, used 1 barriers, 512 bytes smem\n";
    compilation result = {.ok = true};
    log_read(log, &result);
    assert_int_equal(result.registers, 168);
    assert_string_equal(result.kernels[0].name, "small");
    assert_int_equal(result.kernels[0].shared_bytes, 512);
    assert_int_equal(result.spill_bytes, 88);
    assert_string_equal(result.detail, "ptxas serialised wgmma");
}

static void a_damaged_or_unwritable_cache_is_a_miss(void **state)
{
    (void)state;
    compile_pool *pool = open_pool(1);
    compile(pool, kernel, 90);
    glob_t found;
    assert_int_equal(glob(scratch_path("cache/autotune/*"), 0, NULL, &found), 0);
    text bytes = {0};
    assert_int_equal(files_read(found.gl_pathv[0], &bytes, &error), AUTOTUNE_OK);
    bytes.bytes[bytes.length / 2] ^= 1;
    for (size_t cut = 0; cut < bytes.length; cut += bytes.length / 2 + 1) {
        files_write(found.gl_pathv[0], bytes.bytes, bytes.length - cut, &error);
        compilation result = compile(pool, kernel, 90);
        assert_true(result.ok && !result.cached);
    }
    text_free(&bytes);
    globfree(&found);
    pool_close(pool);

    pool = open_pool(1);
    setenv("XDG_CACHE_HOME", scratch_write("not-a-folder", "", 0), 1);
    assert_true(compile(pool, kernel, 90).ok);
    pool_close(pool);
}

static bool is_cached(uint64_t key)
{
    compilation result = {0};
    bool found = cache_find(key, &result);
    compilation_free(&result);
    usleep(20000); /* file times are coarse */
    return found;
}

static void trimming_keeps_what_was_used_last(void **state)
{
    (void)state;
    setenv("XDG_CACHE_HOME", scratch_path("cache"), 1);
    static char bytes[10000];
    for (uint64_t key = 1; key <= 3; key++) {
        cache_keep(key,
                   &(compilation){.ok = true, .cubin = {.bytes = bytes, .length = sizeof bytes}});
        assert_true(is_cached(key));
    }
    assert_true(is_cached(1));
    const char *foreign = scratch_write("cache/autotune/notes", bytes, sizeof bytes);
    cache_trim(25000);
    assert_true(is_cached(1) && !is_cached(2) && is_cached(3));
    assert_int_equal(access(foreign, F_OK), 0);
}

static pid_t only_child(void)
{
    text path = {0};
    text children = {0};
    text_format(&path, "/proc/self/task/%d/children", (int)getpid());
    files_read(path.bytes, &children, &error);
    pid_t pid = (pid_t)strtol(text_string(&children), NULL, 10);
    text_free(&path);
    text_free(&children);
    return pid;
}

static void a_killed_compiler_is_a_result(void **state)
{
    (void)state;
    compile_pool *pool = open_pool(1);
    char version[NAME_SIZE];
    assert_int_equal(pool_version(pool, version, &error), AUTOTUNE_OK);
    assert_in_range(strtol(version, NULL, 10), 12, 13);
    pid_t pid = only_child();
    if (pid <= 0) { /* this kernel does not list children */
        pool_close(pool);
        skip();
    }
    kill(pid, SIGSTOP);
    assert_int_equal(pool_submit(pool, kernel, 90, pool, &error), AUTOTUNE_OK);
    assert_int_equal(pool_idle(pool), 0);
    kill(pid, SIGKILL);

    struct pollfd entry;
    assert_int_equal(poll(&entry, pool_watch(pool, &entry), 5000), 1);
    bool done = false;
    void *tag = NULL;
    compilation result;
    assert_int_equal(pool_collect(pool, &done, &result, &tag, &error), AUTOTUNE_OK);
    assert_true(done && tag == pool && !result.ok);
    assert_string_equal(result.detail, "the compiler crashed (Killed)");
    assert_true(compile(pool, kernel, 90).ok);
    pool_close(pool);
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
}

static void do_nothing(int signal_number)
{
    (void)signal_number;
}

static void the_host_programs_own_signals_do_not_end_a_wait(void **state)
{
    (void)state;
    compile_pool *pool = open_pool(1);
    signal(SIGALRM, do_nothing);
    ualarm(1000, 1000);
    compilation result = {0};
    autotune_status status = pool_compile(pool, kernel, 90, &result, &error);
    ualarm(0, 0);
    assert_true(status == AUTOTUNE_OK && result.ok);
    compilation_free(&result);
    pool_close(pool);
}

static void a_missing_worker_is_an_error(void **state)
{
    (void)state;
    compile_pool *pool = open_pool(1);
    const char *programs[] = {scratch_path("absent"), "true"};
    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        setenv("AUTOTUNE_WORKER", programs[i], 1);
        assert_int_equal(pool_submit(pool, kernel, 90, NULL, &error), AUTOTUNE_FAILED);
        assert_non_null(strstr(error.message, "AUTOTUNE_WORKER"));
    }
    setenv("AUTOTUNE_WORKER", program_invocation_name, 1);
    pool_close(pool);
}

static void a_stuck_child_ends_with_its_tuner(void **state)
{
    (void)state;
    child stuck;
    assert_int_equal(child_start("stuck", &stuck, &error), AUTOTUNE_OK);
    assert_int_equal(getpgid(stuck.pid), stuck.pid);
    close(stuck.socket); /* as the tuner's death would */
    int status = -1;
    assert_int_equal(waitpid(stuck.pid, &status, 0), stuck.pid);
    assert_int_equal(status, 0);
}

int main(int argc, char **argv)
{
    int socket = 0;
    if (argc == 3 && strcmp(argv[2], "stuck") == 0) {
        child_attach(&socket, &error);
        sleep(10);
        return 1;
    }
    serve_if_asked(argc, argv);
    const struct CMUnitTest tests[] = {
        scratch_test(the_host_programs_own_signals_do_not_end_a_wait),
        scratch_test(the_report_is_read_and_cached),
        scratch_test(an_error_is_one_line_that_names_the_template),
        scratch_test(an_ignored_setmaxnreg_is_a_finding),
        cmocka_unit_test(the_greediest_kernel_counts),
        scratch_test(a_damaged_or_unwritable_cache_is_a_miss),
        scratch_test(trimming_keeps_what_was_used_last),
        scratch_test(a_killed_compiler_is_a_result),
        scratch_test(a_missing_worker_is_an_error),
        cmocka_unit_test(a_stuck_child_ends_with_its_tuner)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

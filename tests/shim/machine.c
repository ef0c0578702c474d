/* Runs a grid: blocks one after another, and a block's threads as fibers.
 *
 * A thread runs until it waits or exits. The next is drawn at random from those that are ready, so
 * that code which lacks a barrier goes wrong. AUTOTUNE_SHIM_SEED picks another order.
 */
#include "machine.h"

#include "fiber.h"

#include <sanitizer/asan_interface.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#pragma weak __asan_poison_memory_region
#pragma weak __asan_unpoison_memory_region

enum { SHARED_MARGIN = 1024, MAX_STATIC_VARIABLES = 256 };

typedef struct thread {
    fiber context;
    shim_index index;
    unsigned mask;                /* the lanes it waits for; once released, those that came */
    unsigned long long *gathered; /* where it wants their values */
} thread;

typedef struct warp {
    unsigned live, waiting; /* a bit a lane */
    unsigned long long values[SHIM_WARP];
} warp;

shim_kernel *shim_kernels;
const char *shim_fault_reason;
shim_index threadIdx, blockIdx, blockDim, gridDim;

static const shim_kernel *running_kernel;
static void **running_parameters;
static uint64_t random_state;

static fiber host;
static thread threads[SHIM_MAX_THREADS];
static unsigned current; /* the running thread's number */
static _Alignas(1024) char shared[SHARED_MARGIN + SHIM_AMPERE_SHARED + SHARED_MARGIN];

static struct {
    unsigned live;
    unsigned ready_count, ready[SHIM_MAX_THREADS];
    unsigned arrived_count, arrived[SHIM_MAX_THREADS]; /* at the block's barrier */
    int votes, last_votes;
    warp warps[SHIM_MAX_THREADS / SHIM_WARP];
    size_t shared_bytes, variable_count;
    const volatile void *variables[MAX_STATIC_VARIABLES];
} block;

static unsigned random_below(unsigned limit)
{
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)((random_state >> 32) * limit >> 32);
}

/* Suspends `from` in favour of a ready thread, or of the host if there is none. */
static void run_another(fiber *from)
{
    if (block.ready_count == 0) {
        fiber_switch(from, &host);
        return;
    }
    unsigned *drawn = &block.ready[random_below(block.ready_count)];
    current = *drawn;
    *drawn = block.ready[--block.ready_count];
    threadIdx = threads[current].index;
    fiber_switch(from, &threads[current].context);
}

void shim_yield(void)
{
    block.ready[block.ready_count++] = current;
    run_another(&threads[current].context);
}

void shim_fault(const char *reason)
{
    shim_fault_reason = reason;
    fiber_switch(&threads[current].context, &host);
    abort();
}

static void release_block_if_complete(void)
{
    if (block.arrived_count < block.live)
        return;
    while (block.arrived_count > 0)
        block.ready[block.ready_count++] = block.arrived[--block.arrived_count];
    block.last_votes = block.votes;
    block.votes = 0;
}

int shim_block_barrier(int vote)
{
    block.votes += vote != 0;
    block.arrived[block.arrived_count++] = current;
    release_block_if_complete();
    run_another(&threads[current].context);
    return block.last_votes;
}

static void release_lanes_if_complete(unsigned warp_number, unsigned mask)
{
    warp *group = &block.warps[warp_number];
    thread *lanes = &threads[(size_t)warp_number * SHIM_WARP];
    unsigned members = mask & group->live;
    if (members & ~group->waiting)
        return;
    for (unsigned rest = members; rest; rest &= rest - 1)
        if (lanes[__builtin_ctz(rest)].mask != mask)
            return;
    group->waiting &= ~members;
    for (unsigned rest = members; rest; rest &= rest - 1) {
        unsigned lane = (unsigned)__builtin_ctz(rest);
        memcpy(lanes[lane].gathered, group->values, sizeof group->values);
        lanes[lane].mask = members;
        block.ready[block.ready_count++] = warp_number * SHIM_WARP + lane;
    }
}

unsigned shim_warp_gather(unsigned mask, unsigned long long value,
                          unsigned long long values[SHIM_WARP])
{
    thread *self = &threads[current];
    warp *group = &block.warps[current / SHIM_WARP];
    unsigned lane = current % SHIM_WARP;
    if (!(mask >> lane & 1))
        shim_fault("a lane is missing from its own mask");
    self->mask = mask;
    self->gathered = values;
    group->values[lane] = value;
    group->waiting |= 1U << lane;
    release_lanes_if_complete(current / SHIM_WARP, mask);
    run_another(&self->context);
    return self->mask;
}

/* A thread that exits counts as having arrived wherever the others wait. */
static void exit_thread(void)
{
    unsigned warp_number = current / SHIM_WARP;
    warp *group = &block.warps[warp_number];
    group->live &= ~(1U << current % SHIM_WARP);
    for (unsigned lane = 0; group->waiting && lane < SHIM_WARP; lane++)
        if (group->waiting >> lane & 1)
            release_lanes_if_complete(warp_number, threads[warp_number * SHIM_WARP + lane].mask);
    block.live--;
    release_block_if_complete();
    run_another(&threads[current].context);
}

/* A fiber plays the thread of its number in every block of every launch. */
static void thread_body(void)
{
    for (;;) {
        running_kernel->call(running_parameters);
        exit_thread();
    }
}

void *shim_dynamic_shared(void)
{
    return shared + SHARED_MARGIN;
}

int shim_static_shared(const volatile void *variable, unsigned long bytes)
{
    for (size_t i = 0; i < block.variable_count; i++)
        if (block.variables[i] == variable)
            return 0;
    if (block.live == 0)
        return 0; /* declared outside any function, and so met as its module loads */
    block.shared_bytes += bytes;
    if (block.shared_bytes > (size_t)shim_shared_limit() ||
        block.variable_count == MAX_STATIC_VARIABLES)
        shim_fault("too much shared memory");
    block.variables[block.variable_count++] = variable;
    memset((void *)variable, SHIM_POISON, bytes);
    return 0;
}

static void run_block(unsigned thread_count, unsigned dynamic_shared)
{
    memset(shim_dynamic_shared(), SHIM_POISON, dynamic_shared);
    block.shared_bytes = dynamic_shared;
    block.variable_count = 0;
    block.live = block.ready_count = thread_count;
    for (unsigned i = 0; i < thread_count; i++) {
        block.ready[i] = i;
        block.warps[i / SHIM_WARP].live |= 1U << i % SHIM_WARP;
    }
    run_another(&host);
    if (!shim_fault_reason && block.live > 0)
        shim_fault_reason = "deadlock: threads wait at different barriers";
}

static void prepare_threads(unsigned count, shim_index size)
{
    if (!threads[0].context.stack) {
        const char *seed = getenv("AUTOTUNE_SHIM_SEED");
        random_state = seed ? strtoull(seed, NULL, 10) : 0;
    }
    for (unsigned i = 0; i < count; i++) {
        if (!threads[i].context.stack)
            fiber_create(&threads[i].context, thread_body);
        threads[i].index = (shim_index){i % size.x, i / size.x % size.y, i / size.x / size.y};
    }
}

void shim_run(const shim_kernel *kernel, shim_index grid, shim_index block_size,
              unsigned dynamic_shared, void **parameters)
{
    unsigned thread_count = block_size.x * block_size.y * block_size.z;
    prepare_threads(thread_count, block_size);
    if (__asan_poison_memory_region) {
        __asan_poison_memory_region(shared, sizeof shared);
        __asan_unpoison_memory_region(shim_dynamic_shared(), dynamic_shared);
    }
    running_kernel = kernel;
    running_parameters = parameters;
    gridDim = grid;
    blockDim = block_size;
    for (blockIdx.z = 0; blockIdx.z < grid.z; blockIdx.z++)
        for (blockIdx.y = 0; blockIdx.y < grid.y; blockIdx.y++)
            for (blockIdx.x = 0; blockIdx.x < grid.x && !shim_fault_reason; blockIdx.x++)
                run_block(thread_count, dynamic_shared);
}

long long shim_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

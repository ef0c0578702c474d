/* Opens the searches as any caller of the library would, so they are the tuned ones, and compiles
 * k-means's own kernels beside them. */
#include "kmeans/kernels.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "api/settings.h"
#include "kmeans/lloyd.h"
#include "kmeans/start.h"

search_call kernels_search_call(kmeans_search asked, int64_t d)
{
    return (search_call){{AUTOTUNE_BUFFER("a", asked.a), AUTOTUNE_BUFFER("b", asked.b),
                          AUTOTUNE_BUFFER("scores", asked.distances),
                          AUTOTUNE_BUFFER("indices", asked.indices), AUTOTUNE_SIZE("m", asked.m),
                          AUTOTUNE_SIZE("n", asked.n), AUTOTUNE_SIZE("d", d),
                          AUTOTUNE_SIZE("k", asked.k)}};
}

plan_call kernels_move_call(const autotune_kmeans_call *call)
{
    return (plan_call){.arguments = {kernels_address(call->x),
                                     kernels_address(call->labels),
                                     kernels_address(call->centres),
                                     {call->m},
                                     {call->k},
                                     {MEANS_CHUNK_ROWS}}};
}

static autotune_status make_room(autotune_kmeans *self, const autotune_kernel *search,
                                 kmeans_search largest, autotune_error *error)
{
    size_t bytes = 0;
    search_call call = kernels_search_call(largest, self->sizes.d);
    TRY(autotune_workspace_by_name(search, call.arguments, &bytes, error));
    self->scratch_bytes = MAX(self->scratch_bytes, (int64_t)bytes);
    return AUTOTUNE_OK;
}

/* `narrowed` is the request whose math, family, config and exact apply, or NULL. */
static autotune_status open_search(autotune_kmeans *self, autotune_session *session,
                                   const char *device_name, const autotune_setting *narrowed,
                                   kmeans_search largest, autotune_kernel **search,
                                   autotune_error *error)
{
    char shape[LINE_SIZE], k[NAME_SIZE];
    snprintf(shape, sizeof shape, "%lldx%lldx%lld", (long long)largest.m, (long long)largest.n,
             (long long)self->sizes.d);
    snprintf(k, sizeof k, "%lld", (long long)largest.k);
    const autotune_setting request[] = {{"op", MEANS_SEARCH},
                                        {"dtype", dtype_name(dtype_accumulator(self->input))},
                                        {"shape", shape},
                                        {"k", k},
                                        {"device", device_name},
                                        {"math", settings_text(narrowed, "math")},
                                        {"family", settings_text(narrowed, "family")},
                                        {"config", settings_text(narrowed, "config")},
                                        {"exact", settings_text(narrowed, "exact")},
                                        {0}};
    TRY(autotune_kernel_open(session, request, search, error));
    return make_room(self, *search, largest, error);
}

static autotune_status open_own(autotune_kmeans *self, generator *scripts, autotune_error *error)
{
    char shape[LINE_SIZE];
    snprintf(shape, sizeof shape, "1x1x%lld", (long long)self->sizes.d);
    const autotune_setting request[] = {
        {"op", MEANS_SEARCH}, {"dtype", dtype_name(self->input)}, {"shape", shape}, {0}};
    problem rows;
    program code;
    TRY(generate_problem(scripts, request, &rows, error));
    TRY(generate_kmeans(scripts, &rows, self->nearest->on.capability, &code, error));
    CUcontext before = driver_context();
    driver.context_set(self->nearest->context);
    autotune_status status = kernel_load_module(&code, &self->nearest->on, &self->own, error);
    driver.context_set(before);
    program_free(&code);
    TRY(status);

    const routine *move = NULL;
    plan_call call = kernels_move_call(&self->sizes);
    int64_t bytes = 0;
    TRY(module_routine(self->own, "move", &move, error));
    TRY(routine_workspace(move, &call, &bytes, error));
    self->scratch_bytes = MAX(self->scratch_bytes, bytes);
    return AUTOTUNE_OK;
}

static autotune_status open_all(autotune_kmeans *self, autotune_session *session,
                                const autotune_setting *request, kmeans_job job,
                                autotune_error *error)
{
    const char *device_name = settings_text(request, "device");
    start_sizes most = start_sizes_for(&job.call);
    /* Scratch also takes the list of rows to gather, and the inertia's sums. */
    self->scratch_bytes = MAX(most.sample, MEANS_LANES) * (int64_t)sizeof(int64_t);
    kmeans_search pass = {.m = job.call.m, .n = job.call.k, .k = 1};
    TRY(open_search(self, session, device_name, request, pass, &self->nearest, error));
    if (!job.call.init) {
        kmeans_search round = {.m = most.sample, .n = most.batch, .k = 1};
        kmeans_search pairs = {.m = most.candidates, .n = most.candidates, .k = most.neighbours};
        TRY(make_room(self, self->nearest, round, error));
        TRY(open_search(self, session, device_name, NULL, pairs, &self->neighbours, error));
    }
    TRY(open_own(self, session->context.scripts, error));
    self->scratch_bytes = roundup(self->scratch_bytes, 256);
    self->workspace_bytes = self->scratch_bytes + lloyd_lay_out(&job, NULL);
    return AUTOTUNE_OK;
}

autotune_status kernels_open(autotune_session *session, const autotune_setting *request,
                             kmeans_job job, autotune_kmeans **result, autotune_error *error)
{
    autotune_kmeans *self = malloc(sizeof *self);
    if (!self)
        return error_no_memory(error);
    *self = (autotune_kmeans){.sizes = {.m = job.call.m, .d = job.call.d, .k = job.call.k},
                              .input = job.input,
                              .launching = PTHREAD_MUTEX_INITIALIZER};
    autotune_status status = open_all(self, session, request, job, error);
    if (status)
        kernels_close(self);
    else
        *result = self;
    return status;
}

void kernels_close(autotune_kmeans *self)
{
    if (!self)
        return;
    if (self->own) {
        CUcontext before = driver_context();
        driver.context_set(self->nearest->context);
        module_free(self->own);
        driver.context_set(before);
    }
    autotune_kernel_close(self->nearest);
    autotune_kernel_close(self->neighbours);
    free(self);
}

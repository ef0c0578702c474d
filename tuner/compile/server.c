#include "compile/server.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "compile/cache.h"
#include "compile/nvrtc.h"
#include "core/message.h"

enum { NICENESS = 5 };

static void stand_aside(void)
{
    /* NVRTC starts the driver for the sake of its cache, whose hits come without ptxas's report. */
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    setenv("CUDA_CACHE_DISABLE", "1", 1);
    /* The GPU worker must get a core the moment that it wants one. */
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + NICENESS);
}

static void compile_or_recall(const char *source, int capability, compilation *result)
{
    uint64_t key = nvrtc_key(source, capability);
    if (cache_find(key, result))
        return;
    nvrtc_compile(source, capability, result);
    if (result->ok) /* a failure may be the machine's, such as a lack of memory */
        cache_keep(key, result);
}

static bool answer_source(int socket, const text *request)
{
    message_reader reader = {request, 0};
    size_t length = 0;
    const int *capability = message_part_of(&reader, sizeof *capability);
    const char *source = message_part(&reader, &length);
    if (!capability || !source)
        return false;
    compilation result = {0};
    compile_or_recall(source, *capability, &result);
    text reply = {0};
    compilation_encode(&result, &reply);
    bool sent = !reply.failed && message_send(socket, COMPILE_SOURCE, reply.bytes, reply.length);
    text_free(&reply);
    compilation_free(&result);
    return sent;
}

void compile_serve(int socket)
{
    stand_aside();
    char version[NAME_SIZE];
    autotune_error error;
    bool loaded = nvrtc_load(version, &error) == AUTOTUNE_OK;

    text request = {0};
    int kind = 0;
    for (bool open = true; open && message_receive(socket, &kind, &request);) {
        if (!loaded)
            open = message_send(socket, COMPILE_UNABLE, error.message, strlen(error.message));
        else if (kind == COMPILE_VERSION)
            open = message_send(socket, COMPILE_VERSION, version, strlen(version));
        else
            open = answer_source(socket, &request);
    }
    text_free(&request);
}

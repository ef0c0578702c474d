// For measure.py: launches an export named `exported`, or the library's kernel, and times the host.
#include <autotune.h>

#include <chrono>

#include "exported.cu"

// The microseconds that queueing took, or -1 on failure. A null `kernel` means the export.
extern "C" double launch(autotune_kernel *kernel, const autotune_call *call, void *workspace)
{
    autotune_error error;
    auto start = std::chrono::steady_clock::now();
    bool failed = kernel ? autotune_launch(kernel, call, workspace, nullptr, &error) != AUTOTUNE_OK
                         : exported((const float *)call->a, (const float *)call->b,
                                    (float *)call->out, call->indices, call->m, call->n, call->d,
                                    call->k, workspace, nullptr) != cudaSuccess;
    std::chrono::duration<double, std::micro> taken = std::chrono::steady_clock::now() - start;
    return failed ? -1 : taken.count();
}

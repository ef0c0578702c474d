${comment}

#ifndef AUTOTUNE_EXPORT_${name}
#define AUTOTUNE_EXPORT_${name}

#include <cuda_runtime_api.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

@include "export/contract.cuh"
@for _, entry in ipairs(entries) do
${entry.declarations}

@end
#ifdef __cplusplus
}
#endif

#endif

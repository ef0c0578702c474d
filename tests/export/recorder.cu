// Calls subject.cu on a pretended device, and prints what it asks of CUDA.
// Arguments: the device's capability, the input's address, and n.
#include <cuda.h>
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

int capability;
bool has_context;

cudaError_t attribute_of(int *value, cudaDeviceAttr which, int device)
{
    *value = which == cudaDevAttrComputeCapabilityMajor         ? capability / 10
             : which == cudaDevAttrComputeCapabilityMinor       ? capability % 10
             : which == cudaDevAttrMaxSharedMemoryPerBlockOptin ? 200000
                                                                : 10 + device; // its SMs
    return cudaSuccess;
}

CUresult record_map(CUtensorMap *map, CUtensorMapDataType type, cuuint32_t rank, void *base,
                    const cuuint64_t *sizes, const cuuint64_t *pitches, const cuuint32_t *box,
                    const cuuint32_t *, CUtensorMapInterleave, CUtensorMapSwizzle swizzle,
                    CUtensorMapL2promotion, CUtensorMapFloatOOBfill)
{
    if (!has_context)
        return CUDA_ERROR_INVALID_CONTEXT;
    printf("map rank=%u base=%zu %zux%zu pitch=%zu box=%ux%u uint32=%d swizzle64=%d\n", rank,
           (size_t)base, sizes[0], sizes[1], pitches[0], box[0], box[1],
           type == CU_TENSOR_MAP_DATA_TYPE_UINT32, swizzle == CU_TENSOR_MAP_SWIZZLE_64B);
    *(int *)map = 77;
    return CUDA_SUCCESS;
}

cudaError_t record_launch(const cudaLaunchConfig_t *config, const void *, void **arguments)
{
    printf("launch grid=%u,%u block=%u shared=%zu stream=%zu", config->gridDim.x, config->gridDim.y,
           config->blockDim.x, config->dynamicSmemBytes, (size_t)config->stream);
    for (const cudaLaunchAttribute *it = config->attrs; it < config->attrs + config->numAttrs; it++)
        if (it->id == cudaLaunchAttributeClusterDimension)
            printf(" cluster=%u,%u,%u", it->val.clusterDim.x, it->val.clusterDim.y, it->val.clusterDim.z);
        else if (it->id == cudaLaunchAttributeProgrammaticStreamSerialization)
            printf(" overlap=%d", it->val.programmaticStreamSerializationAllowed);
    printf(" map=%d int=%d\n", *(int *)arguments[0], *(int *)arguments[1]);
    return cudaSuccess;
}

#undef cudaGetDriverEntryPoint
#undef cudaGetDriverEntryPointByVersion
#define cudaGetDriverEntryPoint(symbol, found, ...) (*found = (void *)record_map)
#define cudaGetDriverEntryPointByVersion cudaGetDriverEntryPoint
#define cudaGetDevice(device) (*device = 1, cudaSuccess)
#define cudaSetDevice(device) (has_context = device == 1, cudaSuccess)
#define cudaDeviceGetAttribute attribute_of
#define cudaFuncGetAttributes(attributes, kernel) ((attributes)->sharedSizeBytes = 64, cudaSuccess)
#define cudaFuncSetAttribute(kernel, which, bytes) (printf("allow %d\n", bytes), cudaSuccess)
#define cudaMemsetAsync(at, value, bytes, stream) \
    (printf("fill %zu with %d stream=%zu\n", bytes, value, (size_t)stream), cudaSuccess)
#define cudaLaunchKernelExC record_launch

#include "subject.cu"

int main(int, char **arguments)
{
    capability = atoi(arguments[1]);
    const float *input = (const float *)atoll(arguments[2]);
    puts(cudaGetErrorName(subject(input, nullptr, atoll(arguments[3]), 1, nullptr, (cudaStream_t)5)));
}

// The driver's encoder, found through the runtime. Null if the driver has none.
auto find_encoder()
{
    void *found = nullptr;
    cudaDriverEntryPointQueryResult outcome;
#if CUDART_VERSION >= 12050
    cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &found, 12000, cudaEnableDefault,
                                     &outcome);
#else
    cudaGetDriverEntryPoint("cuTensorMapEncodeTiled", &found, cudaEnableDefault, &outcome);
#endif
    return (decltype(&cuTensorMapEncodeTiled))found;
}

// Describes a matrix to the copy engine, which reads zeros outside it. `element`, `pitch` and
// `swizzle` are in bytes. A copy only moves bits, so unsigned types serve for all.
CUtensorMap tensor_map(Queue &queue, int64_t base, int64_t element, int64_t columns, int64_t rows,
                       int64_t pitch, int64_t box_columns, int64_t box_rows, int64_t swizzle)
{
    static const auto encoder = find_encoder();
    CUtensorMap map{};
    if (!encoder)
        queue.fail(cudaErrorNotSupported);
    if (queue.status != cudaSuccess)
        return map;
    const auto type = element == 1   ? CU_TENSOR_MAP_DATA_TYPE_UINT8
                      : element == 2 ? CU_TENSOR_MAP_DATA_TYPE_UINT16
                      : element == 4 ? CU_TENSOR_MAP_DATA_TYPE_UINT32
                                     : CU_TENSOR_MAP_DATA_TYPE_UINT64;
    const auto pattern = swizzle == 0    ? CU_TENSOR_MAP_SWIZZLE_NONE
                         : swizzle == 32 ? CU_TENSOR_MAP_SWIZZLE_32B
                         : swizzle == 64 ? CU_TENSOR_MAP_SWIZZLE_64B
                                         : CU_TENSOR_MAP_SWIZZLE_128B;
    const cuuint64_t sizes[] = {cuuint64_t(columns), cuuint64_t(rows)};
    const cuuint64_t pitches[] = {cuuint64_t(pitch)};
    const cuuint32_t box[] = {cuuint32_t(box_columns), cuuint32_t(box_rows)}, steps[] = {1, 1};
    auto encode = [&] {
        return encoder(&map, type, 2, (void *)base, sizes, pitches, box, steps,
                       CU_TENSOR_MAP_INTERLEAVE_NONE, pattern, CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
                       CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    };
    CUresult result = encode();
    if (result == CUDA_ERROR_INVALID_CONTEXT && cudaSetDevice(queue.device) == cudaSuccess)
        result = encode(); // a new thread has no context until the runtime gives it one
    if (result != CUDA_SUCCESS)
        queue.fail(cudaErrorInvalidValue);
    return map;
}


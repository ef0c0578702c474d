@include "reference/product.cuh"
__device__ inline Expected expect(const Call &call, long long row, long long column)
{
    return expect_sum(call.d, [&](long long p) { return read(call.a[row * call.d + p]) * read(call.b[column * call.d + p]); });
}

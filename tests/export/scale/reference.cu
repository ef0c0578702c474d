__device__ inline Expected expect(const Call &call, long long, long long column)
{
    double product = read(call.stream[column]) * call.queue;
    return {product, fabs(product) * EPSILON + SMALLEST, 1};
}

__device__ inline Expected expect(const Call &call, long long, long long column)
{
    return {2 * read(call.x[column]), 0, 1};
}

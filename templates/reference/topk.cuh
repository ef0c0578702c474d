__device__ inline Expected score(const Call &call, long long row, long long column)
{
    return {read(call.x[row * call.n + column]), 0, 1};
}

__device__ inline bool are_twins(const Call &, long long, long long) { return true; }

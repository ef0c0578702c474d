@include("reference/" .. ({ euclid = "distance", dot = "dot", cosine = "cosine" })[metric] .. ".cuh")
// The score of the op of the same name, held to a closer tolerance.
__device__ inline Expected score(const Call &call, long long row, long long column)
{
    Expected truth = expect(call, row, column);
    truth.allowed = truth.scale * ${problem.real.size == 8 and "1e-12" or "1e-5"} + (truth.allowed > 0 ? SMALLEST : 0);
    return truth;
}

__device__ inline bool are_twins(const Call &call, long long column, long long other)
{
    for (long long p = 0; p < call.d; p++)
        if (read(call.b[column * call.d + p]) != read(call.b[other * call.d + p]))
            return false;
    return true;
}

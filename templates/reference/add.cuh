// An fp64 sum has so many more bits that rounding it again gives the correctly rounded result.
__device__ inline Expected expect(const Call &call, long long index, long long)
{
    ${problem.output.name} rounded;
    write(rounded, read(call.a[index]) + read(call.b[index]));
    return {read(rounded), 0, fabs(read(rounded))};
}

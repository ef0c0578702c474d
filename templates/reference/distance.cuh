@include "reference/sum.cuh"
@local allowed = ({ fp16 = "0x1p-9", bf16 = "0x1p-6", fp32 = "5e-5", fp64 = "1e-11" })[problem.output.name]
__device__ inline Expected expect(const Call &call, long long row, long long column)
{
    auto difference = [&](long long p) { return read(call.a[row * call.d + p]) - read(call.b[column * call.d + p]); };
    double unit = 1;
@if problem.input.size == 8 then
    double largest = 0; // dividing by it keeps the squares in range
    for (long long p = 0; p < call.d; p++)
        largest = fmax(largest, fabs(difference(p)));
    if (largest > 0 && largest < infinity())
        unit = largest;
@end
    Sum sum;
    for (long long p = 0; p < call.d; p++)
        sum.add((difference(p) / unit) * (difference(p) / unit));
@if problem.name == "sqeuclid" then
    double value = sum.total * unit * unit, relative = 2 * ${allowed};
@else
    double value = sqrt(sum.total) * unit, relative = ${allowed};
@end
    return {value, sum.total == 0 ? 0 : value * relative + SMALLEST, value};
}

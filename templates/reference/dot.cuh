@include "reference/sum.cuh"
__device__ inline Expected expect(const Call &call, long long row, long long column)
{
    Sum sum;
    double magnitude = 0;
    for (long long p = 0; p < call.d; p++) {
        double term = read(call.a[row * call.d + p]) * read(call.b[column * call.d + p]);
        sum.add(term);
        magnitude += fabs(term);
    }
@if problem.input.size == 2 then
    double summing = 2e-4;
@elseif problem.input.size == 4 then
    double summing = fmax(4e-6, 1.2e-7 * sqrt((double)call.d))${problem.math == "tf32" and " + 0x1p-10" or ""};
@else
    double summing = 1e-13;
@end
    return {sum.total, fabs(sum.total) * EPSILON + magnitude * summing + SMALLEST, magnitude};
}

// Stands in for templates/ptx/convert.cuh on the CPU.
inline float widen(Input x)
{
@if problem.precision == "bf16" then
    return __uint_as_float((unsigned)x.bits << 16);
@else
    return shim::load<_Float16>(&x);
@end
}

@if problem.output.size == 2 then
inline Output narrow(float x)
{
@  if problem.precision == "bf16" then
    unsigned bits = __float_as_uint(x);
    return {(unsigned short)(x != x ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16)};
@  else
    _Float16 rounded = x;
    return shim::load<Output>(&rounded);
@  end
}
@end

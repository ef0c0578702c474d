// Stands in for templates/ptx/half.cuh on the CPU.
struct Half {
    unsigned short bits;
};

inline Half to_half(float x)
{
    _Float16 rounded = x;
    return shim::load<Half>(&rounded);
}

inline float from_half(Half x) { return shim::load<_Float16>(&x); }


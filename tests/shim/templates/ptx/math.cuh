// Stands in for templates/ptx/math.cuh on the CPU.

// The GPU's instruction takes a subnormal for zero.
inline float quick_sqrt(float x) { return sqrt(fabs(x) < 0x1p-126f ? copysign(0.0f, x) : x); }
inline double quick_sqrt(double x) { return x >= 0x1p-1022 && x < INFINITE ? sqrt(x) : NOT_A_NUMBER; }

inline Real min_or_nan(Real x, Real y) { return y < x || y != y ? y : x; }

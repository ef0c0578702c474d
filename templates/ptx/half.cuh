struct Half {
    unsigned short bits;
};

__device__ __forceinline__ Half to_half(float x)
{
    Half rounded;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(rounded.bits) : "f"(x));
    return rounded;
}

__device__ __forceinline__ float from_half(Half x)
{
    float wide;
    asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(x.bits));
    return wide;
}


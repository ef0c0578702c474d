// Stands in for templates/ptx/warp_product.cuh on the CPU. Like tensor cores, it truncates its sums.
inline void warp_product(float (&sums)[4], const Half *upper, const Half *lower, const Half *y)
{
    struct Terms {
        Half at[4];
    };
    shim::gathered<Terms> x[] = {{~0u, shim::load<Terms>(upper)}, {~0u, shim::load<Terms>(lower)}};
    shim::gathered<Terms> all_y(~0u, shim::load<Terms>(y));
    int lane = shim::lane();
    for (int i = 0; i < 4; i++)
        for (int t = 0; t < 4; t++) {
            Terms mine = x[i / 2][lane / 4 * 4 + t], theirs = all_y[(lane % 4 * 2 + i % 2) * 4 + t];
            for (int p = 0; p < 4; p++)
                sums[i] = __double2float_rz(sums[i] + (double)widen(mine.at[p]) * widen(theirs.at[p]));
        }
}

template <class T> T load_once(const T *from) { return *from; }

// Stands in for templates/ptx/halves.cuh on the CPU.
template <int N> inline Vector<Half, N> round_to_halves(const float (&values)[N])
{
    Vector<Half, N> rounded;
    for (int i = 0; i < N; i++)
        rounded.at[i] = narrow(values[i]);
    return rounded;
}

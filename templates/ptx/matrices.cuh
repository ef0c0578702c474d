// Four 8 x 8 matrices from shared memory. Lane 8 i + j addresses row j of matrix i.
template <bool TRANSPOSE> __device__ __forceinline__ void load_matrices(unsigned (&to)[4], const void *row)
{
    unsigned address = (unsigned)__cvta_generic_to_shared(row);
    if constexpr (TRANSPOSE)
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3]) : "r"(address) : "memory");
    else
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3]) : "r"(address) : "memory");
}


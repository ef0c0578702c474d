// Follows a kNN export, and takes the place of its main function with the two halves of it.
template <class In, class Score>
cudaError_t in_halves(const In *a, const In *b, Score *scores, int64_t *indices, int64_t m,
                      int64_t n, int64_t d, int64_t k, void *workspace, cudaStream_t stream)
{
    void *prepared = nullptr;
    if (cudaError_t status = cudaMalloc(&prepared, subject_prepared_size(n, d) + 1))
        return status;
    cudaError_t status = subject_prepare(b, n, d, prepared, stream);
    for (int use = 0; use < 2 && status == cudaSuccess; use++) // a search must not use it up
        status = subject_search(a, b, prepared, scores, indices, m, n, d, k, workspace, stream);
    cudaFree(prepared);
    return status;
}

constexpr decltype(&subject) subject_in_halves = in_halves;
#define subject subject_in_halves

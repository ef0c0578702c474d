// Follows a kNN export, and checks its workspace's size over the whole range of m and n.
#include <stdio.h>
#include <stdlib.h>

bool check_workspace()
{
    constexpr int64_t d = subject_detail::kernels::TERMS, last = (1LL << 31) - 1;
    auto next = [](int64_t size) { return size + size / 5 + 1; };
    for (int64_t m = 0; next(m) < last; m = next(m))
        for (int64_t n = 0; next(n) < last; n = next(n)) {
            size_t bytes = subject_workspace(m, n, d, 1);
            size_t inputs = (m + n) * d * sizeof(subject_detail::kernels::Coordinate);
            if (bytes > inputs + (512 << 20) || bytes < subject_search_workspace(m, n, d, 1) ||
                bytes > subject_workspace(next(m), n, d, 1) ||
                bytes > subject_workspace(m, next(n), d, 1)) {
                fprintf(stderr, "%zu bytes is wrong for %lld x %lld\n", bytes, 0LL + m, 0LL + n);
                exit(1);
            }
        }
    return true;
}

const bool workspace_is_checked = check_workspace();

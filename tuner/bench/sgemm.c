/* sgemm: C = A B + C on square column-major matrices, with and without the copies. */
#include "bench/on_host.h"
#include "bench/resident.h"

static autotune_status enter_all(contest *self, autotune_error *error)
{
    TRY(on_host_blas(self, error));
    return resident_lineup(self, STAGE_BIT(STAGE_KERNEL) | STAGE_BIT(STAGE_WITH_COPIES), error);
}

autotune_status sgemm_experiment(const experiment *self, autotune_error *error)
{
    long long n = self->size;
    problem task;
    TRY(contest_problem(self, &task, error, "--op gemm --col-major --shape %lldx%lldx%lld", n, n,
                        n));
    return contest_hold(self, &task, (contest_rules){.as_sgemm = true}, enter_all, error);
}

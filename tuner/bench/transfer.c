/* transfer: N x N against 2N x N. What the copies cost beside the product, and what is left of that
 * once they are overlapped with it. */
#include "bench/on_host.h"
#include "bench/resident.h"
#include "bench/streamed.h"

static autotune_status enter_all(contest *self, autotune_error *error)
{
    TRY(on_host_blas(self, error));
    TRY(resident_lineup(self, STAGE_BIT(STAGE_COUNT) - 1, error));
    return self->within->has_gpu ? streamed_on_gpu(self, 0, error) : AUTOTUNE_OK;
}

autotune_status transfer_experiment(const experiment *self, autotune_error *error)
{
    long long n = self->size;
    problem task;
    TRY(contest_problem(self, &task, error, "--op dot --shape %lldx%lldx%lld", n, 2 * n, n));
    return contest_hold(self, &task, (contest_rules){0}, enter_all, error);
}

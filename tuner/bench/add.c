/* add: the sum of two long vectors, where the copies cost far more than the kernel. */
#include "bench/on_host.h"
#include "bench/resident.h"

static autotune_status enter_all(contest *self, autotune_error *error)
{
    TRY(on_host_sums(self, error));
    return resident_lineup(self, STAGE_BIT(STAGE_KERNEL) | STAGE_BIT(STAGE_WITH_COPIES), error);
}

autotune_status add_experiment(const experiment *self, autotune_error *error)
{
    problem task;
    TRY(contest_problem(self, &task, error, "--op add --shape %lld", (long long)self->size));
    return contest_hold(self, &task, (contest_rules){0}, enter_all, error);
}

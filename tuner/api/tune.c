/* Reads the settings of `autotune_tune` into an order, and runs it. Reading an order measures and
 * stores nothing, so suites use it to check their rows. */
#include "api/arguments.h"
#include "api/order.h"

#include "api/settings.h"
#include "api/target.h"
#include "core/clock.h"
#include "core/error.h"
#include "search/search.h"
#include "tune/sizes.h"

enum { DEFAULT_BUDGET_SECONDS = 30 };

autotune_status order_read(autotune_session *session, const autotune_setting *request,
                           tune_order *order, autotune_error *error)
{
    const char *data = settings_text(request, "data");
    *order = (tune_order){.only = settings_narrowing(request),
                          .data = data ? data : "normal",
                          .strategy = search_strategies[0],
                          .start = clock_seconds(),
                          .budget = DEFAULT_BUDGET_SECONDS,
                          .variants = UINT64_MAX,
                          .fresh = settings_flag(request, "fresh"),
                          .calibrates = settings_flag(request, "candidates"),
                          .resume = settings_flag(request, "resume")};
    shape_range range;
    TRY(session_range(session, request, &range, error));
    order->task = *range_largest(&range);
    TRY(generate_check_data(session->context.scripts, &order->task, order->data, error));
    TRY(arguments_for_tuning(session->context.scripts, request, order, error));
    TRY(settings_word(request, "strategy", search_strategies, &order->strategy, error));
    TRY(settings_seconds(request, "budget", &order->budget, error));
    TRY(settings_count(request, "variants", 1, &order->variants, error));
    TRY(settings_count(request, "seed", 0, &order->seed, error));

    target where;
    TRY(target_to_measure(session, request, &where, error));
    TRY(target_require_gpu(request, where.index, "compile without timing", error));
    order->on = where.on;
    order->device_index = where.index;
    return AUTOTUNE_OK;
}

autotune_status autotune_tune(autotune_session *session, const autotune_setting *request,
                              autotune_table **ranking, autotune_error *error)
{
    SESSION_LOCK(session);
    tune_order order;
    shape_range range;
    autotune_status status = order_read(session, request, &order, error);
    if (!status)
        status = session_range(session, request, &range, error);
    if (!status)
        status = range.count > 1 ? tune_sizes(&session->context, &order, &range, ranking, error)
                                 : tune_problem(&session->context, &order, ranking, error);
    return session_conclude(session, status, error);
}

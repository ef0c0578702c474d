#include "api/choose.h"

#include "api/settings.h"
#include "api/target.h"
#include "core/error.h"

autotune_status choose_as_asked(autotune_session *session, const autotune_setting *request,
                                choice *result, autotune_error *error)
{
    problem task;
    target where;
    TRY(session_problem(session, request, &task, error));
    TRY(target_to_read(session, request, &where, error));
    return choice_make(&session->context, &where.on, &task, settings_narrowing(request),
                       settings_flag(request, "exact"), result, error);
}

/* The kernel that a request's problem would get, on the device or architecture that it names. */
#ifndef API_CHOOSE_H
#define API_CHOOSE_H

#include "api/session.h"
#include "tune/choice.h"

autotune_status choose_as_asked(autotune_session *session, const autotune_setting *request,
                                choice *result, autotune_error *error);

#endif

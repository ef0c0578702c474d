/* What the program does when a tuner has started it as a child. */
#include "worker/serve.h"

autotune_status autotune_serve(const char *role, autotune_error *error)
{
    return worker_serve(role, error);
}

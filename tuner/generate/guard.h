/* What a script may use up, and how its failure is put to the user. */
#ifndef GENERATE_GUARD_H
#define GENERATE_GUARD_H

#include <lua.h>
#include <stdbool.h>

#include "autotune.h"

enum { GUARD_SECONDS = 5, GUARD_LISTING_SECONDS = 20 };

typedef struct guard {
    bool timed;       /* counting instructions halves Lua's speed, so built-in scripts are spared */
    size_t allocated; /* bytes that Lua holds */
    int seconds;      /* that the running call may take */
    double started;   /* when the running call began, in clock_seconds */
    double deadline;  /* of the running call, in this thread's processor time */
} guard;

/* A state that lives within `self`, which must outlast it. NULL if there is no memory. */
lua_State *guard_new_state(guard *self);

/* Runs `body` on `argument`. All that touches Lua goes through here. An error that comes up
 * beneath a user's script or a template starts with that one's file and line. */
autotune_status guard_run(lua_State *lua, lua_CFunction body, void *argument, int seconds,
                          autotune_error *error);

/* The `pcall` of users' scripts. Running out of memory ends a script even inside it, as running out
 * of time does. */
int guard_pcall(lua_State *lua);

/* Whether a frame from `lua_getstack` runs Lua that is not one of the built-in scripts. */
bool guard_is_users(lua_State *lua, lua_Debug *frame);

/* Finds the innermost such frame, with its line. */
bool guard_user_frame(lua_State *lua, lua_Debug *frame);

#endif

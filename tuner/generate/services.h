/* What the scripts may ask of C: the module `host.services`, described in
 * scripts/host/services.lua. */
#ifndef GENERATE_SERVICES_H
#define GENERATE_SERVICES_H

#include <lua.h>

/* Pushes the module. `overlay` and `op_file` are as for generator_open. */
void services_push(lua_State *lua, const char *overlay, const char *op_file);

/* Makes `require` find the built-in scripts, and nothing else. */
void services_install_require(lua_State *lua);

#endif

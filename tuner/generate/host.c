#include "generate/host.h"

#include <lauxlib.h>
#include <lualib.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

#include "core/error.h"
#include "generate/services.h"

enum { LIMIT_SECONDS = 5, LIMIT_MIB = 256, INSTRUCTIONS_BETWEEN_CHECKS = 20000 };

struct generator {
    lua_State *lua;
    size_t allocated; /* bytes that Lua holds */
    double deadline;  /* of the running call, in this thread's processor time */
};

static void *allocate(void *context, void *block, size_t old_size, size_t size)
{
    generator *self = context;
    size_t others = self->allocated - (block ? old_size : 0);
    if (size == 0) {
        free(block);
        self->allocated = others;
        return NULL;
    }
    void *moved = others + size <= (size_t)LIMIT_MIB << 20 ? realloc(block, size) : NULL;
    if (moved)
        self->allocated = others + size;
    return moved;
}

/* Processor time, so that a busy machine does not fail an honest script. */
static double thread_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void check_deadline(lua_State *lua, lua_Debug *frame)
{
    void *context;
    lua_getallocf(lua, &context);
    if (thread_seconds() < ((generator *)context)->deadline)
        return;
    lua_sethook(lua, check_deadline, LUA_MASKCOUNT, 1); /* so that `pcall` cannot sit it out */
    lua_getinfo(lua, "Sl", frame);
    lua_pushfstring(lua, "%s:%d: the script ran past its limit of %d s", frame->short_src,
                    frame->currentline, LIMIT_SECONDS);
    lua_error(lua);
}

/* Runs `body` on `argument` under the limits. All that touches Lua goes through here. */
static autotune_status protect(generator *self, lua_CFunction body, void *argument,
                               autotune_error *error)
{
    lua_State *lua = self->lua;
    self->deadline = thread_seconds() + LIMIT_SECONDS;
    lua_sethook(lua, check_deadline, LUA_MASKCOUNT, INSTRUCTIONS_BETWEEN_CHECKS);
    lua_pushcfunction(lua, body);
    lua_pushlightuserdata(lua, argument);
    int result = lua_pcall(lua, 1, 0, 0);
    autotune_status status = AUTOTUNE_OK;
    if (result == LUA_ERRMEM)
        status = error_bad_input(error, "a script went past its limit of %d MiB", LIMIT_MIB);
    else if (result != LUA_OK && lua_type(lua, -1) == LUA_TSTRING)
        status = error_bad_input(error, "%s", lua_tostring(lua, -1));
    else if (result != LUA_OK)
        status = error_bad_input(error, "a script raised an error that is not a string");
    lua_settop(lua, 0);
    return status;
}

static void set_text(lua_State *lua, const char *key, const char *value)
{
    lua_pushstring(lua, value);
    lua_setfield(lua, -2, key);
}

static void push_request(lua_State *lua, const host_call *call)
{
    lua_newtable(lua);
    lua_newtable(lua);
    for (const autotune_setting *s = call->settings; s && s->name; s++)
        set_text(lua, s->name, s->value);
    lua_setfield(lua, -2, "settings");
    lua_pushinteger(lua, call->capability);
    lua_setfield(lua, -2, "capability");
    set_text(lua, "problem", call->problem);
    set_text(lua, "only_family", call->only.family);
    set_text(lua, "only_config", call->only.config);
    if (call->which) {
        set_text(lua, "family", call->which->family);
        set_text(lua, "config", call->which->config);
    }
    if (call->code) {
        set_text(lua, "source", call->code->source);
        set_text(lua, "plan", call->code->plan);
        set_text(lua, "method", call->code->method);
    }
}

static int call_main(lua_State *lua)
{
    const host_call *call = lua_touserdata(lua, 1);
    lua_getglobal(lua, "require");
    lua_pushliteral(lua, "main");
    lua_call(lua, 1, 1);
    lua_getfield(lua, -1, call->function);
    push_request(lua, call);
    lua_call(lua, 1, 1);
    if (call->read)
        call->read(lua, call->result);
    return 0;
}

autotune_status host_run(generator *self, host_call call, autotune_error *error)
{
    return protect(self, call_main, &call, error);
}

typedef struct sources {
    const char *overlay;
    const char *op_file;
} sources;

/* No io, os, package or debug. scripts/sandbox.lua narrows this further for users' scripts. */
static int open_libraries(lua_State *lua)
{
    static const luaL_Reg libraries[] = {
        {LUA_GNAME, luaopen_base},       {LUA_STRLIBNAME, luaopen_string},
        {LUA_TABLIBNAME, luaopen_table}, {LUA_MATHLIBNAME, luaopen_math},
        {LUA_UTF8LIBNAME, luaopen_utf8}, {0}};
    const sources *from = lua_touserdata(lua, 1);
    for (const luaL_Reg *library = libraries; library->name; library++)
        luaL_requiref(lua, library->name, library->func, 1);
    services_install_require(lua);
    luaL_getsubtable(lua, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    services_push(lua, from->overlay, from->op_file);
    lua_setfield(lua, -2, "host");
    return 0;
}

autotune_status generator_open(const char *overlay, const char *op_file, generator **self,
                               autotune_error *error)
{
    struct stat folder;
    if (overlay && (stat(overlay, &folder) != 0 || !S_ISDIR(folder.st_mode)))
        return error_bad_input(error, "--templates %s is not a folder", overlay);
    generator *opened = calloc(1, sizeof *opened);
    if (!opened)
        return error_no_memory(error);
    opened->lua = lua_newstate(allocate, opened);
    sources from = {overlay, op_file};
    autotune_status status = opened->lua ? protect(opened, open_libraries, &from, error)
                                         : (autotune_status)error_no_memory(error);
    if (status == AUTOTUNE_OK)
        status = host_run(opened, (host_call){.function = "start"}, error);
    if (status == AUTOTUNE_OK)
        *self = opened;
    else
        generator_close(opened);
    return status;
}

void generator_close(generator *self)
{
    if (self && self->lua)
        lua_close(self->lua);
    free(self);
}

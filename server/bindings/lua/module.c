/* Opening the module, and keeping Porthole from ever calling into a state or an object that is gone.
 *
 * Lua raises errors with longjmp, which must never cross Porthole's frames. So every call from Porthole into a script
 * runs in protected mode. */
#include "module.h"

#include "lua_parts.h"

#include <porthole_lua.h>

#include <string.h>

#define STATE_CLASS "porthole.State"
#define STATE_KEY "porthole.state"
#define KEPT_KEY "porthole.kept"
#define INTERNAL_KEY "porthole.internal"
#define MODULE_KEY "porthole.module"
#define THREAD_KEY "porthole.thread"

/* There is one for each Lua state. Its finalizer runs when the state closes, while the kept objects are still there. */
typedef struct module_state {
    lua_State *callback_thread;
    bool is_closing;
    bool owns_session;
} module_state;

static module_state *state_of(lua_State *lua)
{
    lua_getfield(lua, LUA_REGISTRYINDEX, STATE_KEY);
    module_state *state = lua_touserdata(lua, -1);
    lua_pop(lua, 1);
    return state;
}

bool phl_is_closing(lua_State *lua)
{
    return state_of(lua)->is_closing;
}

void phl_push_internal(lua_State *lua)
{
    lua_getfield(lua, LUA_REGISTRYINDEX, INTERNAL_KEY);
}

void phl_call_internal_on_top(lua_State *lua, const char *name)
{
    int argument = lua_gettop(lua);
    phl_push_internal(lua);
    if (lua_getfield(lua, -1, name) == LUA_TFUNCTION) {
        lua_pushvalue(lua, argument);
        lua_call(lua, 1, 0);
    }
    lua_settop(lua, argument - 1);
}

void phl_call_internal(lua_State *lua, const char *name, ph_world world)
{
    if (world != PH_NO_WORLD) {
        lua_pushinteger(lua, world);
    } else {
        lua_pushnil(lua);
    }
    phl_call_internal_on_top(lua, name);
}

void phl_set_owns_session(lua_State *lua, bool owns)
{
    module_state *state = state_of(lua);
    state->owns_session = owns;
    if (owns && state->is_closing) {
        ph_stop();
    }
}

void phl_define_class(lua_State *lua, const char *name, const luaL_Reg *methods)
{
    luaL_newmetatable(lua, name);
    int metatable = lua_gettop(lua);
    lua_newtable(lua);
    int method_table = lua_gettop(lua);
    for (const luaL_Reg *method = methods; method->name != NULL; method++) {
        bool is_metamethod = method->name[0] == '_';
        lua_pushcfunction(lua, method->func);
        lua_setfield(lua, is_metamethod ? metatable : method_table, method->name);
    }
    lua_setfield(lua, -2, "__index");
    lua_pushstring(lua, name);
    lua_setfield(lua, -2, "__metatable");
    lua_pop(lua, 1);
}

void *phl_new(lua_State *lua, const char *class_name, size_t size)
{
    void *object = memset(lua_newuserdatauv(lua, size, 1), 0, size);
    luaL_setmetatable(lua, class_name);
    return object;
}

int phl_push_status(lua_State *lua, ph_status status)
{
    if (status == PH_OK) {
        lua_pushboolean(lua, true);
        return 1;
    }
    luaL_pushfail(lua);
    lua_pushstring(lua, ph_last_error());
    return 2;
}

bool phl_keep(lua_State *lua, phl_kept *self, void (*remove)(phl_kept *))
{
    *self = (phl_kept){.main = state_of(lua)->callback_thread, .remove = remove};
    lua_getfield(lua, LUA_REGISTRYINDEX, KEPT_KEY);
    lua_pushlightuserdata(lua, self);
    lua_pushvalue(lua, -3);
    lua_rawset(lua, -3);
    lua_pop(lua, 1);
    return !phl_is_closing(lua);
}

void phl_release(lua_State *lua, phl_kept *self)
{
    if (self->handle != 0) {
        self->remove(self);
        self->handle = 0;
    }
    lua_getfield(lua, LUA_REGISTRYINDEX, KEPT_KEY);
    lua_pushlightuserdata(lua, self);
    lua_pushnil(lua);
    lua_rawset(lua, -3);
    lua_pop(lua, 1);
}

int phl_return_kept(lua_State *lua, phl_kept *self)
{
    if (self->handle != 0) {
        return 1;
    }
    phl_release(lua, self);
    const char *cause = ph_last_error();
    lua_pushstring(lua, *cause != '\0' ? cause : NULL);
    return 2;
}

static int describe_error(lua_State *lua)
{
    phl_push_without_folders(lua, 1);
    return 1;
}

/* The object stays on this stack, so the callback may remove it and collect garbage. */
static int run_callback(lua_State *lua)
{
    lua_getfield(lua, LUA_REGISTRYINDEX, KEPT_KEY);
    lua_pushvalue(lua, 1);
    if (lua_rawget(lua, -2) == LUA_TUSERDATA) {
        lua_pushvalue(lua, 2);
        lua_getiuservalue(lua, -2, 1);
        lua_pushvalue(lua, 3);
        lua_call(lua, 2, 0);
    }
    return 0;
}

void phl_call_back(phl_kept *self, lua_CFunction call, void *data, void (*fail)(void *data, const char *message))
{
    lua_State *lua = self->main;
    if (!lua_checkstack(lua, LUA_MINSTACK)) {
        fail(data, "the Lua stack is full");
        return;
    }
    int top = lua_gettop(lua);
    lua_pushcfunction(lua, describe_error);
    lua_pushcfunction(lua, run_callback);
    lua_pushlightuserdata(lua, self);
    lua_pushcfunction(lua, call);
    lua_pushlightuserdata(lua, data);
    if (lua_pcall(lua, 3, 0, top + 1) != LUA_OK) {
        fail(data, lua_type(lua, -1) == LUA_TSTRING ? lua_tostring(lua, -1) : "an error with no message");
    }
    lua_settop(lua, top);
}

void phl_call_with_loan(lua_State *lua, const char *class_name, void *pointer, int extra_count)
{
    int function = lua_gettop(lua) - extra_count;
    phl_loan *loan = phl_new(lua, class_name, sizeof *loan);
    lua_pushvalue(lua, -1);
    lua_insert(lua, function + 1);
    lua_insert(lua, function); /* This copy keeps the loan alive through the call. */
    loan->pointer = pointer;
    int status = lua_pcall(lua, extra_count + 1, 1, 0);
    loan->pointer = NULL;
    if (status != LUA_OK) {
        lua_error(lua);
    }
}

void *phl_borrow(lua_State *lua, const char *class_name)
{
    const phl_loan *loan = luaL_checkudata(lua, 1, class_name);
    if (loan->pointer == NULL) {
        luaL_error(lua, "a %s can be used only until the callback that was given it returns", class_name);
    }
    return loan->pointer;
}

static int close_state(lua_State *lua)
{
    module_state *state = lua_touserdata(lua, 1);
    state->is_closing = true;
    lua_getfield(lua, LUA_REGISTRYINDEX, KEPT_KEY);
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        phl_release(lua, lua_touserdata(lua, -1));
    }
    if (state->owns_session) {
        ph_stop();
    }
    return 0;
}

/* Lua 5.1 has no way to find the main thread, so there callbacks get a thread of their own. */
static lua_State *find_callback_thread(lua_State *lua)
{
#if LUA_VERSION_NUM >= 502
    lua_rawgeti(lua, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
#else
    lua_newthread(lua);
#endif
    lua_State *thread = lua_tothread(lua, -1);
    lua_setfield(lua, LUA_REGISTRYINDEX, THREAD_KEY);
    return thread;
}

static void create_state(lua_State *lua)
{
    lua_newtable(lua);
    lua_setfield(lua, LUA_REGISTRYINDEX, KEPT_KEY);
    lua_newtable(lua);
    lua_setfield(lua, LUA_REGISTRYINDEX, INTERNAL_KEY);
    phl_define_class(lua, STATE_CLASS, (const luaL_Reg[]){{"__gc", close_state}, {NULL, NULL}});
    module_state *state = phl_new(lua, STATE_CLASS, sizeof *state);
    state->callback_thread = find_callback_thread(lua);
    lua_setfield(lua, LUA_REGISTRYINDEX, STATE_KEY);
}

/* A host may open the module in a state that lacks standard libraries. It then gets only the parts that are C. */
static bool has_standard_libraries(lua_State *lua)
{
    static const char *const needed[] = {"_G", "pcall", "setmetatable", "rawget", "string", "table", "math"};
    bool has_all = true;
    for (size_t i = 0; i < sizeof needed / sizeof *needed && has_all; i++) {
        lua_getglobal(lua, needed[i]);
        has_all = !lua_isnil(lua, -1);
        lua_pop(lua, 1);
    }
    return has_all;
}

/* Runs a part that is written in Lua, which adds its functions to the table on top of the stack. */
static void open_lua_part(lua_State *lua, const char *name, const unsigned char *source)
{
    if (luaL_loadbuffer(lua, (const char *)source, strlen((const char *)source), name) != LUA_OK) {
        lua_error(lua);
    }
    lua_pushvalue(lua, -2);
    phl_push_internal(lua);
    lua_call(lua, 2, 0);
}

/* A state has one copy of the module, however often it is opened, as that holds the open zones and tracked tables. */
int luaopen_porthole(lua_State *lua)
{
    luaL_checkversion(lua);
    if (lua_getfield(lua, LUA_REGISTRYINDEX, MODULE_KEY) == LUA_TTABLE) {
        return 1;
    }
    if (state_of(lua) == NULL) {
        create_state(lua);
    }
    lua_newtable(lua);
    phl_open_session(lua);
    phl_open_timeline(lua);
    phl_open_snapshots(lua);
    phl_open_reports(lua);
    phl_open_logs(lua);
    phl_open_drawing(lua);
    phl_open_trace(lua);
    phl_open_commands(lua);
    phl_open_variables(lua);
    phl_open_read_back(lua);
    phl_open_draw_lists(lua);
    phl_open_stacks(lua);
    phl_open_profile(lua);
    phl_open_mirrors(lua);
    if (has_standard_libraries(lua)) {
        open_lua_part(lua, PHL_OWN_SOURCE "zones.lua", zones_lua);
        open_lua_part(lua, PHL_OWN_SOURCE "tables.lua", tables_lua);
        open_lua_part(lua, PHL_OWN_SOURCE "love.lua", love_lua);
    }
    lua_pushvalue(lua, -1);
    lua_setfield(lua, LUA_REGISTRYINDEX, MODULE_KEY);
    return 1;
}

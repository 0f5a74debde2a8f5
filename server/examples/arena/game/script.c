/* Runs the part of the rules that is written in Lua. A build without Lua has no kill streaks. */
#include "game/game.h"

#ifdef ARENA_HAS_LUA
#include "embedded.h"

#include <porthole_lua.h>

#include <lauxlib.h>
#include <lualib.h>

enum { HOOKS_INDEX = 1 }; /* the table that the script returns stays at the bottom of the stack */

static void log_error(lua_State *lua)
{
    PH_LOG(PH_CHANNEL_GAME, PH_ERROR, "%s", lua_tostring(lua, -1));
}

void script_open(game *sim)
{
    lua_State *lua = luaL_newstate();
    if (!lua) {
        return;
    }
    luaL_openlibs(lua);
    luaL_requiref(lua, "porthole", luaopen_porthole, 0);
    lua_pop(lua, 1);
    if (luaL_loadbuffer(lua, streaks_lua, sizeof streaks_lua - 1, "@game/streaks.lua") == LUA_OK) {
        lua_pushinteger(lua, sim->world);
        sim->script = lua_pcall(lua, 1, 1, 0) == LUA_OK ? lua : NULL;
    }
    if (!sim->script) {
        log_error(lua);
        lua_close(lua);
    }
}

void script_close(game *sim)
{
    if (sim->script) {
        lua_close(sim->script);
    }
}

int script_call(game *sim, const char *hook, int index)
{
    lua_State *lua = sim->script;
    if (!lua) {
        return 0;
    }
    lua_getfield(lua, HOOKS_INDEX, hook);
    lua_pushinteger(lua, (lua_Integer)bot_id(index));
    lua_pushstring(lua, bot_name(sim, index));
    if (lua_pcall(lua, 2, 1, 0) != LUA_OK) {
        log_error(lua);
    }
    int result = (int)lua_tointeger(lua, -1);
    lua_pop(lua, 1);
    return result;
}
#else
void script_open(game *sim)
{
    (void)sim;
}

void script_close(game *sim)
{
    (void)sim;
}

int script_call(game *sim, const char *hook, int index)
{
    (void)sim, (void)hook, (void)index;
    return 0;
}
#endif

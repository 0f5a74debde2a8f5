/* A game with its own Lua state. It runs the script that it is given, closes the state, and ticks on without it. */
#include <porthole.h>
#include <porthole_lua.h>

#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    ph_start(&(ph_config){.app = "lua"});
    printf("%s\n%s\n", ph_url(), ph_session_path());
    fflush(stdout);

    lua_State *lua = luaL_newstate();
    luaL_openlibs(lua);
    lua_getglobal(lua, "package");
    lua_getfield(lua, -1, "preload");
    lua_pushcfunction(lua, luaopen_porthole);
    lua_setfield(lua, -2, "porthole");
    lua_pop(lua, 2);

    bool has_failed = argc > 1 && luaL_dofile(lua, argv[1]);
    if (has_failed) {
        fprintf(stderr, "%s\n", lua_tostring(lua, -1));
    }
    ph_marker("The script has run");
    ph_tick(PH_DEFAULT_WORLD);

    lua_close(lua);
    ph_marker("Its state is closed");
    ph_tick(PH_DEFAULT_WORLD);
    ph_stop();
    return has_failed;
}

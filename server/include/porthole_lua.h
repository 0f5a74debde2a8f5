/* Porthole's module for LuaJIT and Lua 5.1 to 5.5, for a game that links it into its own Lua state. Link
 * Porthole::lua, open the standard libraries, and put luaopen_porthole into package.preload. From Lua 5.2 on this does
 * as well:
 *
 *   luaL_requiref(lua, "porthole", luaopen_porthole, 0);
 *   lua_pop(lua, 1);
 *
 * A script's providers and commands run inside ph_tick and ph_poll, so call those where the state may be used.
 * Closing the state removes them. A world is its ph_world as an integer. */
#ifndef PORTHOLE_LUA_H
#define PORTHOLE_LUA_H

#ifdef __cplusplus
extern "C" {
#endif

struct lua_State;

/* Pushes the module's table. Call it on the thread that uses the state. May block. */
int luaopen_porthole(struct lua_State *lua);

#ifdef __cplusplus
}
#endif

#endif

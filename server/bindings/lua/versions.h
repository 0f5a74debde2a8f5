/* Lua 5.4's C API, as far as the module uses it, on Lua 5.1 to 5.5 and LuaJIT.
 *
 * None of LuaJIT's additions to the API of 5.1 is used, so one binary serves both. */
#ifndef LUA_VERSIONS_H
#define LUA_VERSIONS_H

#include <lauxlib.h>
#include <lua.h>

#include <stdbool.h>
#include <stdint.h>

/* Before 5.3 every number is a double, which holds integers only up to 2^53. */
#define PHL_HAS_INTEGERS (LUA_VERSION_NUM >= 503)
#define PHL_MAX_EXACT_DOUBLE ((INT64_C(1) << 53) - 1)

#if LUA_VERSION_NUM < 502
int phl_absindex(lua_State *lua, int index);
void phl_setfuncs(lua_State *lua, const luaL_Reg *functions);
void *phl_testudata(lua_State *lua, int index, const char *class_name);
const char *phl_tolstring(lua_State *lua, int index, size_t *length);
void phl_traceback(lua_State *lua, const char *message, int level);

#undef LUA_OK
#define LUA_OK 0
#define lua_absindex phl_absindex
#define lua_getuservalue lua_getfenv
#define lua_setuservalue lua_setfenv
#define lua_rawlen lua_objlen
#define luaL_checkversion(lua) ((void)0)
#define luaL_len(lua, index) ((lua_Integer)lua_objlen(lua, index))
#define luaL_setfuncs(lua, functions, upvalue_count) phl_setfuncs(lua, functions)
#define luaL_setmetatable(lua, class_name) (luaL_getmetatable(lua, class_name), (void)lua_setmetatable(lua, -2))
#define luaL_testudata phl_testudata
#define luaL_tolstring phl_tolstring
#define luaL_traceback(lua, thread, message, level) phl_traceback(lua, message, level)
#endif

#if LUA_VERSION_NUM < 503
lua_Integer phl_tointegerx(lua_State *lua, int index, int *is_integer);
bool phl_isinteger(lua_State *lua, int index);
lua_Integer phl_checkinteger(lua_State *lua, int argument);
int phl_getfield(lua_State *lua, int index, const char *key);
int phl_rawget(lua_State *lua, int index);
int phl_rawgeti(lua_State *lua, int index, lua_Integer key);
int phl_geti(lua_State *lua, int index, lua_Integer key);
int phl_getuservalue(lua_State *lua, int index);
void phl_setuservalue(lua_State *lua, int index);

#define lua_tointegerx phl_tointegerx
#define lua_isinteger phl_isinteger
#define lua_geti phl_geti
#define lua_getiuservalue(lua, index, slot) phl_getuservalue(lua, index)
#define lua_setiuservalue(lua, index, slot) phl_setuservalue(lua, index)
#define luaL_checkinteger phl_checkinteger
#define luaL_optinteger(lua, argument, fallback) luaL_opt(lua, phl_checkinteger, argument, fallback)

/* These return the type of what they pushed. */
#define lua_getfield phl_getfield
#define lua_rawget phl_rawget
#define lua_rawgeti phl_rawgeti
#define lua_rawseti(lua, index, key) lua_rawseti(lua, index, (int)(key))
#elif LUA_VERSION_NUM == 503
#define lua_getiuservalue(lua, index, slot) lua_getuservalue(lua, index)
#define lua_setiuservalue(lua, index, slot) lua_setuservalue(lua, index)
#endif

#if LUA_VERSION_NUM < 504
int phl_typeerror(lua_State *lua, int argument, const char *expected);

#define lua_newuserdatauv(lua, size, slot_count) lua_newuserdata(lua, size)
#define luaL_argexpected(lua, holds, argument, expected) ((void)((holds) || phl_typeerror(lua, argument, expected)))
#define luaL_pushfail lua_pushnil
#endif

#endif

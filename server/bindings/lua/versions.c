/* The functions of Lua 5.4's C API that older versions lack. */
#include "versions.h"

#if LUA_VERSION_NUM < 502

enum { MAX_TRACEBACK_LEVELS = 32 };

int phl_absindex(lua_State *lua, int index)
{
    return index > 0 || index <= LUA_REGISTRYINDEX ? index : lua_gettop(lua) + index + 1;
}

void phl_setfuncs(lua_State *lua, const luaL_Reg *functions)
{
    for (; functions->name != NULL; functions++) {
        lua_pushcfunction(lua, functions->func);
        lua_setfield(lua, -2, functions->name);
    }
}

void *phl_testudata(lua_State *lua, int index, const char *class_name)
{
    if (lua_type(lua, index) != LUA_TUSERDATA || !lua_getmetatable(lua, index)) {
        return NULL;
    }
    luaL_getmetatable(lua, class_name);
    bool is_of_class = lua_rawequal(lua, -1, -2);
    lua_pop(lua, 2);
    return is_of_class ? lua_touserdata(lua, index) : NULL;
}

const char *phl_tolstring(lua_State *lua, int index, size_t *length)
{
    index = lua_absindex(lua, index);
    if (luaL_callmeta(lua, index, "__tostring")) {
        if (!lua_isstring(lua, -1)) {
            luaL_error(lua, "'__tostring' must return a string");
        }
    } else if (lua_isstring(lua, index)) {
        lua_pushvalue(lua, index);
    } else if (lua_isnoneornil(lua, index)) {
        lua_pushliteral(lua, "nil");
    } else if (lua_isboolean(lua, index)) {
        lua_pushstring(lua, lua_toboolean(lua, index) ? "true" : "false");
    } else {
        lua_pushfstring(lua, "%s: %p", luaL_typename(lua, index), lua_topointer(lua, index));
    }
    return lua_tolstring(lua, -1, length);
}

void phl_traceback(lua_State *lua, const char *message, int level)
{
    lua_pushfstring(lua, "%s\nstack traceback:", message);
    lua_Debug frame;
    for (; lua_getstack(lua, level, &frame) && lua_getinfo(lua, "Sln", &frame); level++) {
        if (level > MAX_TRACEBACK_LEVELS) {
            lua_pushliteral(lua, "\n\t...");
            lua_concat(lua, 2);
            return;
        }
        if (frame.currentline > 0) {
            const char *name = frame.name != NULL ? frame.name : "?";
            lua_pushfstring(lua, "\n\t%s:%d: in %s", frame.short_src, frame.currentline, name);
            lua_concat(lua, 2);
        }
    }
}

#endif

#if LUA_VERSION_NUM < 503

lua_Integer phl_tointegerx(lua_State *lua, int index, int *is_integer)
{
    double number = lua_tonumber(lua, index);
    const double limit = sizeof(lua_Integer) >= sizeof(int64_t) ? (double)PHL_MAX_EXACT_DOUBLE : INT32_MAX;
    bool is_in_range = lua_isnumber(lua, index) && number >= -limit && number <= limit;
    bool is_whole = is_in_range && (double)(lua_Integer)number == number;
    if (is_integer != NULL) {
        *is_integer = is_whole;
    }
    return is_whole ? (lua_Integer)number : 0;
}

bool phl_isinteger(lua_State *lua, int index)
{
    int is_integer;
    lua_tointegerx(lua, index, &is_integer);
    return is_integer && lua_type(lua, index) == LUA_TNUMBER;
}

lua_Integer phl_checkinteger(lua_State *lua, int argument)
{
    luaL_checknumber(lua, argument);
    int is_integer;
    lua_Integer value = lua_tointegerx(lua, argument, &is_integer);
    luaL_argcheck(lua, is_integer, argument, "number has no integer representation");
    return value;
}

#undef lua_getfield
#undef lua_rawget
#undef lua_rawgeti

int phl_getfield(lua_State *lua, int index, const char *key)
{
    lua_getfield(lua, index, key);
    return lua_type(lua, -1);
}

int phl_rawget(lua_State *lua, int index)
{
    lua_rawget(lua, index);
    return lua_type(lua, -1);
}

int phl_rawgeti(lua_State *lua, int index, lua_Integer key)
{
    lua_rawgeti(lua, index, (int)key);
    return lua_type(lua, -1);
}

int phl_geti(lua_State *lua, int index, lua_Integer key)
{
    index = lua_absindex(lua, index);
    lua_pushinteger(lua, key);
    lua_gettable(lua, index);
    return lua_type(lua, -1);
}

/* A user value has to be a table here, so the real one is kept inside one. */
int phl_getuservalue(lua_State *lua, int index)
{
    lua_getuservalue(lua, index);
    int type = phl_rawgeti(lua, -1, 1);
    lua_remove(lua, -2);
    return type;
}

void phl_setuservalue(lua_State *lua, int index)
{
    index = lua_absindex(lua, index);
    lua_createtable(lua, 1, 0);
    lua_insert(lua, -2);
    lua_rawseti(lua, -2, 1);
    lua_setuservalue(lua, index);
}

#endif

#if LUA_VERSION_NUM < 504

int phl_typeerror(lua_State *lua, int argument, const char *expected)
{
    const char *found = luaL_typename(lua, argument);
    return luaL_argerror(lua, argument, lua_pushfstring(lua, "%s expected, got %s", expected, found));
}

#endif

/* The Lua functions for the profiler, and the calls on which zones.lua builds. */
#include "module.h"

static int thread_name(lua_State *lua)
{
    const char *name = luaL_checkstring(lua, 1);
    ph_thread_name(name);
    return 0;
}

static int now_ns(lua_State *lua)
{
    phl_push_int64(lua, ph_now_ns());
    return 1;
}

static int zone_text(lua_State *lua)
{
    size_t length;
    const char *text = phl_text(lua, 1, &length);
    ph_zone_text(PH_ZONE_INNERMOST, text, length);
    return 0;
}

static int zone_number(lua_State *lua)
{
    double number = luaL_checknumber(lua, 1);
    ph_zone_number(PH_ZONE_INNERMOST, number);
    return 0;
}

static int zone_object(lua_State *lua)
{
    ph_ref object = phl_object(lua, 1);
    ph_zone_object(PH_ZONE_INNERMOST, object);
    return 0;
}

static int zone_color(lua_State *lua)
{
    ph_color color = (ph_color)luaL_checkinteger(lua, 1);
    ph_zone_color(PH_ZONE_INNERMOST, color);
    return 0;
}

static int zone_rename(lua_State *lua)
{
    size_t length;
    const char *name = luaL_checklstring(lua, 1, &length);
    ph_zone_rename(PH_ZONE_INNERMOST, name, length);
    return 0;
}

static int zone_given(lua_State *lua)
{
    const char *track = luaL_checkstring(lua, 1);
    const char *name = luaL_checkstring(lua, 2);
    int64_t begin_ns = luaL_checkinteger(lua, 3);
    int64_t end_ns = luaL_checkinteger(lua, 4);
    ph_zone_given(ph_zone_intern(track), ph_zone_intern(name), begin_ns, end_ns);
    return 0;
}

static int intern_zone(lua_State *lua)
{
    size_t length;
    const char *name = luaL_checklstring(lua, 1, &length);
    ph_color color = (ph_color)luaL_optinteger(lua, 2, 0);
    lua_Debug frame;
    ph_site site = phl_site(lua, &frame);
    lua_pushinteger(lua, ph_zone_intern_text(name, length, NULL, site.file, site.line, color));
    return 1;
}

static int begin_zone(lua_State *lua)
{
    ph_zone_id id = (ph_zone_id)lua_tonumber(lua, 1);
    lua_pushnumber(lua, ph_zone_begin(id));
    return 1;
}

static int end_zone(lua_State *lua)
{
    ph_zone zone = (ph_zone)lua_tonumber(lua, 1);
    ph_zone_end(zone);
    return 0;
}

/* LuaJIT compiles a call through its FFI, but not one to a lua_CFunction. zones.lua declares this struct too. It gets
 * pointers, since the FFI cannot find the symbols of a library that is linked statically or loaded privately. */
typedef struct direct_calls {
    ph_zone (*begin_zone)(ph_zone_id id);
    void (*end_zone)(ph_zone zone);
    void (*number)(ph_zone zone, double number);
    void (*text)(ph_zone zone, const char *text, size_t length);
} direct_calls;

#ifdef PORTHOLE_DISABLE
static ph_zone begin_nothing(ph_zone_id id)
{
    (void)id;
    return 0;
}

/* While every zone is 0, zones.lua calls no other. */
static const direct_calls calls = {.begin_zone = begin_nothing};
#endif

void phl_open_profile(lua_State *lua)
{
    static const luaL_Reg functions[] = {
        {"thread_name", thread_name}, {"now_ns", now_ns},           {"zone_text", zone_text},
        {"zone_number", zone_number}, {"zone_object", zone_object}, {"zone_color", zone_color},
        {"zone_rename", zone_rename}, {"zone_given", zone_given},   {NULL, NULL},
    };
    static const luaL_Reg internal[] = {
        {"intern_zone", intern_zone}, {"begin_zone", begin_zone}, {"end_zone", end_zone}, {NULL, NULL}};
#ifndef PORTHOLE_DISABLE
    const direct_calls calls = {ph_zone_begin, ph_zone_end, ph_zone_number, ph_zone_text};
#endif
    luaL_setfuncs(lua, functions, 0);
    phl_push_internal(lua);
    luaL_setfuncs(lua, internal, 0);
    *(direct_calls *)lua_newuserdatauv(lua, sizeof calls, 0) = calls;
    lua_setfield(lua, -2, "direct_calls");
    lua_pop(lua, 1);
}

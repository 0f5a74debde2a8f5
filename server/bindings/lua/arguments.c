/* Checking arguments and tables of options. */
#include "arguments.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ID_EXPECTED "id (an integer, or its digits as a string if this Lua's numbers cannot hold it)"

const char *const phl_severities[] = {"info", "warning", "error", NULL};
const char *const phl_states[] = {"off", "ok", "busy", "warning", "error", NULL};
const char *const phl_results[] = {"success", "warning", "failure", NULL};
const char *const phl_policies[] = {"default", "disabled", "on_failure", "always", NULL};

/* Skips the folders if the text starts with a place such as "/home/ada/quest.lua:12". Lua cuts the start off a long
 * path, and puts "..." there. */
static const char *after_folders(const char *text)
{
    bool has_drive = text[0] != '\0' && text[1] == ':' && (text[2] == '\\' || text[2] == '/');
    if (!has_drive && text[0] != '/' && text[0] != '\\' && strncmp(text, "..", 2) != 0) {
        return text;
    }
    const char *name = text;
    for (const char *at = text; *at != '\0' && *at != '\n' && at < text + LUA_IDSIZE; at++) {
        if (*at == '/' || *at == '\\') {
            name = at + 1;
        } else if (*at == ':' && at[1] >= '0' && at[1] <= '9') {
            return name;
        }
    }
    return text;
}

/* A file's path can start the text, a traceback's line (after a tab) or a function's name (after "<"), or follow
 * another location (after ": "). */
const char *phl_push_without_folders(lua_State *lua, int index)
{
    const char *text = after_folders(luaL_tolstring(lua, index, NULL));
    luaL_Buffer out;
    luaL_buffinit(lua, &out);
    while (*text != '\0') {
        size_t size = strcspn(text, "\t< ");
        if (text[size] != '\0') {
            size++;
        }
        luaL_addlstring(&out, text, size);
        bool path_may_follow = text[size - 1] != ' ' || (size > 1 && text[size - 2] == ':');
        text = path_may_follow ? after_folders(text + size) : text + size;
    }
    luaL_pushresult(&out);
    lua_remove(lua, -2);
    return lua_tostring(lua, -1);
}

static bool to_integer(lua_State *lua, int index, lua_Integer *value)
{
    int is_integer = 0;
    *value = lua_tointegerx(lua, index, &is_integer);
    return is_integer && lua_type(lua, index) == LUA_TNUMBER;
}

/* LuaJIT writes its 64-bit integers with "LL" or "ULL" after the digits. */
static bool parse_id(const char *text, uint64_t *id)
{
    bool is_negative = text[0] == '-';
    const char *digits = is_negative ? text + 1 : text;
    if (digits[0] < '0' || digits[0] > '9') {
        return false;
    }
    char *end;
    errno = 0;
    *id = is_negative ? (uint64_t)strtoll(text, &end, 10) : strtoull(text, &end, 10);
    return errno == 0 && (*end == '\0' || strcmp(end, "LL") == 0 || strcmp(end, "ULL") == 0);
}

static bool to_id(lua_State *lua, int index, uint64_t *id)
{
    int type = lua_type(lua, index);
    bool is_cdata = strcmp(lua_typename(lua, type), "cdata") == 0;
    if (type == LUA_TSTRING || is_cdata) {
        bool is_parsed = parse_id(luaL_tolstring(lua, index, NULL), id);
        lua_pop(lua, 1);
        if (is_parsed) {
            return true;
        }
    }
    int is_integer = 0;
    *id = (uint64_t)lua_tointegerx(lua, index, &is_integer);
    return is_integer;
}

static bool to_world(lua_State *lua, int index, ph_world *world)
{
    lua_Integer value = 0;
    bool is_world =
        lua_isnoneornil(lua, index) || (to_integer(lua, index, &value) && value >= 0 && value <= UINT32_MAX);
    *world = (ph_world)value;
    return is_world;
}

static bool to_place(lua_State *lua, int index, ph_ref *place)
{
    *place = ph_in(PH_DEFAULT_WORLD);
    if (!lua_istable(lua, index)) {
        return to_world(lua, index, &place->world);
    }
    index = lua_absindex(lua, index);
    bool has_world = lua_getfield(lua, index, "world") != LUA_TNIL;
    place->has_object = lua_getfield(lua, index, "object") != LUA_TNIL;
    bool is_object_valid = !place->has_object || to_id(lua, -1, &place->object);
    bool is_place = (has_world || place->has_object) && to_world(lua, -2, &place->world) && is_object_valid;
    lua_pop(lua, 2);
    return is_place;
}

ph_world phl_world(lua_State *lua, int argument)
{
    ph_world world;
    luaL_argexpected(lua, to_world(lua, argument, &world), argument, "world");
    return world;
}

ph_ref phl_place(lua_State *lua, int argument)
{
    ph_ref place;
    luaL_argexpected(lua, to_place(lua, argument, &place), argument, "world or object");
    return place;
}

ph_ref phl_object(lua_State *lua, int argument)
{
    ph_ref place;
    luaL_argexpected(lua, to_place(lua, argument, &place) && place.has_object, argument, "object");
    return place;
}

uint64_t phl_id(lua_State *lua, int argument)
{
    uint64_t id;
    luaL_argexpected(lua, to_id(lua, argument, &id), argument, ID_EXPECTED);
    return id;
}

ph_severity phl_severity(lua_State *lua, int argument)
{
    return (ph_severity)luaL_checkoption(lua, argument, NULL, phl_severities);
}

bool phl_boolean(lua_State *lua, int argument)
{
    luaL_checktype(lua, argument, LUA_TBOOLEAN);
    return lua_toboolean(lua, argument);
}

const char *phl_text(lua_State *lua, int argument, size_t *length)
{
    luaL_checkstring(lua, argument);
    if (lua_gettop(lua) > argument) {
        lua_getfield(lua, argument, "format");
        lua_insert(lua, argument);
        int status = lua_pcall(lua, lua_gettop(lua) - argument, 1, 0);
        luaL_argcheck(lua, status == LUA_OK, argument,
                      lua_pushfstring(lua, "its values do not fit the format: %s", luaL_tolstring(lua, -1, NULL)));
    }
    return luaL_checklstring(lua, argument, length);
}

const char *phl_optional_text(lua_State *lua, int argument)
{
    return lua_isnoneornil(lua, argument) ? "" : phl_text(lua, argument, NULL);
}

void phl_push_int64(lua_State *lua, int64_t value)
{
    if (PHL_HAS_INTEGERS) {
        lua_pushinteger(lua, (lua_Integer)value);
    } else if (value >= -PHL_MAX_EXACT_DOUBLE && value <= PHL_MAX_EXACT_DOUBLE) {
        lua_pushnumber(lua, (double)value);
    } else {
        char digits[24];
        snprintf(digits, sizeof digits, "%" PRId64, value);
        lua_pushstring(lua, digits);
    }
}

void phl_push_place(lua_State *lua, ph_ref place)
{
    lua_createtable(lua, 0, 2);
    lua_pushinteger(lua, place.world);
    lua_setfield(lua, -2, "world");
    if (place.has_object) {
        phl_push_int64(lua, (int64_t)place.object);
        lua_setfield(lua, -2, "object");
    }
}

static bool is_listed(const char *names, const char *name)
{
    for (size_t size; *names != '\0'; names += size + (names[size] != '\0')) {
        size = strcspn(names, " ");
        if (size == strlen(name) && strncmp(names, name, size) == 0) {
            return true;
        }
    }
    return false;
}

phl_options phl_options_at(lua_State *lua, int argument, const char *names)
{
    phl_options options = {lua, argument, !lua_isnoneornil(lua, argument)};
    if (!options.is_given) {
        return options;
    }
    luaL_checktype(lua, argument, LUA_TTABLE);
    for (lua_pushnil(lua); lua_next(lua, argument); lua_pop(lua, 1)) {
        if (lua_type(lua, -2) != LUA_TSTRING || !is_listed(names, lua_tostring(lua, -2))) {
            const char *name = luaL_tolstring(lua, -2, NULL);
            phl_bad_field(options, name, lua_pushfstring(lua, "unknown; the fields are %s", names));
        }
    }
    return options;
}

void phl_bad_field(phl_options options, const char *name, const char *problem)
{
    luaL_argerror(options.lua, options.argument, lua_pushfstring(options.lua, "field '%s': %s", name, problem));
}

static void fail_for_type(phl_options options, const char *name, const char *expected, int found)
{
    phl_bad_field(options, name,
                  lua_pushfstring(options.lua, "%s expected, got %s", expected, lua_typename(options.lua, found)));
}

/* The access is raw, so the value is really in the table, which keeps it alive once it is popped. */
bool phl_push_field(phl_options options, const char *name, int type)
{
    if (!options.is_given) {
        return false;
    }
    lua_pushstring(options.lua, name);
    int found = lua_rawget(options.lua, options.argument);
    if (found == LUA_TNIL) {
        lua_pop(options.lua, 1);
    } else if (type != LUA_TNONE && found != type) {
        fail_for_type(options, name, lua_typename(options.lua, type), found);
    }
    return found != LUA_TNIL;
}

void phl_require_field(phl_options options, const char *name, int type)
{
    if (!phl_push_field(options, name, type)) {
        fail_for_type(options, name, type != LUA_TNONE ? lua_typename(options.lua, type) : "value", LUA_TNIL);
    }
    lua_pop(options.lua, 1);
}

const char *phl_string_field(phl_options options, const char *name)
{
    if (!phl_push_field(options, name, LUA_TSTRING)) {
        return NULL;
    }
    const char *value = lua_tostring(options.lua, -1);
    lua_pop(options.lua, 1);
    return value;
}

double phl_number_field(phl_options options, const char *name, double fallback)
{
    if (!phl_push_field(options, name, LUA_TNUMBER)) {
        return fallback;
    }
    double value = lua_tonumber(options.lua, -1);
    lua_pop(options.lua, 1);
    return value;
}

int64_t phl_integer_field(phl_options options, const char *name, int64_t min, int64_t max)
{
    lua_Integer value = 0;
    if (phl_push_field(options, name, LUA_TNUMBER)) {
        if (!to_integer(options.lua, -1, &value) || value < min || value > max) {
            char problem[80];
            snprintf(problem, sizeof problem, "integer from %" PRId64 " to %" PRId64 " expected", min, max);
            phl_bad_field(options, name, problem);
        }
        lua_pop(options.lua, 1);
    }
    return value;
}

uint64_t phl_id_field(phl_options options, const char *name)
{
    uint64_t id = 0;
    if (phl_push_field(options, name, LUA_TNONE)) {
        if (!to_id(options.lua, -1, &id)) {
            fail_for_type(options, name, ID_EXPECTED, lua_type(options.lua, -1));
        }
        lua_pop(options.lua, 1);
    }
    return id;
}

bool phl_boolean_field(phl_options options, const char *name)
{
    if (!phl_push_field(options, name, LUA_TBOOLEAN)) {
        return false;
    }
    bool value = lua_toboolean(options.lua, -1);
    lua_pop(options.lua, 1);
    return value;
}

int phl_choice_field(phl_options options, const char *name, const char *const *choices)
{
    const char *value = phl_string_field(options, name);
    int index = 0;
    while (value != NULL && choices[index] != NULL && strcmp(choices[index], value) != 0) {
        index++;
    }
    if (choices[index] == NULL) {
        phl_bad_field(options, name, lua_pushfstring(options.lua, "invalid option '%s'", value));
    }
    return index;
}

ph_ref phl_place_field(phl_options options, const char *name)
{
    ph_ref place = ph_in(PH_DEFAULT_WORLD);
    if (phl_push_field(options, name, LUA_TNONE)) {
        if (!to_place(options.lua, -1, &place)) {
            fail_for_type(options, name, "world or object", lua_type(options.lua, -1));
        }
        lua_pop(options.lua, 1);
    }
    return place;
}

const char *phl_hold_string(phl_options options, const char *name, lua_Integer slot)
{
    const char *given = phl_string_field(options, name);
    lua_pushstring(options.lua, given != NULL ? given : "");
    const char *held = lua_tostring(options.lua, -1);
    lua_rawseti(options.lua, -2, slot);
    return held;
}

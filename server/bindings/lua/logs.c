/* The Lua functions for text logs and soft assertions. */
#include "module.h"

#define INDENT "porthole.Indent"

static int log_from(lua_State *lua, ph_ref object, int first, bool has_stack)
{
    ph_log_channel channel = (ph_log_channel)luaL_checkinteger(lua, first);
    ph_severity severity = phl_severity(lua, first + 1);
    size_t length;
    const char *text = phl_text(lua, first + 2, &length);
    if (has_stack) {
        lua_pushlstring(lua, text, length);
        luaL_traceback(lua, lua, "", 1);
        phl_push_without_folders(lua, -1);
        lua_remove(lua, -2);
        lua_concat(lua, 2);
        text = lua_tolstring(lua, -1, &length);
    }
    lua_Debug frame;
    ph_site site = phl_site(lua, &frame);
    phl_stack stack;
    phl_stack_begin(lua, &site, severity, &stack);
    ph_log_text(&site, object, channel, severity, text, length);
    ph_stack_end();
    return 0;
}

static int log_line(lua_State *lua)
{
    return log_from(lua, ph_in(PH_DEFAULT_WORLD), 1, false);
}

static int log_object(lua_State *lua)
{
    return log_from(lua, phl_object(lua, 1), 2, false);
}

static int log_stack(lua_State *lua)
{
    return log_from(lua, ph_in(PH_DEFAULT_WORLD), 1, true);
}

static int log_channel(lua_State *lua)
{
    phl_options options = phl_options_at(lua, 1, "name short_id icon");
    phl_require_field(options, "name", LUA_TSTRING);
    ph_log_channel_desc desc = {phl_string_field(options, "name"), phl_string_field(options, "short_id"),
                                phl_string_field(options, "icon")};
    ph_log_channel channel = ph_log_channel_add(&desc);
    lua_pushinteger(lua, channel != 0 ? channel : PH_CHANNEL_GAME);
    if (channel != 0) {
        return 1;
    }
    lua_pushstring(lua, ph_last_error());
    return 2;
}

static int log_push(lua_State *lua)
{
    (void)lua;
    ph_log_push();
    return 0;
}

static int log_pop(lua_State *lua)
{
    (void)lua;
    ph_log_pop();
    return 0;
}

static int end_indent(lua_State *lua)
{
    bool *has_ended = luaL_checkudata(lua, 1, INDENT);
    if (!*has_ended) {
        *has_ended = true;
        ph_log_pop();
    }
    return 0;
}

/* Returns an object for a to-be-closed variable, which pops the indent when its scope ends. */
static int log_scope(lua_State *lua)
{
    phl_new(lua, INDENT, sizeof(bool));
    ph_log_push();
    return 1;
}

static int ensure(lua_State *lua)
{
    ph_ref where = phl_place(lua, 1);
    luaL_checkany(lua, 2);
    if (!lua_toboolean(lua, 2)) {
        const char *text = phl_optional_text(lua, 3);
        lua_Debug frame;
        ph_site site = phl_site(lua, &frame);
        const char *format = *text != '\0' ? "%s" : "";
        phl_stack stack;
        phl_stack_begin(lua, &site, PH_ERROR, &stack);
        ph_ensure_failed_at(&site, where, "", format, text);
        ph_stack_end();
    }
    lua_settop(lua, 2);
    return 1;
}

void phl_open_logs(lua_State *lua)
{
    static const luaL_Reg methods[] = {{"finish", end_indent}, {"__close", end_indent}, {NULL, NULL}};
    static const luaL_Reg functions[] = {
        {"log", log_line},      {"log_object", log_object}, {"log_stack", log_stack}, {"log_channel", log_channel},
        {"log_push", log_push}, {"log_pop", log_pop},       {"log_scope", log_scope}, {"ensure", ensure},
        {NULL, NULL},
    };
    static const char *const channels[] = {
        [PH_CHANNEL_CORE] = "CORE", [PH_CHANNEL_EDITOR] = "EDITOR", [PH_CHANNEL_GAME] = "GAME"};
    phl_define_class(lua, INDENT, methods);
    luaL_setfuncs(lua, functions, 0);
    for (ph_log_channel channel = PH_CHANNEL_CORE; channel <= PH_CHANNEL_GAME; channel++) {
        lua_pushinteger(lua, channel);
        lua_setfield(lua, -2, channels[channel]);
    }
}

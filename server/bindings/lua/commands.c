/* Console commands that are written in Lua, and running a console line from a script. */
#include "module.h"

#include <string.h>

#define COMMAND "porthole.Command"
#define CALL "porthole.Call"

#define SPACES " \t\r\n"

/* The length of the first parameter, which may have a quoted default: `name:string="Blue 1"`. The library has already
 * checked the syntax. */
static size_t parameter_size(const char *params)
{
    const char *at = params + strcspn(params, "=" SPACES);
    if (at[0] == '=' && (at[1] == '"' || at[1] == '\'')) {
        char quote = at[1];
        for (at += 2; *at != quote && *at != '\0';) {
            bool is_escape = at[0] == '\\' && (at[1] == quote || at[1] == '\\');
            at += is_escape ? 2 : 1;
        }
    }
    return (size_t)(at - params) + strcspn(at, SPACES);
}

static bool is_type(const char *type, const char *name)
{
    return strcspn(type, "=?" SPACES) == strlen(name) && strncmp(type, name, strlen(name)) == 0;
}

/* Pushes one argument as its Lua type. `type` points into the list of parameters, and is not terminated after the
 * type. */
static void push_argument(lua_State *lua, const ph_call *call, const char *name, const char *type)
{
    if (type[strcspn(type, "=?" SPACES)] == '?' && !ph_arg_is_given(call, name)) {
        lua_pushnil(lua);
    } else if (is_type(type, "bool")) {
        lua_pushboolean(lua, ph_arg_bool(call, name));
    } else if (is_type(type, "int")) {
        phl_push_int64(lua, ph_arg_int(call, name));
    } else if (is_type(type, "float")) {
        lua_pushnumber(lua, ph_arg_float(call, name));
    } else if (is_type(type, "object")) {
        phl_push_place(lua, ph_obj(ph_call_world(call), ph_arg_object(call, name)));
    } else {
        lua_pushstring(lua, ph_arg_string(call, name));
    }
}

static void push_arguments(lua_State *lua, const ph_call *call, const char *params)
{
    lua_newtable(lua);
    for (; *(params += strspn(params, SPACES)) != '\0'; params += parameter_size(params)) {
        size_t size = strcspn(params, ":");
        lua_pushlstring(lua, params, size);
        push_argument(lua, call, lua_tostring(lua, -1), params + size + (params[size] == ':'));
        lua_rawset(lua, -3);
    }
}

/* Runs through phl_call_back. A command's user value is a table of its function, parameters, name and help. */
static int call_run(lua_State *lua)
{
    ph_call *call = lua_touserdata(lua, 2);
    lua_rawgeti(lua, 1, 2);
    lua_rawgeti(lua, 1, 1);
    push_arguments(lua, call, lua_tostring(lua, -2));
    phl_call_with_loan(lua, CALL, call, 1);
    return 0;
}

static void fail_call(void *call, const char *message)
{
    ph_call_fail(call, "%s", message);
}

static void run(ph_call *call, void *user)
{
    phl_call_back(user, call_run, call, fail_call);
}

static int call_print(lua_State *lua)
{
    ph_call *call = phl_borrow(lua, CALL);
    const char *text = phl_text(lua, 2, NULL);
    ph_call_print(call, "%s", text);
    return 0;
}

static int call_fail(lua_State *lua)
{
    ph_call *call = phl_borrow(lua, CALL);
    fail_call(call, phl_text(lua, 2, NULL));
    return 0;
}

static int call_world(lua_State *lua)
{
    const ph_call *call = phl_borrow(lua, CALL);
    lua_pushinteger(lua, ph_call_world(call));
    return 1;
}

static void remove_command_from_porthole(phl_kept *self)
{
    ph_command_remove(self->handle);
}

static int command(lua_State *lua)
{
    phl_options options = phl_options_at(lua, 1, "name params help run world server_only");
    phl_require_field(options, "name", LUA_TSTRING);
    ph_command_desc desc = {.world = (ph_world)phl_integer_field(options, "world", 0, UINT32_MAX),
                            .server_only = phl_boolean_field(options, "server_only")};
    if (!desc.server_only) {
        phl_require_field(options, "run", LUA_TFUNCTION);
    }
    phl_kept *self = desc.user = phl_new(lua, COMMAND, sizeof *self);
    lua_newtable(lua);
    if (phl_push_field(options, "run", LUA_TFUNCTION)) {
        lua_rawseti(lua, -2, 1);
        desc.run = run;
    }
    desc.params = phl_hold_string(options, "params", 2);
    desc.name = phl_hold_string(options, "name", 3);
    desc.help = phl_hold_string(options, "help", 4);
    lua_setiuservalue(lua, -2, 1);
    if (phl_keep(lua, self, remove_command_from_porthole)) {
        self->handle = ph_command_add(&desc);
    }
    return phl_return_kept(lua, self);
}

static int remove_command(lua_State *lua)
{
    phl_release(lua, luaL_checkudata(lua, 1, COMMAND));
    return 0;
}

static int console_run(lua_State *lua)
{
    ph_world world = phl_world(lua, 1);
    const char *line = luaL_checkstring(lua, 2);
    return phl_push_status(lua, ph_console_run(world, line));
}

void phl_open_commands(lua_State *lua)
{
    static const luaL_Reg call_methods[] = {
        {"print", call_print}, {"fail", call_fail}, {"world", call_world}, {NULL, NULL}};
    static const luaL_Reg command_methods[] = {{"remove", remove_command}, {"__close", remove_command}, {NULL, NULL}};
    static const luaL_Reg functions[] = {{"command", command}, {"console_run", console_run}, {NULL, NULL}};
    phl_define_class(lua, CALL, call_methods);
    phl_define_class(lua, COMMAND, command_methods);
    luaL_setfuncs(lua, functions, 0);
}

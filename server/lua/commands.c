/* Commands and variables. */
#include "module.h"

#include <string.h>

#define COMMAND "porthole.Command"
#define CALL "porthole.Call"
#define VARIABLE "porthole.Variable"

#define SPACES " \t\r\n"

/* Where a parameter ends, as in `name:string="Blue 1"`. Porthole has checked it. */
static size_t parameter_size(const char *params)
{
    const char *at = params + strcspn(params, "=" SPACES);
    if (at[0] == '=' && (at[1] == '"' || at[1] == '\'')) {
        char quote = at[1];
        for (at += 2; *at != quote && *at != '\0';) {
            at += at[0] == '\\' && (at[1] == quote || at[1] == '\\') ? 2 : 1;
        }
    }
    return (size_t)(at - params) + strcspn(at, SPACES);
}

static bool is_type(const char *type, const char *name)
{
    return strcspn(type, "=?" SPACES) == strlen(name) && strncmp(type, name, strlen(name)) == 0;
}

/* `type` goes on to the end of all the parameters. */
static void push_argument(lua_State *lua, const ph_call *call, const char *name, const char *type)
{
    if (type[strcspn(type, "=?" SPACES)] == '?' && !ph_arg_is_given(call, name)) {
        lua_pushnil(lua);
    } else if (is_type(type, "bool")) {
        lua_pushboolean(lua, ph_arg_bool(call, name));
    } else if (is_type(type, "int")) {
        lua_pushinteger(lua, ph_arg_int(call, name));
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
        push_argument(lua, call, lua_pushlstring(lua, params, size), params + size + (params[size] == ':'));
        lua_rawset(lua, -3);
    }
}

/* A command's user value has its function and its parameters. */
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

/* Copies a field into the table on top of the stack, so that its string lasts as long as that does. */
static const char *hold_string(phl_options options, const char *name, lua_Integer slot)
{
    const char *given = phl_string_field(options, name);
    const char *held = lua_pushstring(options.lua, given != NULL ? given : "");
    lua_rawseti(options.lua, -2, slot);
    return held;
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
    desc.params = hold_string(options, "params", 2);
    desc.name = hold_string(options, "name", 3);
    desc.help = hold_string(options, "help", 4);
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

typedef struct script_variable {
    phl_kept kept;
    ph_variable variable;
} script_variable;

static void remove_variable_from_porthole(phl_kept *self)
{
    ph_variable_remove(&((script_variable *)self)->variable);
}

/* Its type is that of the default. The table that holds its strings is on top of the stack. */
static void read_default(phl_options options, ph_variable *variable)
{
    lua_State *lua = options.lua;
    phl_push_field(options, "default", LUA_TNONE);
    int type = lua_type(lua, -1);
    bool is_integer = lua_isinteger(lua, -1);
    variable->default_number = type == LUA_TBOOLEAN  ? lua_toboolean(lua, -1)
                               : type == LUA_TNUMBER ? lua_tonumber(lua, -1)
                                                     : 0;
    lua_pop(lua, 1);
    variable->default_string = type == LUA_TSTRING ? hold_string(options, "default", 3) : "";
    if (type == LUA_TNUMBER) {
        variable->type = is_integer ? PH_VARIABLE_INT : PH_VARIABLE_FLOAT;
    } else if (type == LUA_TBOOLEAN || type == LUA_TSTRING) {
        variable->type = type == LUA_TSTRING ? PH_VARIABLE_STRING : PH_VARIABLE_BOOL;
    } else {
        phl_bad_field(options, "default", "boolean, number or string expected");
    }
    variable->number = variable->default_number;
    variable->string = variable->default_string;
}

static int add_variable(lua_State *lua)
{
    phl_options options = phl_options_at(lua, 1, "name default min max help");
    phl_require_field(options, "name", LUA_TSTRING);
    phl_require_field(options, "default", LUA_TNONE);
    script_variable *self = phl_new(lua, VARIABLE, sizeof *self);
    lua_newtable(lua);
    self->variable.name = hold_string(options, "name", 1);
    self->variable.help = hold_string(options, "help", 2);
    read_default(options, &self->variable);
    lua_setiuservalue(lua, -2, 1);
    if (phl_push_field(options, "min", LUA_TNUMBER) || phl_push_field(options, "max", LUA_TNUMBER)) {
        lua_pop(lua, 1);
        phl_require_field(options, "min", LUA_TNUMBER);
        phl_require_field(options, "max", LUA_TNUMBER);
    }
    self->variable.min = phl_number_field(options, "min", 0);
    self->variable.max = phl_number_field(options, "max", 0);
    if (phl_keep(lua, &self->kept, remove_variable_from_porthole)) {
        self->kept.handle = ph_variable_add(&self->variable) == PH_OK;
    }
    return phl_return_kept(lua, &self->kept);
}

static int get_variable(lua_State *lua)
{
    const ph_variable *variable = &((const script_variable *)luaL_checkudata(lua, 1, VARIABLE))->variable;
    lua_Integer integer;
    if (variable->type == PH_VARIABLE_STRING) {
        lua_pushstring(lua, ph_variable_string(variable));
    } else if (variable->type == PH_VARIABLE_BOOL) {
        lua_pushboolean(lua, ph_variable_bool(variable));
    } else if (variable->type == PH_VARIABLE_INT && lua_numbertointeger(ph_variable_double(variable), &integer)) {
        lua_pushinteger(lua, integer);
    } else {
        lua_pushnumber(lua, ph_variable_double(variable));
    }
    return 1;
}

static int remove_variable(lua_State *lua)
{
    phl_release(lua, luaL_checkudata(lua, 1, VARIABLE));
    return 0;
}

void phl_open_commands(lua_State *lua)
{
    static const luaL_Reg call_methods[] = {
        {"print", call_print}, {"fail", call_fail}, {"world", call_world}, {NULL, NULL}};
    static const luaL_Reg command_methods[] = {{"remove", remove_command}, {"__close", remove_command}, {NULL, NULL}};
    static const luaL_Reg variable_methods[] = {
        {"get", get_variable}, {"remove", remove_variable}, {"__close", remove_variable}, {NULL, NULL}};
    static const luaL_Reg functions[] = {
        {"command", command}, {"variable", add_variable}, {"console_run", console_run}, {NULL, NULL}};
    phl_define_class(lua, CALL, call_methods);
    phl_define_class(lua, COMMAND, command_methods);
    phl_define_class(lua, VARIABLE, variable_methods);
    luaL_setfuncs(lua, functions, 0);
}

/* Console variables that are defined in Lua. The ph_variable lives inside the script's object. */
#include "module.h"

#define VARIABLE "porthole.Variable"

typedef struct script_variable {
    phl_kept kept;
    ph_variable variable;
} script_variable;

static void remove_variable_from_porthole(phl_kept *self)
{
    ph_variable_remove(&((script_variable *)self)->variable);
}

/* Reads the default, which also decides the variable's type. The table that holds its strings is on top of the
 * stack. */
static void read_default(phl_options options, ph_variable *variable)
{
    lua_State *lua = options.lua;
    bool wants_integer = phl_boolean_field(options, "integer");
    phl_push_field(options, "default", LUA_TNONE);
    int type = lua_type(lua, -1);
    variable->default_string = "";
    variable->default_number = 0;
    if (type == LUA_TNUMBER) {
        /* Before Lua 5.3, 5.0 cannot be told from 5. */
        bool is_integer = wants_integer || (PHL_HAS_INTEGERS && lua_isinteger(lua, -1));
        variable->type = is_integer ? PH_VARIABLE_INT : PH_VARIABLE_FLOAT;
        variable->default_number = lua_tonumber(lua, -1);
    } else if (type == LUA_TBOOLEAN) {
        variable->type = PH_VARIABLE_BOOL;
        variable->default_number = lua_toboolean(lua, -1);
    } else if (type != LUA_TSTRING) {
        phl_bad_field(options, "default", "boolean, number or string expected");
    }
    lua_pop(lua, 1);
    if (type == LUA_TSTRING) {
        variable->type = PH_VARIABLE_STRING;
        variable->default_string = phl_hold_string(options, "default", 3);
    }
    variable->number = variable->default_number;
    variable->string = variable->default_string;
}

static int add_variable(lua_State *lua)
{
    phl_options options = phl_options_at(lua, 1, "name default integer min max help");
    phl_require_field(options, "name", LUA_TSTRING);
    phl_require_field(options, "default", LUA_TNONE);
    script_variable *self = phl_new(lua, VARIABLE, sizeof *self);
    lua_newtable(lua);
    self->variable.name = phl_hold_string(options, "name", 1);
    self->variable.help = phl_hold_string(options, "help", 2);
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
    if (variable->type == PH_VARIABLE_STRING) {
        lua_pushstring(lua, ph_variable_string(variable));
    } else if (variable->type == PH_VARIABLE_BOOL) {
        lua_pushboolean(lua, ph_variable_bool(variable));
    } else {
        lua_pushnumber(lua, ph_variable_double(variable));
        int is_whole;
        lua_Integer integer = lua_tointegerx(lua, -1, &is_whole);
        if (variable->type == PH_VARIABLE_INT && is_whole) {
            lua_pushinteger(lua, integer);
        }
    }
    return 1;
}

static int set_variable(lua_State *lua)
{
    ph_variable *variable = &((script_variable *)luaL_checkudata(lua, 1, VARIABLE))->variable;
    if (variable->type == PH_VARIABLE_STRING) {
        const char *text = luaL_checkstring(lua, 2);
        return phl_push_status(lua, ph_variable_set_string(variable, text));
    }
    double number = variable->type == PH_VARIABLE_BOOL ? phl_boolean(lua, 2) : luaL_checknumber(lua, 2);
    return phl_push_status(lua, ph_variable_set(variable, number));
}

static int remove_variable(lua_State *lua)
{
    phl_release(lua, luaL_checkudata(lua, 1, VARIABLE));
    return 0;
}

void phl_open_variables(lua_State *lua)
{
    static const luaL_Reg methods[] = {{"get", get_variable},
                                       {"set", set_variable},
                                       {"remove", remove_variable},
                                       {"__close", remove_variable},
                                       {NULL, NULL}};
    static const luaL_Reg functions[] = {{"variable", add_variable}, {NULL, NULL}};
    phl_define_class(lua, VARIABLE, methods);
    luaL_setfuncs(lua, functions, 0);
}

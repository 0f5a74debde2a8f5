/* The Lua functions for the write trace: stages, explicit writes, and the moments at which tracked tables are read. */
#include "module.h"

#define STAGE "porthole.Stage"

typedef struct script_stage {
    ph_stage handle;
    ph_world world;
} script_stage;

static int stage(lua_State *lua)
{
    ph_world world = phl_world(lua, 1);
    const char *name = luaL_checkstring(lua, 2);
    script_stage *self = phl_new(lua, STAGE, sizeof *self);
    phl_call_internal(lua, "copy_tables", world);
    *self = (script_stage){ph_stage_begin(world, name), world};
    if (self->handle != 0) {
        lua_pushvalue(lua, -1);
        phl_call_internal_on_top(lua, "stage_has_begun");
    }
    return 1;
}

static int finish_stage(lua_State *lua)
{
    script_stage *self = luaL_checkudata(lua, 1, STAGE);
    if (self->handle != 0) {
        phl_call_internal(lua, "copy_tables", self->world);
        ph_stage_end(self->handle);
        self->handle = 0;
        lua_pushvalue(lua, 1);
        phl_call_internal_on_top(lua, "stage_has_ended");
    }
    return 0;
}

static int sync_tables(lua_State *lua)
{
    ph_world world = phl_world(lua, 1);
    phl_call_internal(lua, "copy_edits", world);
    phl_call_internal(lua, "copy_tables", world);
    return 0;
}

/* A number is a double whether or not Lua holds it as an integer, so that a field keeps one type. */
static int wrote(lua_State *lua)
{
    ph_ref object = phl_object(lua, 1);
    lua_Debug frame;
    ph_site site = phl_site(lua, &frame);
    site.category = luaL_checkstring(lua, 2);
    if (lua_isboolean(lua, 3)) {
        ph_wrote_at(&site, object, PH_BOOL, &(bool){lua_toboolean(lua, 3)}, 1);
    } else {
        luaL_argexpected(lua, lua_type(lua, 3) == LUA_TNUMBER, 3, "number or boolean");
        ph_wrote_at(&site, object, PH_F64, &(double){lua_tonumber(lua, 3)}, 1);
    }
    return 0;
}

void phl_open_trace(lua_State *lua)
{
    static const luaL_Reg methods[] = {{"finish", finish_stage}, {"__close", finish_stage}, {NULL, NULL}};
    static const luaL_Reg functions[] = {{"stage", stage}, {"wrote", wrote}, {"sync", sync_tables}, {NULL, NULL}};
    phl_define_class(lua, STAGE, methods);
    luaL_setfuncs(lua, functions, 0);
}

/* The Lua functions for drawing, anchors, draw channels and draw on request. */
#include "module.h"
#include "shapes.h"

static int draw(lua_State *lua)
{
    ph_ref where = phl_place(lua, 1);
    phl_drawing drawing;
    phl_read_drawing(lua, 2, &drawing);
    lua_Debug frame;
    ph_site site = phl_site(lua, &frame);
    ph_draw_at(&site, where, &drawing.shape, drawing.modifiers);
    phl_finish_drawing(&drawing);
    return 0;
}

static int draw_remove(lua_State *lua)
{
    ph_world world = phl_world(lua, 1);
    uint64_t group = phl_id(lua, 2);
    ph_draw_remove(world, group);
    return 0;
}

static int draw_set_frame_time(lua_State *lua)
{
    ph_world world = phl_world(lua, 1);
    double seconds = luaL_checknumber(lua, 2);
    ph_draw_set_frame_time(world, seconds);
    return 0;
}

static int anchor_set(lua_State *lua)
{
    ph_ref object = phl_object(lua, 1);
    ph_transform transform = phl_transform(lua, 2);
    ph_anchor_set(object, transform);
    return 0;
}

static int anchor_remove(lua_State *lua)
{
    ph_ref object = phl_object(lua, 1);
    ph_anchor_remove(object);
    return 0;
}

static int draw_channel(lua_State *lua)
{
    const char *name = luaL_checkstring(lua, 1);
    ph_color color = (ph_color)luaL_optinteger(lua, 2, PH_WHITE);
    lua_pushinteger(lua, ph_draw_channel_add(name, color));
    return 1;
}

static int draw_channel_set_on(lua_State *lua)
{
    ph_draw_channel channel = (ph_draw_channel)luaL_checkinteger(lua, 1);
    bool is_on = phl_boolean(lua, 2);
    ph_draw_channel_set_on(channel, is_on);
    return 0;
}

static int draw_channel_is_on(lua_State *lua)
{
    ph_draw_channel channel = (ph_draw_channel)luaL_checkinteger(lua, 1);
    lua_pushboolean(lua, ph_draw_channel_is_on(channel));
    return 1;
}

static int should_draw(lua_State *lua)
{
    ph_ref object = phl_object(lua, 1);
    uint64_t node = luaL_opt(lua, phl_id, 2, 0);
    lua_pushboolean(lua, ph_should_draw_node(object, node));
    return 1;
}

static int request_draw(lua_State *lua)
{
    ph_ref object = phl_object(lua, 1);
    uint64_t node = luaL_opt(lua, phl_id, 2, 0);
    ph_request_draw_node(object, node);
    return 0;
}

void phl_open_drawing(lua_State *lua)
{
    static const luaL_Reg functions[] = {
        {"draw", draw},
        {"draw_remove", draw_remove},
        {"draw_set_frame_time", draw_set_frame_time},
        {"anchor_set", anchor_set},
        {"anchor_remove", anchor_remove},
        {"draw_channel", draw_channel},
        {"draw_channel_set_on", draw_channel_set_on},
        {"draw_channel_is_on", draw_channel_is_on},
        {"should_draw", should_draw},
        {"request_draw", request_draw},
        {NULL, NULL},
    };
    static const struct {
        const char *name;
        ph_color color;
    } colors[] = {
        {"WHITE", PH_WHITE},   {"GRAY", PH_GRAY},   {"BLACK", PH_BLACK}, {"RED", PH_RED},   {"ORANGE", PH_ORANGE},
        {"YELLOW", PH_YELLOW}, {"GREEN", PH_GREEN}, {"CYAN", PH_CYAN},   {"BLUE", PH_BLUE}, {"PURPLE", PH_PURPLE},
    };
    phl_define_pen(lua);
    luaL_setfuncs(lua, functions, 0);
    for (size_t i = 0; i < sizeof colors / sizeof *colors; i++) {
        lua_pushinteger(lua, colors[i].color);
        lua_setfield(lua, -2, colors[i].name);
    }
}

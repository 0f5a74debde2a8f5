/* The Lua functions for drawing Porthole's shapes and its overlay in the game's own renderer. */
#include "module.h"
#include "shapes.h"

static void set_number(lua_State *lua, const char *name, double number)
{
    lua_pushnumber(lua, number);
    lua_setfield(lua, -2, name);
}

static void set_numbers(lua_State *lua, const char *name, const double *numbers, int count)
{
    lua_createtable(lua, count, 0);
    for (int i = 0; i < count; i++) {
        lua_pushnumber(lua, numbers[i]);
        lua_rawseti(lua, -2, i + 1);
    }
    lua_setfield(lua, -2, name);
}

static void set_point(lua_State *lua, const char *name, ph_vec3 point)
{
    set_numbers(lua, name, (const double[]){point.x, point.y, point.z}, 3);
}

static void set_color(lua_State *lua, const char *name, ph_rgba color)
{
    set_numbers(lua, name, (const double[]){color.r / 255.0, color.g / 255.0, color.b / 255.0, color.a / 255.0}, 4);
}

/* Pushes a table with what lines, triangles and texts have in common. */
static void push_item(lua_State *lua, ph_rgba color, bool is_on_screen)
{
    lua_createtable(lua, 0, 5);
    set_color(lua, "color", color);
    lua_pushboolean(lua, is_on_screen);
    lua_setfield(lua, -2, "is_on_screen");
}

static void push_lines(lua_State *lua, const ph_draw_list *list)
{
    lua_newtable(lua);
    for (size_t i = 0; i < list->line_count; i++) {
        const ph_draw_line *line = &list->lines[i];
        push_item(lua, line->color, line->is_on_screen);
        set_point(lua, "from", line->from);
        set_point(lua, "to", line->to);
        set_number(lua, "width_px", line->width_px);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
}

static void push_triangles(lua_State *lua, const ph_draw_list *list)
{
    lua_newtable(lua);
    for (size_t i = 0; i < list->triangle_count; i++) {
        const ph_draw_triangle *triangle = &list->triangles[i];
        push_item(lua, triangle->color, triangle->is_on_screen);
        set_point(lua, "a", triangle->corners[0]);
        set_point(lua, "b", triangle->corners[1]);
        set_point(lua, "c", triangle->corners[2]);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
}

static void push_texts(lua_State *lua, const ph_draw_list *list)
{
    lua_newtable(lua);
    for (size_t i = 0; i < list->text_count; i++) {
        const ph_draw_text *text = &list->texts[i];
        push_item(lua, text->color, text->is_on_screen);
        lua_pushstring(lua, text->text);
        lua_setfield(lua, -2, "text");
        set_point(lua, "at", text->at);
        set_color(lua, "background", text->background);
        set_number(lua, "down_px", text->down_px);
        set_number(lua, "align_x", text->align_x);
        set_number(lua, "align_y", text->align_y);
        set_number(lua, "size_px", text->size_px);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
}

static int return_list(lua_State *lua, const ph_draw_list *list)
{
    lua_createtable(lua, 0, 4);
    push_lines(lua, list);
    lua_setfield(lua, -2, "lines");
    push_triangles(lua, list);
    lua_setfield(lua, -2, "triangles");
    push_texts(lua, list);
    lua_setfield(lua, -2, "texts");
    phl_push_int64(lua, (int64_t)list->left_out);
    lua_setfield(lua, -2, "left_out");
    return 1;
}

static ph_view view_at(lua_State *lua, int argument)
{
    phl_options options = phl_options_at(lua, argument, "units_per_pixel is_perspective eye forward");
    ph_view view = {.units_per_pixel = (float)phl_number_field(options, "units_per_pixel", 0),
                    .is_perspective = phl_boolean_field(options, "is_perspective")};
    view.eye = phl_vector_field(options, "eye");
    view.forward = phl_vector_field(options, "forward");
    return view;
}

static int draw_list_enable(lua_State *lua)
{
    ph_world world = phl_world(lua, 1);
    return phl_push_status(lua, ph_draw_list_enable(world));
}

static int draw_list(lua_State *lua)
{
    ph_world world = phl_world(lua, 1);
    ph_view view = view_at(lua, 2);
    return return_list(lua, ph_draw_list_get(world, &view));
}

static int overlay(lua_State *lua)
{
    ph_world world = phl_world(lua, 1);
    const char *categories = luaL_optstring(lua, 2, NULL);
    ph_view view = view_at(lua, 3);
    return return_list(lua, ph_overlay_get(world, categories, &view));
}

static int overlay_set_player(lua_State *lua)
{
    ph_ref object = phl_place(lua, 1);
    ph_overlay_set_player(object);
    return 0;
}

static int overlay_select(lua_State *lua)
{
    ph_ref object = phl_place(lua, 1);
    ph_overlay_select(object);
    return 0;
}

void phl_open_draw_lists(lua_State *lua)
{
    static const luaL_Reg functions[] = {
        {"draw_list_enable", draw_list_enable},     {"draw_list", draw_list},           {"overlay", overlay},
        {"overlay_set_player", overlay_set_player}, {"overlay_select", overlay_select}, {NULL, NULL},
    };
    luaL_setfuncs(lua, functions, 0);
}

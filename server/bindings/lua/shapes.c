/* Reads shapes, modifiers and vectors from a script's arguments. */
#include "shapes.h"

#include "module.h"

#define PEN "porthole.Pen"

enum { MAX_CORNERS = 1024 };

/* The names of the shapes, in the order of ph_shape_kind. */
static const char *const kinds[] = {"point", "line",    "arrow",  "vector",         "connection", "circle",
                                    "arc",   "box",     "sphere", "plane",          "cone",       "capsule",
                                    "axes",  "polygon", "text",   "screen_message", NULL};
/* A letter for each argument of a shape: vector, quaternion, number, string, or list of corners. */
static const char *const signatures[] = {
    [PH_SHAPE_POINT] = "v",       [PH_SHAPE_LINE] = "vv",    [PH_SHAPE_ARROW] = "vv", [PH_SHAPE_VECTOR] = "vv",
    [PH_SHAPE_CONNECTION] = "vv", [PH_SHAPE_CIRCLE] = "vvn", [PH_SHAPE_ARC] = "vvvn", [PH_SHAPE_BOX] = "vv",
    [PH_SHAPE_SPHERE] = "vn",     [PH_SHAPE_PLANE] = "vvn",  [PH_SHAPE_CONE] = "vvn", [PH_SHAPE_CAPSULE] = "vvn",
    [PH_SHAPE_AXES] = "vqn",      [PH_SHAPE_POLYGON] = "c",  [PH_SHAPE_TEXT] = "vs",  [PH_SHAPE_SCREEN_MESSAGE] = "s",
    [PH_SHAPE_CUSTOM] = "",
};

/* Reads a vector's components by name, as a game's own vector class has them, or else by position. z may be left
 * out. */
static bool to_floats(lua_State *lua, int index, float *out, int count)
{
    static const char *const names[] = {"x", "y", "z", "w"};
    index = lua_absindex(lua, index);
    bool is_table = lua_istable(lua, index);
    bool is_whole = is_table || lua_type(lua, index) == LUA_TUSERDATA;
    for (int i = 0; i < count && is_whole; i++) {
        int type = lua_getfield(lua, index, names[i]);
        if (type == LUA_TNIL && is_table) {
            lua_pop(lua, 1);
            type = lua_geti(lua, index, i + 1);
        }
        is_whole = type == LUA_TNUMBER || (type == LUA_TNIL && i == 2 && count == 3);
        out[i] = (float)lua_tonumber(lua, -1);
        lua_pop(lua, 1);
    }
    return is_whole;
}

ph_vec3 phl_vector_field(phl_options options, const char *name)
{
    float values[3] = {0};
    if (phl_push_field(options, name, LUA_TNONE)) {
        if (!to_floats(options.lua, -1, values, 3)) {
            phl_bad_field(options, name, "vector expected");
        }
        lua_pop(options.lua, 1);
    }
    return ph_xyz(values[0], values[1], values[2]);
}

static void read_corners(lua_State *lua, int argument, ph_shape *shape)
{
    luaL_checktype(lua, argument, LUA_TTABLE);
    lua_Integer count = luaL_len(lua, argument);
    luaL_argcheck(lua, count >= 0 && count <= MAX_CORNERS, argument, "a polygon has at most 1024 corners");
    ph_vec3 *corners = lua_newuserdatauv(lua, (size_t)count * sizeof *corners, 0);
    for (lua_Integer i = 0; i < count; i++) {
        float values[3] = {0};
        lua_geti(lua, argument, i + 1);
        luaL_argcheck(lua, to_floats(lua, -1, values, 3), argument,
                      lua_pushfstring(lua, "corner %d is not a vector", (int)i + 1));
        corners[i] = ph_xyz(values[0], values[1], values[2]);
        lua_pop(lua, 1);
    }
    *shape = ph_polygon(corners, (uint32_t)count);
}

/* Each part may be left out. Returns false if one is given and is malformed. */
static bool to_transform(lua_State *lua, int index, ph_transform *out)
{
    static const char *const names[] = {"position", "rotation", "scale"};
    static const int sizes[] = {3, 4, 3};
    float parts[3][4] = {{0}};
    bool is_whole = lua_istable(lua, index);
    for (int i = 0; i < 3 && is_whole; i++) {
        is_whole = lua_getfield(lua, index, names[i]) == LUA_TNIL || to_floats(lua, -1, parts[i], sizes[i]);
        lua_pop(lua, 1);
    }
    *out = (ph_transform){ph_xyz(parts[0][0], parts[0][1], parts[0][2]),
                          {parts[1][0], parts[1][1], parts[1][2], parts[1][3]},
                          ph_xyz(parts[2][0], parts[2][1], parts[2][2])};
    return is_whole;
}

ph_transform phl_transform(lua_State *lua, int argument)
{
    ph_transform transform;
    luaL_argexpected(lua, to_transform(lua, argument, &transform), argument, "transform");
    return transform;
}

typedef enum value_kind {
    VALUE_NUMBER,
    VALUE_UNSIGNED,
    VALUE_ID,
    VALUE_FLAG,
    VALUE_ALIGNMENT,
    VALUE_MATRIX,
    VALUE_TRANSFORM
} value_kind;

#define MODIFIER_NAMES                                                                                    \
    "channel tint opacity filled pixels aligned lasting static depth_offset no_perspective screen_space " \
    "anchored transform matrix"

static const struct modifier_field {
    const char *name;
    ph_modifier_kind kind;
    value_kind value;
} modifier_fields[PHL_MAX_MODIFIERS - 1] = {
    {"channel", PH_MODIFIER_CHANNEL, VALUE_UNSIGNED},
    {"tint", PH_MODIFIER_TINT, VALUE_UNSIGNED},
    {"opacity", PH_MODIFIER_OPACITY, VALUE_NUMBER},
    {"filled", PH_MODIFIER_FILLED, VALUE_NUMBER},
    {"pixels", PH_MODIFIER_PIXELS, VALUE_NUMBER},
    {"aligned", PH_MODIFIER_ALIGNED, VALUE_ALIGNMENT},
    {"lasting", PH_MODIFIER_LASTING, VALUE_NUMBER},
    {"static", PH_MODIFIER_STATIC, VALUE_ID},
    {"depth_offset", PH_MODIFIER_DEPTH_OFFSET, VALUE_NUMBER},
    {"no_perspective", PH_MODIFIER_NO_PERSPECTIVE, VALUE_NUMBER},
    {"screen_space", PH_MODIFIER_SCREEN_SPACE, VALUE_FLAG},
    {"anchored", PH_MODIFIER_ANCHORED, VALUE_FLAG},
    {"transform", PH_MODIFIER_TRANSFORM, VALUE_TRANSFORM},
    {"matrix", PH_MODIFIER_MATRIX, VALUE_MATRIX},
};

static bool to_matrix(lua_State *lua, int index, float matrix[16])
{
    bool is_whole = lua_istable(lua, index) && lua_rawlen(lua, index) == 16;
    for (int i = 0; i < 16 && is_whole; i++) {
        is_whole = lua_rawgeti(lua, index, i + 1) == LUA_TNUMBER;
        matrix[i] = (float)lua_tonumber(lua, -1);
        lua_pop(lua, 1);
    }
    return is_whole;
}

/* The field's value is on top of the stack. */
static ph_modifier read_modifier(phl_options options, const struct modifier_field *field, phl_drawing *out)
{
    static const char *const alignments[] = {"center",    "left",   "right",       "top",          "top_left",
                                             "top_right", "bottom", "bottom_left", "bottom_right", NULL};
    ph_modifier modifier = {.kind = field->kind};
    switch (field->value) {
    case VALUE_NUMBER:
        modifier.number = (float)phl_number_field(options, field->name, 0);
        return modifier;
    case VALUE_UNSIGNED:
        modifier.integer = (uint64_t)phl_integer_field(options, field->name, 0, UINT32_MAX);
        return modifier;
    case VALUE_ID:
        return ph_static(phl_id_field(options, field->name));
    case VALUE_FLAG:
        return phl_boolean_field(options, field->name) ? modifier : ph_no_modifier();
    case VALUE_ALIGNMENT: {
        unsigned index = (unsigned)phl_choice_field(options, field->name, alignments);
        return ph_aligned(index % 3 * PH_ALIGN_LEFT | index / 3 * PH_ALIGN_TOP);
    }
    case VALUE_MATRIX:
        if (!to_matrix(options.lua, lua_gettop(options.lua), out->matrix)) {
            phl_bad_field(options, field->name, "list of 16 numbers expected");
        }
        return ph_transformed_by_matrix(out->matrix);
    default:
        if (!to_transform(options.lua, lua_gettop(options.lua), &out->transform)) {
            phl_bad_field(options, field->name, "transform expected");
        }
        return ph_transformed(&out->transform);
    }
}

static void read_modifiers(lua_State *lua, int argument, phl_drawing *out)
{
    phl_options options = phl_options_at(lua, argument, MODIFIER_NAMES);
    ph_modifier *next = out->modifiers;
    for (size_t i = 0; i < PHL_MAX_MODIFIERS - 1; i++) {
        if (phl_push_field(options, modifier_fields[i].name, LUA_TNONE)) {
            *next++ = read_modifier(options, &modifier_fields[i], out);
            lua_pop(lua, 1);
        }
    }
}

static int call_expand(lua_State *lua)
{
    void *pen = lua_touserdata(lua, 2);
    lua_settop(lua, 1);
    phl_call_with_loan(lua, PEN, pen, 0);
    return 0;
}

static void expand(ph_pen *pen, const void *data)
{
    phl_drawing *self = (phl_drawing *)data;
    lua_pushcfunction(self->lua, call_expand);
    lua_pushvalue(self->lua, self->function_index);
    lua_pushlightuserdata(self->lua, pen);
    self->has_failed = lua_pcall(self->lua, 2, 0, 0) != LUA_OK;
}

void phl_finish_drawing(const phl_drawing *drawn)
{
    if (drawn->has_failed) {
        lua_error(drawn->lua);
    }
}

static int draw_with_pen(lua_State *lua)
{
    ph_pen *pen = phl_borrow(lua, PEN);
    phl_drawing drawing;
    phl_read_drawing(lua, 2, &drawing);
    ph_pen_draw(pen, &drawing.shape, drawing.modifiers);
    phl_finish_drawing(&drawing);
    return 0;
}

void phl_define_pen(lua_State *lua)
{
    phl_define_class(lua, PEN, (const luaL_Reg[]){{"draw", draw_with_pen}, {NULL, NULL}});
}

void phl_read_drawing(lua_State *lua, int first, phl_drawing *out)
{
    *out = (phl_drawing){.lua = lua, .function_index = first};
    if (lua_isfunction(lua, first)) {
        out->shape = ph_custom(expand, out);
    } else {
        out->shape.kind = (ph_shape_kind)luaL_checkoption(lua, first, NULL, kinds);
    }
    float *values = out->shape.values;
    int argument = first + 1;
    for (const char *type = signatures[out->shape.kind]; *type != '\0'; type++, argument++) {
        if (*type == 'c') {
            /* Pad the stack first, so that the corners' memory is not mistaken for the table of modifiers. */
            lua_settop(lua, argument + 1);
            read_corners(lua, argument, &out->shape);
        } else if (*type == 's') {
            out->shape.data = luaL_checkstring(lua, argument);
        } else if (*type == 'n') {
            *values++ = (float)luaL_checknumber(lua, argument);
        } else if (*type == 'q') {
            luaL_argexpected(lua, to_floats(lua, argument, values, 4), argument, "rotation");
            values += 4;
        } else {
            luaL_argexpected(lua, to_floats(lua, argument, values, 3), argument, "vector");
            values += 3;
        }
    }
    read_modifiers(lua, argument, out);
}

/* A mirror is the struct that Porthole tracks in place of a Lua table. tables.lua decides what goes into it.
 *
 * Each column takes one cell, and its kind is "number", "text" or "link". */
#include "module.h"

#include <string.h>

#define MIRROR "porthole.Mirror"
#define NIL_BITS UINT64_C(0x7FF80000006E696C) /* The trace reads this NaN as "nil". */

typedef union cell {
    double number;
    uint32_t text; /* The code of a name in the layout. */
    int64_t link;
    uint64_t bits;
} cell;

typedef struct mirror {
    phl_kept kept; /* A finalizer would not do, as a mirror that is made while the state closes gets none. */
    ph_world world;
    size_t count;
    cell cells[];
} mirror;

typedef enum column_kind { COLUMN_NUMBER, COLUMN_TEXT, COLUMN_LINK } column_kind;
static const char *const column_kinds[] = {"number", "text", "link", NULL};

/* Takes a name and a list of columns. Returns the layout, or 0. */
static int add_layout(lua_State *lua)
{
    static const ph_type types[] = {[COLUMN_NUMBER] = PH_F64, [COLUMN_TEXT] = PH_U32, [COLUMN_LINK] = PH_I64};
    const char *name = luaL_checkstring(lua, 1);
    size_t count = (size_t)lua_rawlen(lua, 2);
    ph_field *fields = lua_newuserdatauv(lua, count * sizeof *fields, 0);
    for (size_t i = 0; i < count; i++) {
        lua_geti(lua, 2, (lua_Integer)i + 1);
        phl_options column = {lua, lua_gettop(lua), true};
        column_kind kind = (column_kind)phl_choice_field(column, "kind", column_kinds);
        fields[i] = (ph_field){.name = phl_string_field(column, "name"),
                               .offset = i * sizeof(cell),
                               .type = types[kind],
                               .struct_size = count * sizeof(cell),
                               .link = kind == COLUMN_LINK ? PH_LINK_ID : PH_LINK_NONE,
                               .value_names = phl_string_field(column, "value_names"),
                               .editable = phl_boolean_field(column, "editable"),
                               .position = (ph_position)phl_integer_field(column, "position", 0, PH_POSITION_Z)};
        lua_pop(lua, 1);
    }
    lua_pushinteger(lua, ph_layout_add(name, fields, count));
    return 1;
}

/* A world reads a layout's fields by the description that it met last. So an empty array of a layout with more value
 * names gives those to the objects that are tracked already. */
static int show_layout(lua_State *lua)
{
    ph_world world = phl_world(lua, 1);
    ph_layout layout = (ph_layout)luaL_checkinteger(lua, 2);
    ph_array array = ph_track_array(ph_in(world), layout, NULL, 0);
    ph_untrack_array(array);
    return 0;
}

/* This is FNV-1a, so that a text has the same code in every run. */
static int hash_text(lua_State *lua)
{
    size_t length;
    const char *text = luaL_checklstring(lua, 1, &length);
    uint32_t hash = 2166136261u;
    for (size_t i = 0; i < length; i++) {
        hash = (hash ^ (uint8_t)text[i]) * 16777619u;
    }
    lua_pushinteger(lua, (lua_Integer)(hash >> 1));
    return 1;
}

/* Takes the number of cells, and perhaps a mirror with fewer to start from. */
static int new_mirror(lua_State *lua)
{
    size_t count = (size_t)luaL_checkinteger(lua, 1);
    const mirror *earlier = luaL_testudata(lua, 2, MIRROR);
    mirror *self = phl_new(lua, MIRROR, sizeof *self + count * sizeof(cell));
    self->kept = (phl_kept){0};
    self->count = count;
    if (earlier != NULL && earlier->count <= count) {
        memcpy(self->cells, earlier->cells, earlier->count * sizeof(cell));
    }
    return 1;
}

static cell *cell_at(lua_State *lua)
{
    mirror *self = luaL_checkudata(lua, 1, MIRROR);
    lua_Integer index = luaL_checkinteger(lua, 2);
    luaL_argcheck(lua, index >= 1 && (size_t)index <= self->count, 2, "no such cell");
    return &self->cells[index - 1];
}

static int set_number(lua_State *lua)
{
    cell *target = cell_at(lua);
    if (lua_isnil(lua, 3)) {
        target->bits = NIL_BITS;
    } else {
        target->number = lua_tonumber(lua, 3);
    }
    return 0;
}

static int get_number(lua_State *lua)
{
    const cell *source = cell_at(lua);
    if (source->bits == NIL_BITS) {
        return 0;
    }
    lua_pushnumber(lua, source->number);
    return 1;
}

static int set_text(lua_State *lua)
{
    cell_at(lua)->text = (uint32_t)luaL_checkinteger(lua, 3);
    return 0;
}

static int get_text(lua_State *lua)
{
    lua_pushinteger(lua, (lua_Integer)cell_at(lua)->text);
    return 1;
}

static int set_link(lua_State *lua)
{
    cell_at(lua)->link = (int64_t)phl_id(lua, 3);
    return 0;
}

/* The host may have closed the world or restarted Porthole since. */
static void remove_from_porthole(phl_kept *kept)
{
    mirror *self = (mirror *)kept;
    if (ph_ref_of(self->world, self->cells).has_object) {
        ph_untrack_object(self->world, self->cells);
    }
}

static int untrack(lua_State *lua)
{
    phl_release(lua, luaL_checkudata(lua, 1, MIRROR));
    return 0;
}

/* Takes a place and a layout. Returns the object, or nil and the cause. */
static int track(lua_State *lua)
{
    mirror *self = luaL_checkudata(lua, 1, MIRROR);
    ph_ref wanted = phl_place(lua, 2);
    ph_layout layout = (ph_layout)luaL_checkinteger(lua, 3);
    ph_ref object = ph_in(wanted.world);
    lua_settop(lua, 1);
    if (phl_keep(lua, &self->kept, remove_from_porthole) && layout != 0) {
        object = ph_track_object(wanted, layout, self->cells);
    }
    if (!object.has_object) {
        phl_release(lua, &self->kept);
        lua_pushnil(lua);
        lua_pushstring(lua, ph_last_error());
        return 2;
    }
    self->kept.handle = 1;
    self->world = object.world;
    phl_push_place(lua, object);
    return 1;
}

/* Checks the arguments of ph.track, and returns its place as a table. */
static int check_tracking(lua_State *lua)
{
    ph_ref where = phl_place(lua, 1);
    luaL_checktype(lua, 2, LUA_TSTRING);
    luaL_checktype(lua, 3, LUA_TTABLE);
    phl_options options = phl_options_at(lua, 4, "fields editable");
    phl_push_field(options, "fields", LUA_TTABLE);
    phl_boolean_field(options, "editable");
    phl_push_place(lua, where);
    return 1;
}

void phl_open_mirrors(lua_State *lua)
{
    static const luaL_Reg methods[] = {
        {"set_number", set_number}, {"get_number", get_number}, {"set_text", set_text}, {"get_text", get_text},
        {"set_link", set_link},     {"track", track},           {"untrack", untrack},   {NULL, NULL},
    };
    static const luaL_Reg internal[] = {
        {"add_layout", add_layout}, {"show_layout", show_layout},       {"hash_text", hash_text},
        {"new_mirror", new_mirror}, {"check_tracking", check_tracking}, {NULL, NULL},
    };
    phl_define_class(lua, MIRROR, methods);
    phl_push_internal(lua);
    luaL_setfuncs(lua, internal, 0);
    lua_pop(lua, 1);
}

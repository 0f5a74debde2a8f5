/* The Lua functions for providers, and for the rows that they add to a snapshot. */
#include "module.h"
#include "shapes.h"

#include <limits.h>
#include <string.h>

#define SNAPSHOT "porthole.Snapshot"

enum { EDIT_TEXT_ROOM_BYTES = 1024 }; /* An edit can make a text this much longer. */

static ph_snapshot *snapshot_of(lua_State *lua)
{
    return phl_borrow(lua, SNAPSHOT);
}

/* Methods return their snapshot, so that a badge or a severity can follow its row. */
static int chain(lua_State *lua)
{
    lua_settop(lua, 1);
    return 1;
}

static ph_state state_at(lua_State *lua, int argument)
{
    return (ph_state)luaL_checkoption(lua, argument, NULL, phl_states);
}

static int section(lua_State *lua)
{
    ph_snapshot *snapshot = snapshot_of(lua);
    const char *name = luaL_checkstring(lua, 2);
    ph_snap_section(snapshot, name);
    return chain(lua);
}

static int push(lua_State *lua)
{
    ph_snapshot *snapshot = snapshot_of(lua);
    ph_snap_push(snapshot);
    return chain(lua);
}

static int pop(lua_State *lua)
{
    ph_snapshot *snapshot = snapshot_of(lua);
    ph_snap_pop(snapshot);
    return chain(lua);
}

static int text_row(lua_State *lua)
{
    ph_snapshot *snapshot = snapshot_of(lua);
    const char *name = luaL_checkstring(lua, 2);
    const char *text = phl_text(lua, 3, NULL);
    ph_snap_text(snapshot, name, "%s", text);
    return chain(lua);
}

static int number_row(lua_State *lua)
{
    ph_snapshot *snapshot = snapshot_of(lua);
    const char *name = luaL_checkstring(lua, 2);
    double value = luaL_checknumber(lua, 3);
    ph_snap_number(snapshot, name, value);
    return chain(lua);
}

static int bool_row(lua_State *lua)
{
    ph_snapshot *snapshot = snapshot_of(lua);
    const char *name = luaL_checkstring(lua, 2);
    luaL_checkany(lua, 3);
    ph_snap_bool(snapshot, name, lua_toboolean(lua, 3));
    return chain(lua);
}

static int status_row(lua_State *lua)
{
    ph_snapshot *snapshot = snapshot_of(lua);
    const char *name = luaL_checkstring(lua, 2);
    ph_state state = state_at(lua, 3);
    const char *text = phl_optional_text(lua, 4);
    ph_snap_status(snapshot, name, state, "%s", text);
    return chain(lua);
}

static int ratio_row(lua_State *lua)
{
    ph_snapshot *snapshot = snapshot_of(lua);
    const char *name = luaL_checkstring(lua, 2);
    double value = luaL_checknumber(lua, 3);
    const char *text = lua_isnoneornil(lua, 4) ? NULL : phl_text(lua, 4, NULL);
    ph_snap_ratio(snapshot, name, value, text);
    return chain(lua);
}

static int person_row(lua_State *lua)
{
    ph_snapshot *snapshot = snapshot_of(lua);
    const char *name = luaL_checkstring(lua, 2);
    const char *id = luaL_checkstring(lua, 3);
    ph_state state = state_at(lua, 4);
    const char *roles = luaL_optstring(lua, 5, NULL);
    ph_snap_person(snapshot, name, id, state, roles);
    return chain(lua);
}

static int asset_row(lua_State *lua)
{
    ph_snapshot *snapshot = snapshot_of(lua);
    const char *name = luaL_checkstring(lua, 2);
    const char *path = luaL_checkstring(lua, 3);
    ph_snap_asset(snapshot, name, path);
    return chain(lua);
}

static int shape_row(lua_State *lua)
{
    ph_snapshot *snapshot = snapshot_of(lua);
    const char *label = luaL_checkstring(lua, 2);
    phl_drawing drawing;
    phl_read_drawing(lua, 3, &drawing);
    ph_snap_shape(snapshot, label, &drawing.shape, drawing.modifiers);
    phl_finish_drawing(&drawing);
    return chain(lua);
}

/* An editable row returns its value, which the dashboard may have changed, and whether it has. */
static int return_edit(lua_State *lua, bool is_changed)
{
    lua_pushboolean(lua, is_changed);
    return 2;
}

static int edit_bool(lua_State *lua)
{
    ph_snapshot *snapshot = snapshot_of(lua);
    const char *name = luaL_checkstring(lua, 2);
    bool value = lua_toboolean(lua, 3);
    bool is_changed = ph_snap_edit_bool(snapshot, name, &value);
    lua_pushboolean(lua, value);
    return return_edit(lua, is_changed);
}

static int int_at(lua_State *lua, int argument)
{
    lua_Integer value = luaL_checkinteger(lua, argument);
    luaL_argcheck(lua, value >= INT_MIN && value <= INT_MAX, argument, "it does not fit in 32 bits");
    return (int)value;
}

static int edit_int(lua_State *lua)
{
    ph_snapshot *snapshot = snapshot_of(lua);
    const char *name = luaL_checkstring(lua, 2);
    int value = int_at(lua, 3);
    int min = luaL_opt(lua, int_at, 4, 0);
    int max = lua_isnoneornil(lua, 4) ? 0 : int_at(lua, 5);
    bool is_changed = ph_snap_edit_int(snapshot, name, &value, min, max);
    lua_pushinteger(lua, value);
    return return_edit(lua, is_changed);
}

static int edit_number(lua_State *lua)
{
    ph_snapshot *snapshot = snapshot_of(lua);
    const char *name = luaL_checkstring(lua, 2);
    double value = luaL_checknumber(lua, 3);
    double min = luaL_optnumber(lua, 4, 0);
    double max = lua_isnoneornil(lua, 4) ? 0 : luaL_checknumber(lua, 5);
    bool is_changed = ph_snap_edit_double(snapshot, name, &value, min, max);
    if (is_changed) {
        lua_pushnumber(lua, value);
    } else {
        lua_pushvalue(lua, 3); /* An integer stays one. */
    }
    return return_edit(lua, is_changed);
}

static int edit_text(lua_State *lua)
{
    ph_snapshot *snapshot = snapshot_of(lua);
    const char *name = luaL_checkstring(lua, 2);
    size_t length;
    const char *given = luaL_checklstring(lua, 3, &length);
    size_t size = length + EDIT_TEXT_ROOM_BYTES + 1;
    char *text = memcpy(lua_newuserdatauv(lua, size, 0), given, length + 1);
    bool is_changed = ph_snap_edit_text(snapshot, name, text, size);
    if (is_changed) {
        lua_pushstring(lua, text);
    } else {
        lua_pushvalue(lua, 3);
    }
    return return_edit(lua, is_changed);
}

static int button(lua_State *lua)
{
    ph_snapshot *snapshot = snapshot_of(lua);
    const char *name = luaL_checkstring(lua, 2);
    lua_pushboolean(lua, ph_snap_button(snapshot, name));
    return 1;
}

static int set_severity(lua_State *lua)
{
    ph_snapshot *snapshot = snapshot_of(lua);
    ph_severity severity = phl_severity(lua, 2);
    ph_snap_severity(snapshot, severity);
    return chain(lua);
}

static int badge(lua_State *lua)
{
    ph_snapshot *snapshot = snapshot_of(lua);
    ph_state state = state_at(lua, 2);
    const char *text = phl_text(lua, 3, NULL);
    ph_snap_badge(snapshot, state, text);
    return chain(lua);
}

static int summary(lua_State *lua)
{
    ph_snapshot *snapshot = snapshot_of(lua);
    phl_options options = phl_options_at(lua, 2, "name headline detail state active");
    ph_summary line = {.name = phl_string_field(options, "name"),
                       .headline = phl_string_field(options, "headline"),
                       .detail = phl_string_field(options, "detail"),
                       .state = (ph_state)phl_choice_field(options, "state", phl_states),
                       .active = phl_boolean_field(options, "active")};
    ph_snap_summary(snapshot, &line);
    return chain(lua);
}

static int tree(lua_State *lua)
{
    ph_snapshot *snapshot = snapshot_of(lua);
    const char *name = luaL_checkstring(lua, 2);
    lua_pushinteger(lua, ph_snap_tree(snapshot, name));
    return 1;
}

static int node(lua_State *lua)
{
    ph_snapshot *snapshot = snapshot_of(lua);
    ph_branch parent = (ph_branch)luaL_checkinteger(lua, 2);
    uint64_t id = phl_id(lua, 3);
    const char *name = luaL_checkstring(lua, 4);
    const char *text = phl_optional_text(lua, 5);
    ph_snap_node(snapshot, parent, id, name, "%s", text);
    return chain(lua);
}

static int branch(lua_State *lua)
{
    ph_snapshot *snapshot = snapshot_of(lua);
    ph_branch parent = (ph_branch)luaL_checkinteger(lua, 2);
    double weight = luaL_checknumber(lua, 3);
    lua_pushinteger(lua, ph_snap_branch(snapshot, parent, weight));
    return 1;
}

static int shared(lua_State *lua)
{
    ph_snapshot *snapshot = snapshot_of(lua);
    ph_branch parent = (ph_branch)luaL_checkinteger(lua, 2);
    const char *name = luaL_checkstring(lua, 3);
    lua_pushinteger(lua, ph_snap_shared(snapshot, parent, name));
    return 1;
}

static int call_gather(lua_State *lua)
{
    void *snapshot = lua_touserdata(lua, 2);
    lua_settop(lua, 1);
    phl_call_with_loan(lua, SNAPSHOT, snapshot, 0);
    return 0;
}

static void add_error_row(void *snapshot, const char *message)
{
    ph_snap_status(snapshot, "Script error", PH_STATE_ERROR, "%s", message);
}

static void gather(ph_snapshot *snapshot, void *user)
{
    phl_call_back(user, call_gather, snapshot, add_error_row);
}

static void remove_from_porthole(phl_kept *self)
{
    ph_provider_remove(self->handle);
}

static int provider(lua_State *lua)
{
    phl_options options = phl_options_at(lua, 1, "owner category name gather");
    ph_provider_desc desc = {.owner = phl_place_field(options, "owner"), .gather = gather};
    phl_require_field(options, "gather", LUA_TFUNCTION);
    phl_kept *self = desc.user = phl_new(lua, PHL_PROVIDER, sizeof *self);
    phl_push_field(options, "gather", LUA_TFUNCTION);
    lua_setiuservalue(lua, -2, 1);
    desc.category = phl_string_field(options, "category");
    desc.name = phl_string_field(options, "name");
    if (phl_keep(lua, self, remove_from_porthole)) {
        self->handle = ph_provider_add(&desc);
    }
    return phl_return_kept(lua, self);
}

static int remove_provider(lua_State *lua)
{
    phl_release(lua, luaL_checkudata(lua, 1, PHL_PROVIDER));
    return 0;
}

void phl_open_snapshots(lua_State *lua)
{
    static const luaL_Reg rows[] = {
        {"section", section},     {"push", push},         {"pop", pop},
        {"text", text_row},       {"number", number_row}, {"bool", bool_row},
        {"status", status_row},   {"ratio", ratio_row},   {"person", person_row},
        {"asset", asset_row},     {"shape", shape_row},   {"severity", set_severity},
        {"badge", badge},         {"summary", summary},   {"tree", tree},
        {"node", node},           {"branch", branch},     {"shared", shared},
        {"edit_bool", edit_bool}, {"edit_int", edit_int}, {"edit_number", edit_number},
        {"edit_text", edit_text}, {"button", button},     {NULL, NULL},
    };
    static const luaL_Reg methods[] = {{"remove", remove_provider}, {"__close", remove_provider}, {NULL, NULL}};
    static const luaL_Reg functions[] = {{"provider", provider}, {NULL, NULL}};
    phl_define_class(lua, SNAPSHOT, rows);
    phl_define_class(lua, PHL_PROVIDER, methods);
    luaL_setfuncs(lua, functions, 0);
}

/* Reading events, reports, providers, snapshots and the console's answers back, as lists of tables. */
#include "module.h"

typedef enum field_type { TEXT, INT, INT64, NUMBER, BOOLEAN, PLACE, CHOICE } field_type;

/* Describes one member of a read-back struct, so that one function can turn any of them into a table. */
typedef struct field {
    const char *name;
    size_t offset;
    field_type type;
    const char *const *choices;
} field;

/* clang-format off */
#define FIELD(info, name, ...) {#name, offsetof(info, name), .type = __VA_ARGS__}
/* clang-format on */

static const field event_fields[] = {
    FIELD(ph_event_info, seq, INT64),        FIELD(ph_event_info, time_ns, INT64),
    FIELD(ph_event_info, frame, INT64),      FIELD(ph_event_info, where, PLACE),
    FIELD(ph_event_info, object_name, TEXT), FIELD(ph_event_info, source, TEXT),
    FIELD(ph_event_info, category, TEXT),    FIELD(ph_event_info, severity, CHOICE, .choices = phl_severities),
    FIELD(ph_event_info, text, TEXT),        FIELD(ph_event_info, file, TEXT),
    FIELD(ph_event_info, line, INT),         {0},
};

static const field report_fields[] = {
    FIELD(ph_report_info, id, INT64),
    FIELD(ph_report_info, time_ns, INT64),
    FIELD(ph_report_info, duration_ns, INT64),
    FIELD(ph_report_info, where, PLACE),
    FIELD(ph_report_info, source, TEXT),
    FIELD(ph_report_info, type, TEXT),
    FIELD(ph_report_info, title, TEXT),
    FIELD(ph_report_info, result, CHOICE, .choices = phl_results),
    FIELD(ph_report_info, warnings, INT64),
    FIELD(ph_report_info, errors, INT64),
    {0},
};

static const field provider_fields[] = {
    FIELD(ph_provider_info, provider, INT64),
    FIELD(ph_provider_info, owner, PLACE),
    FIELD(ph_provider_info, category, TEXT),
    FIELD(ph_provider_info, name, TEXT),
    {0},
};

static const field row_fields[] = {
    FIELD(ph_row_info, section, TEXT),
    FIELD(ph_row_info, depth, INT),
    FIELD(ph_row_info, kind, TEXT),
    FIELD(ph_row_info, name, TEXT),
    FIELD(ph_row_info, text, TEXT),
    FIELD(ph_row_info, number, NUMBER),
    FIELD(ph_row_info, state, CHOICE, .choices = phl_states),
    FIELD(ph_row_info, severity, CHOICE, .choices = phl_severities),
    {0},
};

static const field answer_fields[] = {
    FIELD(ph_answer, line, TEXT),
    FIELD(ph_answer, output, TEXT),
    FIELD(ph_answer, ok, BOOLEAN),
    {0},
};

static const field completion_fields[] = {
    FIELD(ph_completion, line, TEXT),
    FIELD(ph_completion, usage, TEXT),
    FIELD(ph_completion, help, TEXT),
    {0},
};

/* The list is on top of the stack, or after a failure the error is. */
typedef struct collector {
    lua_State *lua;
    const field *fields;
    const char *item;
    lua_Integer count;
    bool has_failed;
} collector;

static void push_value(lua_State *lua, const field *it, const void *value)
{
    switch (it->type) {
    case TEXT:
        lua_pushstring(lua, *(const char *const *)value);
        break;
    case INT:
        lua_pushinteger(lua, *(const int *)value);
        break;
    case INT64:
        phl_push_int64(lua, *(const int64_t *)value);
        break;
    case NUMBER:
        lua_pushnumber(lua, *(const double *)value);
        break;
    case BOOLEAN:
        lua_pushboolean(lua, *(const bool *)value);
        break;
    case PLACE:
        phl_push_place(lua, *(const ph_ref *)value);
        break;
    default:
        lua_pushstring(lua, it->choices[*(const int *)value]);
    }
}

static int append_item(lua_State *lua)
{
    collector *self = lua_touserdata(lua, 2);
    lua_newtable(lua);
    for (const field *it = self->fields; it->name != NULL; it++) {
        push_value(lua, it, self->item + it->offset);
        lua_setfield(lua, -2, it->name);
    }
    lua_rawseti(lua, 1, ++self->count);
    return 0;
}

/* Appends an item in protected mode, because a Lua memory error must not jump out through Porthole. */
static void collect(collector *self, const void *item)
{
    if (!self->has_failed) {
        self->item = item;
        lua_pushcfunction(self->lua, append_item);
        lua_pushvalue(self->lua, -2);
        lua_pushlightuserdata(self->lua, self);
        self->has_failed = lua_pcall(self->lua, 2, 0, 0) != LUA_OK;
    }
}

#define VISITOR(info)                                        \
    static void collect_##info(const info *item, void *user) \
    {                                                        \
        collect(user, item);                                 \
    }

VISITOR(ph_event_info)
VISITOR(ph_report_info)
VISITOR(ph_provider_info)
VISITOR(ph_row_info)
VISITOR(ph_answer)
VISITOR(ph_completion)

static collector begin_list(lua_State *lua, const field *fields)
{
    lua_newtable(lua);
    return (collector){.lua = lua, .fields = fields};
}

static int end_list(const collector *self)
{
    return self->has_failed ? lua_error(self->lua) : 1;
}

static size_t limit_at(lua_State *lua, int argument)
{
    lua_Integer limit = luaL_optinteger(lua, argument, 0);
    luaL_argcheck(lua, limit >= 0, argument, "the limit is negative");
    return (size_t)limit;
}

static int read_events(lua_State *lua)
{
    ph_world world = phl_world(lua, 1);
    int64_t after_seq = luaL_optinteger(lua, 2, -1);
    size_t limit = limit_at(lua, 3);
    collector list = begin_list(lua, event_fields);
    ph_read_events(world, after_seq, limit, collect_ph_event_info, &list);
    return end_list(&list);
}

static int read_reports(lua_State *lua)
{
    ph_world world = phl_world(lua, 1);
    size_t limit = limit_at(lua, 2);
    collector list = begin_list(lua, report_fields);
    ph_read_reports(world, limit, collect_ph_report_info, &list);
    return end_list(&list);
}

static int read_providers(lua_State *lua)
{
    ph_world world = phl_world(lua, 1);
    collector list = begin_list(lua, provider_fields);
    ph_read_providers(world, collect_ph_provider_info, &list);
    return end_list(&list);
}

/* A provider is given as one of the script's own objects, or as the number that read_providers gives. */
static ph_provider provider_at(lua_State *lua, int argument)
{
    const phl_kept *own = luaL_testudata(lua, argument, PHL_PROVIDER);
    luaL_argexpected(lua, own != NULL || lua_isstring(lua, argument), argument, "provider");
    return own != NULL ? own->handle : phl_id(lua, argument);
}

static int read_snapshot(lua_State *lua)
{
    ph_provider provider = provider_at(lua, 1);
    collector list = begin_list(lua, row_fields);
    ph_read_snapshot(provider, collect_ph_row_info, &list);
    return end_list(&list);
}

/* Retries with a larger buffer until the text fits. Each try gathers anew, so the text may have grown again. */
static int read_snapshot_text(lua_State *lua)
{
    ph_provider provider = provider_at(lua, 1);
    for (size_t size = 1 << 14;; lua_pop(lua, 1)) {
        char *text = lua_newuserdatauv(lua, size, 0);
        size_t length = ph_read_snapshot_text(provider, text, size);
        if (length < size) {
            lua_pushlstring(lua, text, length);
            return 1;
        }
        size = 2 * length;
    }
}

static int console_read(lua_State *lua)
{
    ph_world world = phl_world(lua, 1);
    collector list = begin_list(lua, answer_fields);
    ph_console_read(world, collect_ph_answer, &list);
    return end_list(&list);
}

static int console_complete(lua_State *lua)
{
    ph_world world = phl_world(lua, 1);
    const char *line = luaL_checkstring(lua, 2);
    collector list = begin_list(lua, completion_fields);
    ph_console_complete(world, line, collect_ph_completion, &list);
    return end_list(&list);
}

void phl_open_read_back(lua_State *lua)
{
    static const luaL_Reg functions[] = {
        {"read_events", read_events},
        {"read_reports", read_reports},
        {"read_providers", read_providers},
        {"read_snapshot", read_snapshot},
        {"read_snapshot_text", read_snapshot_text},
        {"console_read", console_read},
        {"console_complete", console_complete},
        {NULL, NULL},
    };
    luaL_setfuncs(lua, functions, 0);
}

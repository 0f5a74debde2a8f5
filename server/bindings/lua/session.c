/* The Lua functions for starting and stopping, switches, worlds and objects. */
#include "module.h"

static int start(lua_State *lua)
{
    static const char *const when_full[] = {"drop", "wait", NULL};
    phl_options options =
        phl_options_at(lua, 1,
                       "app build dir port address token read_only mcp_commands when_full journal_bytes "
                       "session_bytes sessions_kept gather_ms "
                       "history_hz report_policy report_files log_to_console no_log_file no_crash_hook "
                       "sample_hz hang_seconds");
    ph_config config = {.app = phl_string_field(options, "app"),
                        .build = phl_string_field(options, "build"),
                        .dir = phl_string_field(options, "dir"),
                        .port = (int)phl_integer_field(options, "port", PH_PORT_NONE, UINT16_MAX),
                        .address = phl_string_field(options, "address"),
                        .token = phl_string_field(options, "token"),
                        .read_only = phl_boolean_field(options, "read_only"),
                        .mcp_commands = phl_boolean_field(options, "mcp_commands"),
                        .when_full = (ph_when_full)phl_choice_field(options, "when_full", when_full),
                        .journal_bytes = (size_t)phl_integer_field(options, "journal_bytes", 0, UINT32_MAX),
                        .session_bytes = (uint64_t)phl_integer_field(options, "session_bytes", 0, INT64_MAX),
                        .sessions_kept = (int)phl_integer_field(options, "sessions_kept", PH_KEEP_ALL, INT32_MAX),
                        .gather_ms = phl_number_field(options, "gather_ms", 0),
                        .history_hz = phl_number_field(options, "history_hz", 0),
                        .report_policy = (ph_report_policy)phl_choice_field(options, "report_policy", phl_policies),
                        .report_files = (int)phl_integer_field(options, "report_files", 0, INT32_MAX),
                        .log_to_console = phl_boolean_field(options, "log_to_console"),
                        .no_log_file = phl_boolean_field(options, "no_log_file"),
                        .no_crash_hook = phl_boolean_field(options, "no_crash_hook"),
                        .sample_hz = phl_number_field(options, "sample_hz", 0),
                        .hang_seconds = phl_number_field(options, "hang_seconds", 0)};
    ph_status status = ph_start(&config);
    if (status == PH_OK) {
        phl_set_owns_session(lua, true);
    }
    return phl_push_status(lua, status);
}

static int stop(lua_State *lua)
{
    phl_call_internal(lua, "drop_tables", PH_NO_WORLD);
    phl_set_owns_session(lua, false);
    ph_stop();
    return 0;
}

static int flush(lua_State *lua)
{
    (void)lua;
    ph_flush();
    return 0;
}

static int url(lua_State *lua)
{
    lua_pushstring(lua, ph_url());
    return 1;
}

static int session_path(lua_State *lua)
{
    lua_pushstring(lua, ph_session_path());
    return 1;
}

static int recording(lua_State *lua)
{
    lua_pushboolean(lua, ph_recording());
    return 1;
}

static int is_running(lua_State *lua)
{
    lua_pushboolean(lua, ph_is_running());
    return 1;
}

static int version(lua_State *lua)
{
    lua_pushstring(lua, ph_version());
    return 1;
}

static int dropped(lua_State *lua)
{
    phl_push_int64(lua, (int64_t)ph_dropped());
    return 1;
}

static ph_switch switch_at(lua_State *lua, int argument)
{
    static const char *const names[] = {"timeline", "reports", "drawing", "trace", "profile", NULL};
    return (ph_switch)(1 << luaL_checkoption(lua, argument, NULL, names));
}

static int set_switch(lua_State *lua)
{
    ph_switch which = switch_at(lua, 1);
    bool is_on = phl_boolean(lua, 2);
    ph_set_switch(which, is_on);
    return 0;
}

static int switch_is_on(lua_State *lua)
{
    ph_switch which = switch_at(lua, 1);
    lua_pushboolean(lua, ph_switch_is_on(which));
    return 1;
}

static int set_history(lua_State *lua)
{
    double rate_hz = luaL_checknumber(lua, 1);
    const char *categories = luaL_optstring(lua, 2, NULL);
    return phl_push_status(lua, ph_set_history(rate_hz, categories));
}

static int world_open(lua_State *lua)
{
    static const char *const roles[] = {"standalone", "server", "listen_server", "client", NULL};
    const char *name = luaL_checkstring(lua, 1);
    ph_role role = (ph_role)luaL_checkoption(lua, 2, roles[0], roles);
    lua_pushinteger(lua, ph_world_open(name, role));
    return 1;
}

static int world_close(lua_State *lua)
{
    ph_world world = phl_world(lua, 1);
    if (world != PH_NO_WORLD) {
        phl_call_internal(lua, "drop_tables", world);
    }
    ph_world_close(world);
    return 0;
}

static int world_clear(lua_State *lua)
{
    ph_world world = phl_world(lua, 1);
    ph_world_clear(world);
    return 0;
}

static int world_set_capacity(lua_State *lua)
{
    ph_world world = phl_world(lua, 1);
    lua_Integer events = luaL_checkinteger(lua, 2);
    luaL_argcheck(lua, events >= 0 && events <= UINT32_MAX, 2, "the capacity is out of range");
    ph_world_set_capacity(world, (uint32_t)events);
    return 0;
}

static int tick(lua_State *lua)
{
    ph_world world = phl_world(lua, 1);
    if (world != PH_NO_WORLD) {
        phl_call_internal(lua, "end_lost_zones", world);
    }
    phl_call_internal(lua, "copy_tables", world);
    ph_tick(world);
    phl_call_internal(lua, "copy_edits", world);
    return 0;
}

static int poll(lua_State *lua)
{
    ph_world world = phl_world(lua, 1);
    phl_call_internal(lua, "copy_tables", world);
    ph_poll(world);
    phl_call_internal(lua, "copy_edits", world);
    return 0;
}

static int time_changed(lua_State *lua)
{
    ph_world world = phl_world(lua, 1);
    bool is_paused = phl_boolean(lua, 2);
    double scale = luaL_optnumber(lua, 3, 1);
    ph_time_changed(world, is_paused, scale);
    return 0;
}

static int set_frame(lua_State *lua)
{
    ph_world world = phl_world(lua, 1);
    int64_t frame = luaL_checkinteger(lua, 2);
    ph_set_frame(world, frame);
    return 0;
}

static int obj(lua_State *lua)
{
    ph_world world = phl_world(lua, 1);
    phl_push_place(lua, ph_obj(world, phl_id(lua, 2)));
    return 1;
}

static int name_object(lua_State *lua)
{
    ph_ref object = phl_object(lua, 1);
    const char *class_name = luaL_checkstring(lua, 2);
    const char *name = luaL_checkstring(lua, 3);
    ph_name(object, class_name, name);
    return 0;
}

static int forget(lua_State *lua)
{
    ph_ref object = phl_object(lua, 1);
    ph_forget(object);
    return 0;
}

void phl_open_session(lua_State *lua)
{
    static const luaL_Reg functions[] = {
        {"start", start},
        {"stop", stop},
        {"flush", flush},
        {"url", url},
        {"session_path", session_path},
        {"recording", recording},
        {"is_running", is_running},
        {"version", version},
        {"dropped", dropped},
        {"set_switch", set_switch},
        {"switch_is_on", switch_is_on},
        {"set_history", set_history},
        {"world_set_capacity", world_set_capacity},
        {"time_changed", time_changed},
        {"world_open", world_open},
        {"world_close", world_close},
        {"world_clear", world_clear},
        {"tick", tick},
        {"poll", poll},
        {"set_frame", set_frame},
        {"obj", obj},
        {"name", name_object},
        {"forget", forget},
        {NULL, NULL},
    };
    luaL_setfuncs(lua, functions, 0);
}

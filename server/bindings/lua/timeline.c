/* The Lua functions for events, spans, markers, plots, messages, attachments, and the names that have been seen. */
#include "module.h"

#define SPAN "porthole.Span"

static ph_site site_with_names(lua_State *lua, lua_Debug *frame)
{
    ph_site site = phl_site(lua, frame);
    site.source = luaL_checkstring(lua, 2);
    site.category = luaL_checkstring(lua, 3);
    return site;
}

static int event(lua_State *lua)
{
    ph_ref where = phl_place(lua, 1);
    lua_Debug frame;
    ph_site site = site_with_names(lua, &frame);
    ph_severity severity = phl_severity(lua, 4);
    size_t length;
    const char *text = phl_text(lua, 5, &length);
    phl_stack stack;
    phl_stack_begin(lua, &site, severity, &stack);
    ph_event_text(&site, where, severity, text, length);
    ph_stack_end();
    return 0;
}

static int span(lua_State *lua)
{
    ph_ref where = phl_place(lua, 1);
    lua_Debug frame;
    ph_site site = site_with_names(lua, &frame);
    size_t length;
    const char *text = phl_text(lua, 4, &length);
    ph_span *begun = phl_new(lua, SPAN, sizeof *begun);
    *begun = ph_span_begin_text(&site, where, text, length);
    return 1;
}

static int end_span(lua_State *lua, ph_span *open, ph_severity severity, const char *text)
{
    lua_Debug frame;
    ph_site site = phl_site(lua, &frame);
    phl_stack stack;
    phl_stack_begin(lua, &site, severity, &stack);
    ph_span_end_at(&site, *open, severity, "%s", text);
    ph_stack_end();
    *open = 0;
    return 0;
}

static int finish_span(lua_State *lua)
{
    ph_span *open = luaL_checkudata(lua, 1, SPAN);
    ph_severity severity = lua_isnoneornil(lua, 2) ? PH_INFO : phl_severity(lua, 2);
    return end_span(lua, open, severity, phl_optional_text(lua, 3));
}

/* The second argument is the error that is ending the scope, if any. */
static int close_span(lua_State *lua)
{
    ph_span *open = luaL_checkudata(lua, 1, SPAN);
    if (lua_isnoneornil(lua, 2)) {
        return end_span(lua, open, PH_INFO, "");
    }
    return end_span(lua, open, PH_ERROR, phl_push_without_folders(lua, 2));
}

static int marker(lua_State *lua)
{
    const char *text = phl_text(lua, 1, NULL);
    ph_marker(text);
    return 0;
}

static int plot(lua_State *lua)
{
    ph_world world = phl_world(lua, 1);
    const char *name = luaL_checkstring(lua, 2);
    double value = luaL_checknumber(lua, 3);
    ph_plot(world, name, value);
    return 0;
}

static int message(lua_State *lua)
{
    phl_options options = phl_options_at(lua, 1, "channel sender target tags amount payload");
    phl_require_field(options, "channel", LUA_TSTRING);
    ph_message_desc desc = {.sender = phl_place_field(options, "sender")};
    desc.target = phl_place_field(options, "target");
    desc.channel = phl_string_field(options, "channel");
    desc.tags = phl_string_field(options, "tags");
    desc.amount = phl_number_field(options, "amount", 0);
    desc.payload = phl_string_field(options, "payload");
    ph_message(&desc);
    return 0;
}

static int attach(lua_State *lua)
{
    phl_options options = phl_options_at(lua, 1, "where name data source category severity text");
    ph_attachment_desc desc = {.where = phl_place_field(options, "where")};
    phl_require_field(options, "data", LUA_TSTRING);
    phl_push_field(options, "data", LUA_TSTRING);
    desc.data = lua_tolstring(lua, -1, &desc.size);
    desc.name = phl_string_field(options, "name");
    desc.source = phl_string_field(options, "source");
    desc.category = phl_string_field(options, "category");
    desc.severity = (ph_severity)phl_choice_field(options, "severity", phl_severities);
    desc.text = phl_string_field(options, "text");
    return phl_push_status(lua, ph_attach(&desc));
}

static ph_seen_kind seen_kind_at(lua_State *lua, int argument)
{
    return (ph_seen_kind)luaL_checkoption(lua, argument, NULL,
                                          (const char *const[]){"category", "source", "channel", NULL});
}

static int was_seen(lua_State *lua)
{
    ph_seen_kind kind = seen_kind_at(lua, 1);
    const char *name = luaL_checkstring(lua, 2);
    lua_pushboolean(lua, ph_was_seen(kind, name));
    return 1;
}

static int mark_seen(lua_State *lua)
{
    ph_seen_kind kind = seen_kind_at(lua, 1);
    const char *name = luaL_checkstring(lua, 2);
    ph_mark_seen(kind, name);
    return 0;
}

void phl_open_timeline(lua_State *lua)
{
    static const luaL_Reg methods[] = {{"finish", finish_span}, {"__close", close_span}, {NULL, NULL}};
    static const luaL_Reg functions[] = {
        {"event", event},   {"span", span},         {"marker", marker},       {"plot", plot}, {"message", message},
        {"attach", attach}, {"was_seen", was_seen}, {"mark_seen", mark_seen}, {NULL, NULL},
    };
    phl_define_class(lua, SPAN, methods);
    luaL_setfuncs(lua, functions, 0);
}

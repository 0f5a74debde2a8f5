/* A script's call sites and stacks, and the Lua functions that record an error with its stack. */
#include "module.h"

#include <stdio.h>
#include <string.h>

/* Neither a C function nor the module's own Lua is a place in the game's scripts. */
static bool is_in_script(const lua_Debug *frame)
{
    return frame->currentline > 0 && strncmp(frame->source, PHL_OWN_SOURCE, strlen(PHL_OWN_SOURCE)) != 0;
}

static const char *file_of(const lua_Debug *frame)
{
    return frame->source[0] == '@' ? frame->source + 1 : frame->short_src;
}

ph_site phl_site(lua_State *lua, lua_Debug *frame)
{
    for (int level = 1; lua_getstack(lua, level, frame) && lua_getinfo(lua, "Sl", frame); level++) {
        if (is_in_script(frame)) {
            return (ph_site){.file = file_of(frame), .line = frame->currentline};
        }
    }
    return (ph_site){0};
}

/* Lua knows a function only by what its caller called it. Where that is the module, the name means nothing. */
static bool is_named_by_script(lua_State *thread, int level)
{
    lua_Debug caller;
    return lua_getstack(thread, level + 1, &caller) && lua_getinfo(thread, "Sl", &caller) && is_in_script(&caller);
}

static void take_stack(lua_State *thread, int first_level, phl_stack *out)
{
    out->count = 0;
    lua_Debug frame;
    for (int level = first_level; out->count < PHL_MAX_FRAMES && lua_getstack(thread, level, &frame); level++) {
        if (!lua_getinfo(thread, "Sln", &frame) || !is_in_script(&frame)) {
            continue;
        }
        ph_stack_frame *taken = &out->frames[out->count];
        *taken = (ph_stack_frame){frame.name, file_of(&frame), (uint32_t)frame.currentline};
        if (taken->file == frame.short_src) {
            taken->file = memcpy(out->texts[out->count].file, frame.short_src, sizeof frame.short_src);
        }
        if (strcmp(frame.what, "main") == 0) {
            taken->function = "main chunk";
        } else if (frame.name == NULL || !is_named_by_script(thread, level)) {
            char *name = out->texts[out->count].function;
            snprintf(name, sizeof out->texts[0].function, "function at line %d", frame.linedefined);
            taken->function = name;
        }
        out->count++;
    }
}

void phl_stack_begin(lua_State *thread, const ph_site *site, ph_severity severity, phl_stack *stack)
{
    stack->count = 0;
    if (severity == PH_ERROR && ph_stack_is_due(site)) {
        take_stack(thread, 0, stack);
    }
    ph_stack_begin(stack->frames, stack->count);
}

/* A coroutine that has died of an error keeps its stack, so a script can pass it. */
static lua_State *thread_at(lua_State *lua, int argument)
{
    luaL_argexpected(lua, lua_isnoneornil(lua, argument) || lua_isthread(lua, argument), argument, "coroutine");
    return lua_isthread(lua, argument) ? lua_tothread(lua, argument) : lua;
}

/* It returns the error as it is, so that it can be xpcall's message handler. */
static int log_error(lua_State *lua)
{
    lua_settop(lua, 2);
    lua_State *thread = thread_at(lua, 2);
    const char *text = phl_push_without_folders(lua, 1);
    lua_Debug frame;
    ph_site site = phl_site(thread, &frame);
    phl_stack stack;
    phl_stack_begin(thread, &site, PH_ERROR, &stack);
    ph_log_text(&site, ph_in(PH_DEFAULT_WORLD), PH_CHANNEL_GAME, PH_ERROR, text, strlen(text));
    ph_stack_end();
    lua_settop(lua, 1);
    return 1;
}

/* In place of a coroutine it takes the level at which the stack starts, as debug.traceback does. */
static int crash(lua_State *lua)
{
    lua_settop(lua, 2);
    bool has_level = lua_type(lua, 2) == LUA_TNUMBER;
    int level = has_level ? (int)luaL_checkinteger(lua, 2) : 0;
    lua_State *thread = has_level ? lua : thread_at(lua, 2);
    const char *cause = phl_push_without_folders(lua, 1);
    phl_stack stack;
    take_stack(thread, level, &stack);
    ph_crash(cause, stack.frames, stack.count);
    lua_settop(lua, 1);
    return 1;
}

void phl_open_stacks(lua_State *lua)
{
    static const luaL_Reg functions[] = {{"log_error", log_error}, {"crash", crash}, {NULL, NULL}};
    luaL_setfuncs(lua, functions, 0);
}

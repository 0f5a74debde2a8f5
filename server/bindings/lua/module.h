/* The module's parts, and what they share: classes, and things that Porthole holds on a script's behalf. */
#ifndef LUA_MODULE_H
#define LUA_MODULE_H

#include "arguments.h"

#define PHL_PROVIDER "porthole.Provider"

/* Each adds its functions to the table on top of the stack. */
void phl_open_session(lua_State *lua);
void phl_open_timeline(lua_State *lua);
void phl_open_snapshots(lua_State *lua);
void phl_open_reports(lua_State *lua);
void phl_open_logs(lua_State *lua);
void phl_open_drawing(lua_State *lua);
void phl_open_trace(lua_State *lua);
void phl_open_commands(lua_State *lua);
void phl_open_variables(lua_State *lua);
void phl_open_read_back(lua_State *lua);
void phl_open_draw_lists(lua_State *lua);
void phl_open_stacks(lua_State *lua);
void phl_open_profile(lua_State *lua);
void phl_open_mirrors(lua_State *lua);

/* The chunk names of the parts that are written in Lua start with this. */
#define PHL_OWN_SOURCE "=porthole/"
/* Pushes the table through which the C parts and the Lua parts call each other. Scripts cannot reach it. */
void phl_push_internal(lua_State *lua);
/* Calls one of its Lua functions with the value on top of the stack, which it pops. */
void phl_call_internal_on_top(lua_State *lua, const char *name);
/* Calls one with a world, or for PH_NO_WORLD with nil. */
void phl_call_internal(lua_State *lua, const char *name, ph_world world);

/* Returns the file and line of the nearest Lua caller. The result points into `frame`. */
ph_site phl_site(lua_State *lua, lua_Debug *frame);

enum { PHL_MAX_FRAMES = 128 };

typedef struct phl_stack {
    size_t count;
    ph_stack_frame frames[PHL_MAX_FRAMES];
    struct {
        char function[32];
        char file[LUA_IDSIZE];
    } texts[PHL_MAX_FRAMES]; /* These hold the texts of `frames` that Lua does not keep. */
} phl_stack;

/* Gives an error that is recorded before ph_stack_end the script's stack. Nothing between may raise a Lua error. */
void phl_stack_begin(lua_State *thread, const ph_site *site, ph_severity severity, phl_stack *stack);

/* Creates a class's metatable. Names that start with "_" become metamethods. Scripts cannot reach the metatable. */
void phl_define_class(lua_State *lua, const char *name, const luaL_Reg *methods);
/* Pushes a zeroed object, which has room for one user value. */
void *phl_new(lua_State *lua, const char *class_name, size_t size);
/* Pushes true, or nil and the error message. Returns how many values it pushed. */
int phl_push_status(lua_State *lua, ph_status status);

/* The first member of a provider, command, variable or mirror. Porthole points to the object, so it is anchored in the
 * registry against garbage collection until it is removed. Closing the state removes it too. */
typedef struct phl_kept {
    lua_State *main; /* Callbacks run on this thread, as the caller's coroutine may be gone by then. */
    uint64_t handle; /* It is 0 while the object is not added to Porthole. */
    void (*remove)(struct phl_kept *self);
} phl_kept;

/* Anchors the new object on top of the stack. Returns false once the state is closing, and then the caller must not add
 * it to Porthole. */
bool phl_keep(lua_State *lua, phl_kept *self, void (*remove)(phl_kept *));
/* Ends a Lua function that tried to add the object. It returns the object, and also the error if that has no handle. */
int phl_return_kept(lua_State *lua, phl_kept *self);
/* Removes the object from Porthole, and lets it be collected. */
void phl_release(lua_State *lua, phl_kept *self);

/* Runs `call` in protected mode, with two arguments: the kept object's user value, and `data` as a light userdata. An
 * error goes to `fail`, which is also given `data`. */
void phl_call_back(phl_kept *self, lua_CFunction call, void *data, void (*fail)(void *data, const char *message));

/* Wraps a pointer that is valid only during a callback, such as a snapshot. It is cleared afterwards, so a script that
 * keeps the wrapper gets an error and not a dangling pointer. */
typedef struct phl_loan {
    void *pointer;
} phl_loan;

/* Calls the function that is under `extra_count` values on the stack, with a loan of `pointer` as its first argument.
 * It leaves one result. */
void phl_call_with_loan(lua_State *lua, const char *class_name, void *pointer, int extra_count);
/* Returns the pointer of the loan in the first argument. It raises an error if that callback has returned. */
void *phl_borrow(lua_State *lua, const char *class_name);

/* Says whether the state is closing. Objects that are made from then on get no finalizer. */
bool phl_is_closing(lua_State *lua);
/* Sets whether closing this Lua state calls ph_stop. */
void phl_set_owns_session(lua_State *lua, bool owns);

#endif

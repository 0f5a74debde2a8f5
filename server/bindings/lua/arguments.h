/* Reading a script's arguments. A wrong one raises a Lua error that names it.
 *
 * With PORTHOLE_DISABLE a Porthole call does not evaluate its arguments, so read each into a variable first. Then a
 * script gets the same errors in both builds. Names here start with phl_, as they are linked into the game. */
#ifndef LUA_ARGUMENTS_H
#define LUA_ARGUMENTS_H

#include "versions.h"

#include <porthole.h>

/* The names of these enums' values, in order. Each list ends with NULL. */
extern const char *const phl_severities[], *const phl_states[], *const phl_results[], *const phl_policies[];

/* Pushes an error or a traceback as text, and returns that. Where it names a script by a whole path, only the file's
 * name is kept, as in a native stack, so that no user's name goes into the session. */
const char *phl_push_without_folders(lua_State *lua, int index);

/* Each of these reads one argument. nil stands for the default world. */
ph_world phl_world(lua_State *lua, int argument);
/* A place is a world, or a table with `world` and `object`. */
ph_ref phl_place(lua_State *lua, int argument);
/* Reads a place that must have an object. */
ph_ref phl_object(lua_State *lua, int argument);
/* Reads a 64-bit id: an integer, its decimal digits as a string, or one of LuaJIT's 64-bit integers. */
uint64_t phl_id(lua_State *lua, int argument);
ph_severity phl_severity(lua_State *lua, int argument);
bool phl_boolean(lua_State *lua, int argument);
/* Reads the last arguments: a text, or a format for string.format and its values. `length` may be NULL. */
const char *phl_text(lua_State *lua, int argument, size_t *length);
/* The same, but it returns "" if there are no such arguments. */
const char *phl_optional_text(lua_State *lua, int argument);

/* Where numbers are doubles, one that a double cannot hold is pushed as a string, which phl_id reads back. */
void phl_push_int64(lua_State *lua, int64_t value);
void phl_push_place(lua_State *lua, ph_ref place);

/* A table of options among the arguments. An absent one counts as empty. */
typedef struct phl_options {
    lua_State *lua;
    int argument;
    bool is_given;
} phl_options;

/* `names` lists the allowed fields, separated by spaces. Any other field raises an error. */
phl_options phl_options_at(lua_State *lua, int argument, const char *names);
/* Raises the error for one field. */
void phl_bad_field(phl_options options, const char *name, const char *problem);
/* Pushes a field and returns true, unless it is nil. LUA_TNONE takes any type. */
bool phl_push_field(phl_options options, const char *name, int type);
/* Raises an error if the field is nil or has another type. */
void phl_require_field(phl_options options, const char *name, int type);

/* If the field is nil, these return NULL, zero or the fallback. A string lasts as long as it is in the table. */
const char *phl_string_field(phl_options options, const char *name);
/* Reads a string field and stores it at `slot` of the table on top of the stack, so that it lasts as long as that
 * table. Returns "" if the field is nil. */
const char *phl_hold_string(phl_options options, const char *name, lua_Integer slot);
double phl_number_field(phl_options options, const char *name, double fallback);
int64_t phl_integer_field(phl_options options, const char *name, int64_t min, int64_t max);
uint64_t phl_id_field(phl_options options, const char *name);
bool phl_boolean_field(phl_options options, const char *name);
int phl_choice_field(phl_options options, const char *name, const char *const *choices);
ph_ref phl_place_field(phl_options options, const char *name);

#endif

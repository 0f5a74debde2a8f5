/* A shape as scripts give it: its kind, the values that the C function of that name takes, and a table of modifiers.
 * A custom shape is a function in place of the kind, which is given a pen. */
#ifndef LUA_SHAPES_H
#define LUA_SHAPES_H

#include "arguments.h"

enum { PHL_MAX_MODIFIERS = 15 };

/* A shape with its modifiers, and the storage that those point to. */
typedef struct phl_drawing {
    ph_shape shape;
    ph_modifier modifiers[PHL_MAX_MODIFIERS];
    ph_transform transform;
    float matrix[16];
    /* These are for a custom shape. After a failure, its error is on top of the stack. */
    lua_State *lua;
    int function_index;
    bool has_failed;
} phl_drawing;

/* Reads a shape from the arguments from `first` on. The memory that `out` points to stays on the Lua stack. */
void phl_read_drawing(lua_State *lua, int first, phl_drawing *out);
/* Call it after drawing. It raises a custom shape's error, which was held back so as not to jump out through
 * Porthole. */
void phl_finish_drawing(const phl_drawing *drawn);
void phl_define_pen(lua_State *lua);
/* Gives zeros if the field is nil. */
ph_vec3 phl_vector_field(phl_options options, const char *name);
/* Reads a table with `position`, `rotation` and `scale`. */
ph_transform phl_transform(lua_State *lua, int argument);

#endif

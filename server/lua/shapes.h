/* A shape as scripts give it: its kind, the values that the C function of that name takes, and a table of modifiers. */
#ifndef LUA_SHAPES_H
#define LUA_SHAPES_H

#include "arguments.h"

enum { PHL_MAX_MODIFIERS = 14 };

typedef struct phl_drawing {
    ph_shape shape;
    ph_modifier modifiers[PHL_MAX_MODIFIERS];
    ph_transform transform;
} phl_drawing;

/* Reads the arguments from `first` on. What it points to stays on the stack. */
void phl_read_drawing(lua_State *lua, int first, phl_drawing *out);
/* A table with `position`, `rotation` and `scale`. */
ph_transform phl_transform(lua_State *lua, int argument);

#endif

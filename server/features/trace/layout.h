/* A layout is the checked description of one of the game's structs. It never changes and is never freed, so any thread
 * may read it.
 *
 * Each tracked object has a shadow: the bytes of its fields at the last comparison, with long gaps between them left
 * out, and then the ids that its pointers led to. */
#ifndef TRACE_LAYOUT_H
#define TRACE_LAYOUT_H

#include "server/features/trace/trace.h"

enum { LAYOUT_MAX_FIELDS = 512, MAX_WINDOW_BYTES = 16 };

typedef struct layout_field {
    const char *name;
    size_t name_length;
    uint64_t name_hash;
    value_format format;
    bool is_pointer;
    size_t offset;        /* Where it is in the struct. */
    size_t size;          /* Its size in the struct. */
    size_t shadow_offset; /* Where its bytes are in a shadow. */
    size_t value_offset;  /* Where its traced value is in a shadow. That differs only for a pointer. */
    size_t value_size;
    value_style style;
    double min; /* This and `max` bound an edit, unless both are 0. */
    double max;
} layout_field;

/* A stretch of a struct that its fields cover with no gap. */
typedef struct byte_run {
    uint32_t offset;
    uint32_t shadow_offset;
    uint32_t size;
} byte_run;

/* As much of a struct as one instruction compares. Windows cover all of its fields, and may overlap. */
typedef struct window {
    uint8_t mask[MAX_WINDOW_BYTES]; /* It is zero for the bytes that belong to no field, such as padding. */
    uint32_t offset;
    uint32_t shadow_offset;
} window;

typedef struct layout {
    const char *name;   /* It is "" for the layout of a single global. */
    size_t struct_size; /* It is 0 where the game did not give it. */
    ARRAY_OF(layout_field) fields;
    ARRAY_OF(byte_run) runs;
    ARRAY_OF(window) windows;
    size_t window_size; /* It is a power of two, and is smaller only so that no window sticks out of the struct. */
    ARRAY_OF(const layout_field *) pointers;
    const layout_field *id_field; /* This and `alive_field` may be NULL. */
    const layout_field *alive_field;
    size_t shadow_size;
    size_t values_size;      /* The sum of the fields' value sizes. */
    buffer field_list;       /* The list in a RECORD_OBJECTS, which starts with the membership field. */
    size_t membership_bytes; /* How much of that list to skip for globals, which have no such field. */
    buffer description;      /* All that the game said of it, by which an equal layout is recognised. */
    ARRAY_OF(char *) strings;
} layout;

/* Returns NULL, with a failure, for a handle that ph_layout_add did not give. */
const layout *layout_of(ph_layout handle, failure *why);
/* Returns NULL past the last layout. The first has the index 0. */
const layout *layout_at(size_t index);
/* Returns the layout that has just this field, for a global. Returns NULL on failure. */
const layout *layout_of_global(const ph_field *field, size_t field_size, failure *why);
/* Returns NULL if the layout has no such field. */
const layout_field *layout_field_named(const layout *self, const char *name);
/* Returns the name of a field that both layouts have, or NULL. */
const char *layouts_shared_field(const layout *a, const layout *b);

/* Reads an integer field of the struct at `address`, with zeros above its bits. */
static inline uint64_t field_read_integer(const layout_field *field, const uint8_t *address)
{
    const uint8_t *at = address + field->offset;
    uint32_t word;
    uint64_t number = 0;
    /* A constant size turns the copy into a single load. */
    switch (field->size) {
    case 1:
        return *at;
    case sizeof word:
        memcpy(&word, at, sizeof word);
        return word;
    case sizeof number:
        memcpy(&number, at, sizeof number);
        return number;
    default:
        memcpy(&number, at, 2);
        return number;
    }
}

#endif

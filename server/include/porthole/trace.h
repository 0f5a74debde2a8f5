/* The write trace tells which stage of a frame changed which field of which object. The game marks its stages, and
 * either reports each write or has Porthole track whole arrays. This is part of porthole.h. */
#ifndef PORTHOLE_TRACE_H
#define PORTHOLE_TRACE_H

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Stages -------------------------------------------------------------------------------------------------- */

/* A stage is one run of a system, such as "movement". Stages may nest, and may overlap on several threads. */
typedef uint64_t ph_stage;

/* These begin a stage, which this thread then enters, and end it. The stage is 0 while the trace is off, and ending 0
 * does nothing. Both compare the world's tracked objects and columns, unless another thread is in one of its other
 * stages. Until that is done, ph_tick and the stage and tracking calls for the same world wait on the game's other
 * threads, though under PH_DROP never for the writing of the session file. */
PH_API ph_stage ph_stage_begin(ph_world world, const char *name);
PH_API void ph_stage_end(ph_stage stage);
/* PH_STAGE_SCOPE(world, name) is a stage until the end of the enclosing scope. It needs C++, or C with GCC or Clang. */
#define PH_STAGE_SCOPE(...) PH_SCOPED_(stage, ph_stage_begin(__VA_ARGS__))

/* These are for a job or a fiber. This thread's explicit writes belong to `stage` until it leaves, or the stage ends.
 */
PH_API void ph_stage_enter(ph_stage stage);
PH_API void ph_stage_leave(ph_stage stage);

/* ---- Explicit writes ----------------------------------------------------------------------------------------- */

/* The type of a traced field. */
typedef enum ph_type {
    PH_BOOL = 1, /* This takes one byte. */
    PH_I8 = 2,
    PH_U8 = 3,
    PH_I16 = 4,
    PH_U16 = 5,
    PH_I32 = 6,
    PH_U32 = 7,
    PH_I64 = 8,
    PH_U64 = 9,
    PH_F32 = 10,
    PH_F64 = 11
} ph_type;

#define PH_MAX_COMPONENTS 4

/* PH_WROTE(object, field, value) records that a field now holds `value`: a bool, an integer, an enum, a float or a
 * double. `object` comes from ph_obj, and `field` must be a string literal. */
#define PH_WROTE(object, field, ...) \
    PH_IF_ON_(PH_SWITCH_TRACE, "", field, PH_WROTE_FUNCTION_((__VA_ARGS__))(&ph_site_, object, (__VA_ARGS__)))
/* PH_WROTE_VECTOR(object, field, first, components) does the same for a vector. `first` points to up to
 * PH_MAX_COMPONENTS floats, doubles, int32_t or uint32_t. */
#define PH_WROTE_VECTOR(object, field, ...) \
    PH_IF_ON_(PH_SWITCH_TRACE, "", field, ph_wrote_at(&ph_site_, object, PH_TYPE_AT_(__VA_ARGS__), __VA_ARGS__))

/* This is for a field whose name is known only at run time. `components` is 1 for a single value. */
PH_API void ph_wrote(ph_ref object, const char *field, ph_type type, const void *value, int components);
/* These take the field's name from the site's category. `bits` holds a single value in its low bytes. */
PH_API void ph_wrote_at(ph_site *site, ph_ref object, ph_type type, const void *value, int components);
PH_API void ph_wrote_bits_at(ph_site *site, ph_ref object, ph_type type, uint64_t bits);

/* ---- Tracked columns ----------------------------------------------------------------------------------------- */

/* A column is one field of every element of an array. Porthole keeps a copy of it, and finds what each stage changed.
 */
typedef uint64_t ph_column;

typedef struct ph_column_desc {
    /* The world whose stages write to it. Default: the default world. */
    ph_world world;
    /* The field's name, such as "health". Required. */
    const char *field;
    /* The field's type. Required. */
    ph_type type;
    /* The address of the field in the first element. Required, unless `count` is 0. */
    const void *base;
    /* The number of bytes from one element to the next. Default: the size of the field. */
    size_t stride;
    /* The number of elements. Default: 0. */
    size_t count;
    /* The number of values in a vector, up to PH_MAX_COMPONENTS. Default: 1. */
    int components;
    /* The address of the first element's object id. All the ids must differ. Default: element i is the object
     * first_id + i. */
    const void *ids;
    /* The number of bytes from one id to the next. Default: the size of an id. */
    size_t id_stride;
    /* The type of the ids, which is any integer type. Default: PH_U64. */
    ph_type id_type;
    /* The first element's object id, where there are no `ids`. Default: 0. */
    uint64_t first_id;
    /* People read the raw value times this. Default: 1. */
    double scale;
    /* What follows the number, such as "m/s". Default: none. */
    const char *unit;
    /* Names for an integer's values, as in a ph_field. Default: none. */
    const char *value_names;
    /* Names for an integer's bits, as in a ph_field. Default: none. */
    const char *bit_names;
} ph_column_desc;

/* Starts tracking a column. The array is read now, and then in ph_stage_begin, ph_stage_end and ph_tick while no stage
 * of its world is open. It must be valid at those times, until ph_untrack or the world's end. Where the ticking thread
 * keeps a stage open for a whole frame, or stages nest on one thread in a world that tracks objects, those calls read
 * it too, in a way that cannot crash; a job that writes to it meanwhile must call ph_stage_enter. Several columns may
 * share a field, as the chunks of one component do. Returns 0 on failure. May block. */
#define ph_track(...) ph_track_sized(PH_OPTIONS_(ph_column_desc, __VA_ARGS__))
PH_API ph_column ph_track_sized(const ph_column_desc *desc, size_t desc_size);
/* Call this once the array has moved, grown or shrunk. `ids` is NULL for a column that has none. A column that
 * cannot take the change counts as empty until the next one. May block. */
PH_API ph_status ph_column_update(ph_column column, const void *base, size_t count, const void *ids);
/* Stops tracking a column. The array is not read again, not even by this call. May block. */
PH_API void ph_untrack(ph_column column);

/* ---- Catching the writer ------------------------------------------------------------------------------------- */

/* Records each write to a tracked field with its stack, from any thread, until ph_uncatch or the object's end. The
 * field belongs to a layout or a column, or with ph_in is a global. This uses the processor's four watchpoints, on
 * x86-64 Linux and Windows, and each write then takes tens of microseconds. Both may block. */
PH_API ph_status ph_catch(ph_ref object, const char *field);
PH_API void ph_uncatch(ph_ref object, const char *field);

#ifdef __cplusplus
}
#endif

#include "objects.h"

#endif

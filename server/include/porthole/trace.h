/* The write trace: which stage of a frame changed which field of which object. Part of porthole.h. */
#ifndef PORTHOLE_TRACE_H
#define PORTHOLE_TRACE_H

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Stages -------------------------------------------------------------------------------------------------- */

/* One run of a system, such as "movement". Stages may nest, and may overlap on several threads. */
typedef uint64_t ph_stage;

/* Begins a stage and enters it on this thread. 0 while the trace is off, and ending 0 does nothing.
 * Where no other stage of the world is open, these two compare its tracked columns. Until that is done, stage and
 * column calls for the same world on the game's other threads wait. */
PH_API ph_stage ph_stage_begin(ph_world world, const char *name);
PH_API void ph_stage_end(ph_stage stage);
/* A stage until the end of the enclosing scope. For C++, and for C with GCC or Clang. */
#define PH_STAGE_SCOPE(world, name) PH_SCOPED_(stage, ph_stage_begin(world, name))

/* For a job or fiber: this thread's explicit writes belong to `stage` until it leaves, or the stage ends. */
PH_API void ph_stage_enter(ph_stage stage);
PH_API void ph_stage_leave(ph_stage stage);

/* ---- Explicit writes ----------------------------------------------------------------------------------------- */

typedef enum ph_type {
    PH_BOOL = 1, /* one byte */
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

/* Records that a field now holds `value`: a bool, an integer, an enum, a float or a double.
 * `object` comes from ph_obj, and `field` must be a string literal. */
#define PH_WROTE(object, field, value) \
    PH_IF_ON_(PH_SWITCH_TRACE, "", field, PH_WROTE_FUNCTION_(value)(&ph_site_, object, value))
/* The same for a vector: `first` points to up to PH_MAX_COMPONENTS floats, doubles, int32_t or uint32_t. */
#define PH_WROTE_VECTOR(object, field, first, components) \
    PH_IF_ON_(PH_SWITCH_TRACE, "", field, ph_wrote_at(&ph_site_, object, PH_TYPE_AT_(first), first, components))

/* For a field whose name is known only at run time. `components` is 1 for a single value. */
PH_API void ph_wrote(ph_ref object, const char *field, ph_type type, const void *value, int components);
/* These take the field's name from the site's category. `bits` holds a single value in its low bytes. */
PH_API void ph_wrote_at(ph_site *site, ph_ref object, ph_type type, const void *value, int components);
PH_API void ph_wrote_bits_at(ph_site *site, ph_ref object, ph_type type, uint64_t bits);

/* ---- Tracked columns ----------------------------------------------------------------------------------------- */

/* One field of every element of an array. Porthole keeps a copy, and finds what each stage changed. */
typedef uint64_t ph_column;

typedef struct ph_column_desc {
    ph_world world;
    const char *field;
    ph_type type;
    const void *base; /* the field in the first element */
    size_t stride;    /* bytes from one element to the next. The value's size */
    size_t count;
    int components; /* of a vector. 1 */
    /* Each element's object id, all different. Without them, element i is the object first_id + i. */
    const void *ids;
    size_t id_stride; /* the id's size */
    ph_type id_type;  /* any integer type. PH_U64 */
    uint64_t first_id;
} ph_column_desc;

/* Reads the array now, and then in ph_stage_begin, ph_stage_end and ph_tick while no stage of its world is open.
 * It must be valid at those times, until ph_untrack or the world's end. Several columns may share a field, as
 * chunks of one component do. 0 on failure. May block. */
#define ph_track(...) ph_track_sized(PH_OPTIONS_(ph_column_desc, __VA_ARGS__))
PH_API ph_column ph_track_sized(const ph_column_desc *desc, size_t desc_size);
/* Call it once the array has moved, grown or shrunk. `ids` is NULL for a column that has none. A column that
 * cannot take the change counts as empty until the next one. May block. */
PH_API ph_status ph_column_update(ph_column column, const void *base, size_t count, const void *ids);
/* The array is not read again, not even by this call. May block. */
PH_API void ph_untrack(ph_column column);

#ifdef __cplusplus
}
#endif

#endif

/* The write trace: which stage of a frame changed which field of which object. Part of porthole.h. */
#ifndef PORTHOLE_TRACE_H
#define PORTHOLE_TRACE_H

#ifdef __cplusplus
#include <type_traits>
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
    PH_I8,
    PH_U8,
    PH_I16,
    PH_U16,
    PH_I32,
    PH_U32,
    PH_I64,
    PH_U64,
    PH_F32,
    PH_F64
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
 * chunks of one component do. 0 on failure, with the cause in ph_last_error. May block. */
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

#ifdef PORTHOLE_DISABLE
#define ph_stage_begin(...) PH_OFF_U64_(ph_stage_begin(__VA_ARGS__))
#define ph_stage_end(...) PH_OFF_(ph_stage_end(__VA_ARGS__))
#define ph_stage_enter(...) PH_OFF_(ph_stage_enter(__VA_ARGS__))
#define ph_stage_leave(...) PH_OFF_(ph_stage_leave(__VA_ARGS__))
#define ph_wrote(...) PH_OFF_(ph_wrote(__VA_ARGS__))
#define ph_wrote_at(...) PH_OFF_(ph_wrote_at(__VA_ARGS__))
#define ph_wrote_bits_at(...) PH_OFF_(ph_wrote_bits_at(__VA_ARGS__))
#define ph_track_sized(...) PH_OFF_U64_(ph_track_sized(__VA_ARGS__))
#define ph_column_update(...) PH_OFF_STATUS_(ph_column_update(__VA_ARGS__))
#define ph_untrack(...) PH_OFF_(ph_untrack(__VA_ARGS__))
#endif

/* ---- How the macros pick a type ------------------------------------------------------------------------------ */

#include <string.h>

#define PH_WROTE_AS_(name, value_type, bits_type, type)                     \
    static inline void name(ph_site *site, ph_ref object, value_type value) \
    {                                                                       \
        bits_type bits;                                                     \
        memcpy(&bits, &value, sizeof bits);                                 \
        ph_wrote_bits_at(site, object, type, bits);                         \
    }
PH_WROTE_AS_(ph_wrote_bool_, bool, uint8_t, PH_BOOL)
PH_WROTE_AS_(ph_wrote_i64_, int64_t, uint64_t, PH_I64)
PH_WROTE_AS_(ph_wrote_u64_, uint64_t, uint64_t, PH_U64)
PH_WROTE_AS_(ph_wrote_f32_, float, uint32_t, PH_F32)
PH_WROTE_AS_(ph_wrote_f64_, double, uint64_t, PH_F64)

#ifdef __cplusplus

namespace ph
{
namespace detail
{
template <class Value> static void wrote(ph_site *site, ph_ref object, Value value)
{
    static_assert(std::is_arithmetic_v<Value> || std::is_enum_v<Value>,
                  "PH_WROTE takes a bool, a number or an enum. For a vector, use PH_WROTE_VECTOR");
    if constexpr (std::is_enum_v<Value>) {
        wrote(site, object, static_cast<std::underlying_type_t<Value>>(value));
    } else if constexpr (std::is_same_v<Value, bool>) {
        ph_wrote_bool_(site, object, value);
    } else if constexpr (std::is_same_v<Value, float>) {
        ph_wrote_f32_(site, object, value);
    } else if constexpr (std::is_floating_point_v<Value>) {
        ph_wrote_f64_(site, object, static_cast<double>(value));
    } else if constexpr (std::is_signed_v<Value>) {
        ph_wrote_i64_(site, object, value);
    } else {
        ph_wrote_u64_(site, object, value);
    }
}
constexpr ph_type type_at(const float *)
{
    return PH_F32;
}
constexpr ph_type type_at(const double *)
{
    return PH_F64;
}
constexpr ph_type type_at(const int32_t *)
{
    return PH_I32;
}
constexpr ph_type type_at(const uint32_t *)
{
    return PH_U32;
}
inline void end_stage(ph_stage stage)
{
    ph_stage_end(stage);
}
inline void end_column(ph_column column)
{
    ph_untrack(column);
}
} // namespace detail

using stage = guard<ph_stage, detail::end_stage>;
using column = guard<ph_column, detail::end_column>;

} // namespace ph

#define PH_WROTE_FUNCTION_(value) ::ph::detail::wrote
#define PH_TYPE_AT_(first) ::ph::detail::type_at(static_cast<decltype((first) + 0)>(nullptr))

#else

/* clang-format off */
#define PH_WROTE_FUNCTION_(value)                                                           \
    _Generic((value), bool: ph_wrote_bool_, float: ph_wrote_f32_, double: ph_wrote_f64_,    \
             unsigned long: ph_wrote_u64_, unsigned long long: ph_wrote_u64_, default: ph_wrote_i64_)
#define PH_TYPE_AT_(first) _Generic(*(first), float: PH_F32, double: PH_F64, int32_t: PH_I32, uint32_t: PH_U32)
/* clang-format on */

static inline void ph_leave_stage_(const ph_stage *stage)
{
    ph_stage_end(*stage);
}

#endif

#endif

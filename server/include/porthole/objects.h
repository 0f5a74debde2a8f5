/* Tracing the game's own structs, wherever they live. A layout describes a struct once, with a line for each field:
 *
 *   static const ph_field fields[] = {
 *       {PH_FIELD(monster, x), .scale = 1.0 / 65536, .unit = "m"},
 *       {PH_FIELD(monster, state), .value_names = "idle,chase,dead"},
 *       {PH_FIELD_LINK(monster, target)},
 *   };
 *   ph_layout layout = PH_LAYOUT("Monster", fields);
 *   ph_track_object(ph_in(world), layout, goblin);
 *
 * Porthole keeps a copy of each tracked object's fields, and finds what each stage changed. It reads them in
 * ph_stage_begin, ph_stage_end and ph_tick, and waits there for other threads as trace.h describes. Bytes that belong
 * to no field do not count. This is part of porthole.h. */
#ifndef PORTHOLE_OBJECTS_H
#define PORTHOLE_OBJECTS_H

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Layouts ------------------------------------------------------------------------------------------------- */

/* How a field refers to another object. */
typedef enum ph_link {
    PH_LINK_NONE = 0,
    PH_LINK_POINTER = 1, /* It holds the address of a tracked object, and is stored as that object's id. */
    PH_LINK_ID = 2       /* It is an integer that holds an object's id. A negative one means none. */
} ph_link;

/* The coordinate of an object's position that a field holds. On a vector, PH_POSITION_X stands for all of them. */
typedef enum ph_position { PH_POSITION_NONE = 0, PH_POSITION_X = 1, PH_POSITION_Y = 2, PH_POSITION_Z = 3 } ph_position;

/* One field of a struct. The PH_FIELD macros fill in the first six members. C++ wants the rest named in this order. */
typedef struct ph_field {
    /* The field's name, such as "health". Required. */
    const char *name PH_ZERO_;
    /* Where the field starts in its struct, in bytes. Default: 0. */
    size_t offset PH_ZERO_;
    /* The type of each of its values. Required, except with PH_LINK_POINTER. */
    ph_type type PH_ZERO_;
    /* The size of the whole field, in bytes. Up to PH_MAX_COMPONENTS values are one vector. More, or several links,
     * become the fields "name[0]", "name[1]" and so on. Default: the size of one value. */
    size_t size PH_ZERO_;
    /* The size of the struct, which the field must lie inside. An array's elements are this far apart. Default: that of
     * the layout's other fields, if any has one. */
    size_t struct_size PH_ZERO_;
    /* Whether it refers to another object. Default: PH_LINK_NONE. */
    ph_link link PH_ZERO_;

    /* People read the raw value times this, as with 1.0 / 65536 for 16.16 fixed point. Default: 1. */
    double scale PH_ZERO_;
    /* What follows the number, such as "m/s". Default: none. */
    const char *unit PH_ZERO_;
    /* Names for an integer's values, which count from 0 as in an enum: "idle,chase,dead=9". Default: none. */
    const char *value_names PH_ZERO_;
    /* Names for an integer's bits, from the lowest, in the same form. Default: none. */
    const char *bit_names PH_ZERO_;
    /* Lets the dashboard change the field, inside the world's ph_tick or ph_poll. Default: false. */
    bool editable PH_ZERO_;
    /* The range that an edit must lie in, after scaling. Default, where both are 0: all that the type can hold. */
    double min PH_ZERO_;
    double max PH_ZERO_;
    /* Has the World page draw the object here. Default: PH_POSITION_NONE. */
    ph_position position PH_ZERO_;
    /* This integer is the object's id, wherever the game passes ph_in for it. Default: false. */
    bool is_id PH_ZERO_;
    /* In an array, only the elements in which this field is not zero are objects. Default: false. */
    bool is_alive PH_ZERO_;
} ph_field;

/* Each of these starts the initializer of a ph_field, and deduces the member's type. `member` may be nested, as in
 * stats.health. In C++ the class need not be standard-layout, and code that may name a private member may describe it.
 *
 * PH_FIELD takes a number, an enum, a bool, or an array of those. PH_FIELD_VECTOR takes a struct of numbers, with its
 * first and last member: PH_FIELD_VECTOR(monster, velocity, x, z). PH_FIELD_LINK takes a pointer, or an array of them.
 * PH_FIELD_LINK_ID takes an integer that holds an id. PH_GLOBAL is PH_FIELD for a variable, to be passed to
 * ph_track_global. */
/* NOLINTBEGIN(bugprone-macro-parentheses): a member's name cannot be put in parentheses. */
#define PH_FIELD(Struct, member)                                                               \
    PH_FIELD_IS_(#member, PH_OFFSET_(Struct, member), PH_TYPE_OF_(PH_MEMBER_(Struct, member)), \
                 sizeof(PH_MEMBER_(Struct, member)), sizeof(Struct), PH_LINK_NONE)
#define PH_FIELD_VECTOR(Struct, member, first, last)                                                       \
    PH_FIELD_IS_(#member, PH_OFFSET_(Struct, member.first), PH_TYPE_OF_(PH_MEMBER_(Struct, member.first)), \
                 PH_OFFSET_(Struct, member.last) + sizeof(PH_MEMBER_(Struct, member.last)) -               \
                     PH_OFFSET_(Struct, member.first),                                                     \
                 sizeof(Struct), PH_LINK_NONE)
#define PH_FIELD_LINK(Struct, member)                                                                    \
    PH_FIELD_IS_(#member, PH_OFFSET_(Struct, member), PH_U64, PH_LINK_SIZE_(PH_MEMBER_(Struct, member)), \
                 sizeof(Struct), PH_LINK_POINTER)
#define PH_FIELD_LINK_ID(Struct, member)                                                       \
    PH_FIELD_IS_(#member, PH_OFFSET_(Struct, member), PH_TYPE_OF_(PH_MEMBER_(Struct, member)), \
                 sizeof(PH_MEMBER_(Struct, member)), sizeof(Struct), PH_LINK_ID)
/* NOLINTEND(bugprone-macro-parentheses) */
#define PH_GLOBAL(variable) \
    PH_FIELD_IS_(#variable, 0, PH_TYPE_OF_(variable), sizeof(variable), sizeof(variable), PH_LINK_NONE)

/* A layout is the description of a struct. */
typedef uint32_t ph_layout;

/* Adds a layout, whose name says what its objects are, such as "Monster". It serves every world, and lasts until the
 * process ends, so it may be added before ph_start. Adding an equal one again gives the same handle. Returns 0 on
 * failure. May block. PH_LAYOUT(name, fields) counts the elements of an array for you. */
#define PH_LAYOUT(name, fields) ph_layout_add(name, fields, sizeof(fields) / sizeof((fields)[0]))
#define ph_layout_add(...) ph_layout_add_sized(__VA_ARGS__, sizeof(ph_field))
PH_API ph_layout ph_layout_add_sized(const char *name, const ph_field *fields, size_t count, size_t field_size);

/* ---- Objects ------------------------------------------------------------------------------------------------- */

/* Starts tracking the struct at `address`, and reads its first values. With ph_obj, `object` gives it the game's own
 * id. With ph_in, its id is its `is_id` field, or else Porthole counts one out, from 1 in each world. Structs whose
 * layouts share no field name may share an id, as an entity's components do. Returns the object, or on failure its
 * world with `has_object` 0. May block. */
PH_API ph_ref ph_track_object(ph_ref object, ph_layout layout, const void *address);
/* Reads an object's last changes and stops tracking it, so call it before the object is freed. It also takes the
 * address of a global. May block. */
PH_API void ph_untrack_object(ph_world world, const void *address);
/* Says that a tracked object now lies at `to`, as after realloc. `from` is not read. May block. */
PH_API ph_status ph_move_object(ph_world world, const void *from, const void *to);
/* Gives the tracked object that starts at `address`, or ph_in(world) if there is none. It waits while another thread
 * compares the world's objects. */
PH_API ph_ref ph_ref_of(ph_world world, const void *address);

/* ---- Arrays and pools ---------------------------------------------------------------------------------------- */

typedef uint64_t ph_array;

/* Tracks `count` structs that lie one after another. Where the layout has an `is_alive` field, objects come and go with
 * it. Where it has an `is_id` field, a history follows its object through swap-removes and sorts. Otherwise, with
 * ph_obj the ids count up from that of `first`, and with ph_in Porthole counts one out for each object that appears.
 * Returns 0 on failure. May block. */
PH_API ph_array ph_track_array(ph_ref first, ph_layout layout, const void *base, size_t count);
/* Call this once the array has moved, grown or shrunk, before any stage of its world begins or ends. An array that
 * cannot take the change counts as empty until the next one. May block. */
PH_API ph_status ph_array_update(ph_array array, const void *base, size_t count);
/* Stops tracking an array. It is not read again, not even by this call. May block. */
PH_API void ph_untrack_array(ph_array array);

/* ---- Globals ------------------------------------------------------------------------------------------------- */

/* Tracks a variable that belongs to no object, such as a random number generator's state, under its own name. */
#define PH_TRACK_GLOBAL(world, variable)                        \
    do {                                                        \
        const ph_field ph_global_ = {PH_GLOBAL(variable)};      \
        (void)ph_track_global(world, &ph_global_, &(variable)); \
    } while (0)
/* Does the same with a ph_field, which can give it another name, a scale and so on. May block. */
#define ph_track_global(world, ...) ph_track_global_sized(world, __VA_ARGS__, sizeof(ph_field))
PH_API ph_status ph_track_global_sized(ph_world world, const ph_field *field, const void *address, size_t field_size);
/* Tracks each field of the struct at `address` as a global. May block. */
PH_API ph_status ph_track_globals(ph_world world, ph_layout layout, const void *address);

#ifdef __cplusplus
}
#endif

#endif

/* The kinds of record for the write trace, and what follows each one's header. */
#ifndef TRACE_TRACE_RECORDS_H
#define TRACE_TRACE_RECORDS_H

#include "storage/features/trace/trace_value.h"
#include "storage/journal/records.h"

enum {
    RECORD_STAGE_BEGIN = 96, /* tag (u32), group (u32), name */
    RECORD_STAGE_END,        /* tag (u32) */
    /* One u32 with the stage's tag above the value's format, and then the value. With no site, it also has field, file
     * and line (u32). */
    RECORD_WRITE,
    /* cause (u8), format (u8), field, and then spans of objects with consecutive ids: the first id (u64), their
     * number (u16) and their values. A format of 0 says that they have left the column. */
    RECORD_COLUMN,
    RECORD_TRACE_FORGET,
    /* These two are recorded only after every earlier gap has been, so they vouch for the trace up to them. */
    RECORD_TRACE_FRAME_END, /* a frame_rest (u8) */
    RECORD_TRACE_WORLD_END,
    RECORD_TRACE_GAP, /* first tick (u32), what was lost (u8). It lasts up to the header's tick */
    /* These stand for RECORD_STAGE_BEGIN and RECORD_STAGE_END where stages nest on one thread. Each says that the
     * columns were compared just before it, so that the next changes belong to the innermost stage alone. */
    RECORD_NESTED_BEGIN, /* tag (u32), group (u32), name */
    RECORD_NESTED_END,   /* tag (u32), and the tag of the stage that is now innermost (u32) */
    /* Describes one field of a layout, or a column or a global, whose layout is "". It holds the scale (f64, 0 for
     * none), the field's position in its layout (u16), its format (u8), its FIELD_ flags (u8), and five strings:
     * layout, field, unit, value names and bit names. A repeat replaces the earlier one. */
    RECORD_FIELD_STYLE,
    /* All the fields of objects that appear or go, which would otherwise take a RECORD_COLUMN for each field. It holds
     * the cause (u8), whether the objects have values or are gone (u8), and the size in bytes (u32) of a list of
     * fields, each a format (u8) and a name. Then comes each object's id (u64), and its values in the order of that
     * list. */
    RECORD_OBJECTS,
};

enum {
    FIELD_LINK = 1, /* Its values are object ids (u64), LINK_NULL or LINK_UNTRACKED. */
    FIELD_EDITABLE = 2,
    FIELD_GLOBAL = 4,
    FIELD_POSITION_X = 8, /* On a vector, this stands for the whole position. */
    FIELD_POSITION_Y = 16,
    FIELD_POSITION_Z = 32,
};

#define LINK_NULL UINT64_MAX
#define LINK_UNTRACKED (UINT64_MAX - 1)

/* The object id under which a world's globals are stored. Answers give it as null. */
#define TRACE_GLOBAL_OBJECT UINT64_C(0xFFFFFFFF474C4F42)

/* Which objects have a layout is traced like any other field, so that it is cut, trimmed and compared with the rest.
 * That "membership field" is a bool that is true while the object is tracked. This format makes its name from the
 * layout's. */
#define MEMBERSHIP_FIELD_FORMAT "(%s)"

/* A tag names an open stage in fewer bits than its handle. A group is the stages between two moments at which
 * none was open. */
enum {
    STAGE_TAG_NONE,
    STAGE_TAG_LOST, /* The thread is in a stage whose beginning was not recorded. */
    STAGE_TAG_FIRST,
    STAGE_TAG_END = 1 << (32 - VALUE_FORMAT_BITS),
};

enum { TRACE_MAX_OPEN_STAGES = 1024, TRACE_MAX_NAME_BYTES = 200 };

/* Who made a change. These numbers are stored in session files, where higher ones are rows of `trace_stages`. */
typedef enum trace_cause {
    CAUSE_GROUP, /* Only a record has this. It means the stages that have just ended. */
    CAUSE_BETWEEN,
    CAUSE_UNKNOWN,
    CAUSE_TRACKED, /* This is no change, but the value that ph_track found. */
    CAUSE_UNTRACKED,
    CAUSE_FORGOTTEN,
    CAUSE_DASHBOARD, /* Someone edited the value from outside the game. */
    CAUSE_FIRST_STAGE = 16,
} trace_cause;

/* A number from a record or a file as one of the causes that are not stages. */
static inline trace_cause fixed_cause_of(int64_t cause)
{
    if (cause <= CAUSE_GROUP || cause > CAUSE_DASHBOARD) {
        return CAUSE_UNKNOWN;
    }
    return (trace_cause)cause;
}

/* Whether a world was at rest as its frame ended, so that its columns could be compared. */
typedef enum frame_rest {
    REST_NONE,
    REST_NO_STAGE_OPEN,
    REST_STAGES_STAND_STILL, /* All the open stages belong to the ticking thread. */
} frame_rest;

enum {
    GAP_DROPPED = 1,
    GAP_SWITCHED_OFF = 2, /* PH_SWITCH_TRACE was off. */
    GAP_PRESUMED = 4,     /* Replay presumes this for a world that ended without the end of its trace. */
};

#endif

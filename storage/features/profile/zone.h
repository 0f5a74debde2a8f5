/* What the two sides of the zone store share: a zone, its notes, the events that it is stored as, and the limits. */
#ifndef PROFILE_ZONE_H
#define PROFILE_ZONE_H

#include <stdbool.h>
#include <stdint.h>

enum {
    ZONE_MAX_DEPTH = 1024, /* Deeper zones are counted as a gap, and their time is the deepest stored zone's own. */
    ZONE_MAX_SITES = 65535,
    ZONE_MAX_TEXT_BYTES = 512, /* A longer text is cut between two characters. */
};
#define ZONE_MAX_LATE_NS INT64_C(10000000000)
#define ZONE_OVERFLOW_NAME "(too many zone names)" /* The names that find no room share this one. */

/* What a game has attached to one zone. Zeroed, it is nothing. */
typedef struct zone_notes {
    const char *text; /* Clean UTF-8, or NULL. */
    bool has_number;
    bool has_object;
    uint32_t color; /* 0xRRGGBB, or 0 for the site's colour. */
    double number;
    uint64_t object;
    int64_t world_id; /* The object's world. */
} zone_notes;

typedef struct zone {
    int64_t track;
    uint32_t site;
    uint32_t depth; /* 0 for a zone with no parent. */
    int64_t begin_ns;
    int64_t end_ns;    /* For an open zone, the end of the session so far. */
    int64_t self_ns;   /* Its duration less its children's. */
    bool is_open;      /* It had not ended when the session stopped, or has not yet. */
    bool is_cut_short; /* Its real end is unknown. */
    zone_notes notes;
} zone;

/* How a thread spent the `span_ns` before `time_ns`, at which it ticked a world. */
typedef struct zone_cpu_time {
    int64_t track;
    int64_t world_id;
    int64_t time_ns;
    int64_t span_ns;
    int64_t cpu_ns;
    int64_t waits;       /* Voluntary context switches, or -1 if unknown. */
    int64_t preemptions; /* Involuntary ones, or -1. */
} zone_cpu_time;

/* An event is a code in the low 16 bits, and above them the time since the track's previous event. A code from
 * ZONE_FIRST_SITE on begins a zone of that site. */
typedef enum zone_code {
    ZONE_CODE_END,
    ZONE_CODE_CUT_SHORT,
    ZONE_CODE_NOTES,
    ZONE_CODE_CPU_TIME,
    ZONE_CODE_WAIT, /* It only passes time, where one event cannot hold it all. */
    ZONE_FIRST_SITE = 8,
} zone_code;

#define ZONE_MAX_DELTA_NS ((UINT64_C(1) << 47) - 1)

static inline uint64_t zone_event(uint32_t code, uint64_t delta_ns)
{
    return delta_ns << 16 | code;
}

#endif

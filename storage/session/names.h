/* The words that a session and its answers use for the values of an enum. Each list is in the enum's order, and ends
 * with NULL. */
#ifndef SESSION_NAMES_H
#define SESSION_NAMES_H

enum { WORLD_ROLE_COUNT = 4 };
#define DEFAULT_WORLD_NAME "default"

/* How much a session's `started_unix_ns` says about the wall clock. A recorded session always has SESSION_CLOCK_UTC,
 * and the rest are for imports. */
typedef enum session_clock {
    SESSION_CLOCK_UTC,         /* It is a true instant. */
    SESSION_CLOCK_LOCAL,       /* The time zone is unknown, so the date and time are stored as if they were UTC. */
    SESSION_CLOCK_TIME_OF_DAY, /* The date is unknown too, and only the time of day counts. */
    SESSION_CLOCK_ELAPSED,     /* It is 0. Only the time from one row to another is known. */
    SESSION_CLOCK_NONE,        /* It is 0. The rows had no times, and all lie at the session's start. */
} session_clock;

extern const char *const session_clock_names[];
extern const char *const severity_names[];
extern const char *const world_role_names[WORLD_ROLE_COUNT + 1];

#endif

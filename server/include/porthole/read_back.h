/* Reading the session back, for the game's own debug UI. Part of porthole.h.
 *
 * Each function may block: it waits until earlier records are in the file. It then calls `visit`, which may be NULL,
 * on this thread for each row, and returns how many there were. On failure that is 0, with the cause in
 * ph_last_error. */
#ifndef PORTHOLE_READ_BACK_H
#define PORTHOLE_READ_BACK_H

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ph_event_info {
    int64_t seq;
    int64_t time_ns;
    int64_t frame;
    ph_ref where;
    const char *object_name;
    const char *source; /* "Marker" for a marker */
    const char *category;
    ph_severity severity;
    const char *text;
    const char *file;
    int line;
} ph_event_info;

typedef struct ph_report_info {
    int64_t id;
    int64_t time_ns;
    int64_t duration_ns;
    ph_ref where;
    const char *source;
    const char *type;
    const char *title;
    ph_result result;
    int64_t warnings;
    int64_t errors;
} ph_report_info;

typedef struct ph_provider_info {
    ph_provider provider;
    ph_ref owner;
    const char *category;
    const char *name;
} ph_provider_info;

typedef struct ph_row_info {
    const char *section;
    int depth;
    const char *kind; /* "text", "number", "bool", "status", "ratio", "person", "asset", ... */
    const char *name;
    const char *text; /* the plain value, for every kind */
    double number;    /* of a number, bool or ratio */
    ph_state state;   /* of a status or person */
    ph_severity severity;
} ph_row_info;

/* Events and markers with a `seq` above `after_seq`, in that order. A `limit` of 0 means 10,000. */
PH_API size_t ph_read_events(ph_world world, int64_t after_seq, size_t limit,
                             void (*visit)(const ph_event_info *event, void *user), void *user);
/* Finished reports, newest first, with the same `limit`. */
PH_API size_t ph_read_reports(ph_world world, size_t limit, void (*visit)(const ph_report_info *report, void *user),
                              void *user);
PH_API size_t ph_read_providers(ph_world world, void (*visit)(const ph_provider_info *provider, void *user),
                                void *user);
/* On the thread that ticks its world, this calls the provider. On another, it waits for that world's next tick. */
PH_API size_t ph_read_snapshot(ph_provider provider, void (*visit)(const ph_row_info *row, void *user), void *user);
/* The same as text. Like snprintf, it returns the whole length, and writes what fits with a terminator. */
PH_API size_t ph_read_snapshot_text(ph_provider provider, char *text, size_t size);

#ifdef __cplusplus
}
#endif

#endif

/* Porthole: a debugger for your game, in the browser. Include this header alone. It has starting, worlds, the
 * timeline, snapshots and reports, and brings in the rest:
 *
 *   porthole/logs.h       text logs and soft assertions       porthole/commands.h   commands and variables
 *   porthole/draw.h       drawing and node trees              porthole/dashboard.h  actions, time control, pages
 *   porthole/shapes.h     shapes and modifiers                porthole/read_back.h  reading the session in the game
 *   porthole/trace.h      the write trace                     porthole/scopes.h     guards and lambdas for C++
 *
 * Unless a function says otherwise:
 *   - any thread may call it, also from inside a callback, and it never waits. Those marked "May block" take a lock,
 *     allocate or touch a file;
 *   - strings are UTF-8. They and option structs are copied before the call returns. `user` stays the game's;
 *   - what Porthole hands to a callback, strings included, lasts until that callback returns;
 *   - it does nothing before ph_start and after ph_stop;
 *   - a handle of 0 means none, and a stale one is ignored with a warning on the timeline;
 *   - where it fails, with a ph_status or a handle of 0, ph_last_error has the cause.
 *
 * Callbacks run inside ph_tick or ph_poll of their world, so they need no locks.
 * In option structs, zero means the default. From C++, pass one by pointer, by reference or in braces.
 * With PORTHOLE_DISABLE defined, calls are type-checked, not evaluated, and need no library.
 *
 * Endings: NAME_at takes a call site, NAME_v a va_list, NAME_text a pointer and a length, and NAME_sized is what the
 * macro NAME calls with its options' size. Names that end in an underscore are not for games to use.
 * Later versions add fields only at the end of option structs, and of those that Porthole hands over by pointer.
 * Every other struct, and every enum's numbers, are fixed. */
#ifndef PORTHOLE_H
#define PORTHOLE_H

#include "porthole/compiler.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PH_VERSION "0.1.0"
#define PH_VERSION_MAJOR 0
#define PH_VERSION_MINOR 1
#define PH_VERSION_PATCH 0

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Start and stop ------------------------------------------------------------------------------------------ */

typedef enum ph_status {
    PH_OK = 0,
    PH_ERROR_ARGUMENT = 1, /* an argument or option is wrong */
    PH_ERROR_STATE = 2,    /* not started, or started twice */
    PH_ERROR_LIMIT = 3,    /* one of the documented limits was reached */
    PH_ERROR_SYSTEM = 4    /* out of memory, or a file or socket failed */
} ph_status;

typedef enum ph_when_full {
    PH_DROP = 0, /* a record that does not fit in the journal is dropped and counted */
    PH_WAIT = 1  /* the recording thread waits for room */
} ph_when_full;

typedef enum ph_report_policy {
    PH_REPORTS_DEFAULT = 0,    /* for a source: as in ph_config. There: PH_REPORTS_ON_FAILURE */
    PH_REPORTS_DISABLED = 1,   /* nothing is recorded */
    PH_REPORTS_ON_FAILURE = 2, /* recorded, and failures are also written as JSON files */
    PH_REPORTS_ALWAYS = 3      /* recorded, and each is also written as a JSON file */
} ph_report_policy;

#define PH_PORT_ANY (-1)  /* let the system pick a port */
#define PH_PORT_NONE (-2) /* record without serving */

#define PH_KEEP_ALL (-1) /* for sessions_kept */

typedef struct ph_config {
    const char *app;        /* names the session files. "game" */
    const char *build;      /* a version or commit, stored with the session */
    const char *dir;        /* where sessions go. "porthole-sessions"; PORTHOLE_DIR overrides */
    int port;               /* 7411, or the next free one; PORTHOLE_PORT overrides */
    const char *address;    /* an IPv4 address to listen on. "127.0.0.1"; any other needs a token */
    const char *token;      /* a secret that guards every route */
    bool read_only;         /* refuse commands and every other request that changes something */
    bool mcp_commands;      /* let MCP clients run commands */
    ph_when_full when_full; /* PH_DROP */
    size_t journal_bytes;   /* memory between the game and the file. 32 MiB */
    uint64_t session_bytes; /* the size cap, past which the oldest time goes. 1 GiB; PORTHOLE_SESSION_MIB overrides */
    int sessions_kept;      /* how many of the app's sessions stay, this one included. 20; PH_KEEP_ALL */
    double gather_ms;       /* how long one tick may spend in providers. 1 ms */
    double history_hz;      /* gather every provider this often, to keep state history. Off */
    ph_report_policy report_policy; /* PH_REPORTS_ON_FAILURE */
    int report_files;               /* how many report files each source keeps. 10 */
    bool log_to_console;            /* also write the log to stderr */
    bool no_log_file;               /* do not write the log to a text file beside the sessions */
    bool no_crash_hook;             /* leave fatal signals alone, so that a crash is not logged */
} ph_config;

/* Starts recording and serving; NULL gives the defaults. Fails only when it can do neither, or an option is wrong.
 * With PORTHOLE_OFF=1 it succeeds and starts nothing. May block. */
#define ph_start(...) ph_start_sized(PH_OPTIONS_(ph_config, __VA_ARGS__))
PH_API ph_status ph_start_sized(const ph_config *config, size_t config_size);

/* Writes what is left, closes the session and ends every handle. Other threads may go on calling. May block. */
PH_API void ph_stop(void);
/* Returns once all earlier records are in the file, or the file is found to be unwritable. May block. */
PH_API void ph_flush(void);

/* Porthole owns these strings. They are "" when there is none, and last until the next ph_start. */
PH_API const char *ph_url(void); /* such as "http://localhost:7411" */
PH_API const char *ph_session_path(void);
/* Why this thread's last set-up call failed. Lasts until its next one fails. */
PH_API const char *ph_last_error(void);
/* How many records did not fit in the journal since ph_start. */
PH_API uint64_t ph_dropped(void);

/* ---- Switches ------------------------------------------------------------------------------------------------ */

typedef enum ph_switch {
    PH_SWITCH_TIMELINE = 1, /* events, spans, markers, messages and plots */
    PH_SWITCH_REPORTS = 2,
    PH_SWITCH_DRAWING = 4,
    PH_SWITCH_TRACE = 8
} ph_switch;

/* All start on. While one is off, what records for it tests one flag and does not evaluate its arguments. Only the
 * plain functions behind a macro, such as ph_event, and those that begin or end a stage or section still do. */
PH_API void ph_set_switch(ph_switch which, bool on);
PH_API bool ph_switch_is_on(ph_switch which);
/* Whether the timeline records. Guard text that is expensive to build with it. */
PH_API bool ph_recording(void);

/* ---- Worlds and objects -------------------------------------------------------------------------------------- */

typedef uint32_t ph_world;
#define PH_DEFAULT_WORLD 0u     /* always open, and called "default" */
#define PH_NO_WORLD 0xFFFFFFFFu /* nothing is recorded in it */

typedef enum ph_role {
    PH_ROLE_STANDALONE = 0,
    PH_ROLE_SERVER = 1,
    PH_ROLE_LISTEN_SERVER = 2,
    PH_ROLE_CLIENT = 3
} ph_role;

/* Starts an empty timeline, and ends a running world of the same name. PH_NO_WORLD on failure. May block. */
PH_API ph_world ph_world_open(const char *name, ph_role role);
/* Ends a world, with its providers and commands. It stays readable. May block. */
PH_API void ph_world_close(ph_world world);
/* Keeps only the newest `events` rows of the world's timeline; 0 keeps all. */
PH_API void ph_world_set_capacity(ph_world world, uint32_t events);
/* Hides the world's timeline so far. Nothing is deleted from the file. */
PH_API void ph_world_clear(ph_world world);

/* Ends a frame, and runs the providers and commands that are waiting. One thread at a time for each world. */
PH_API void ph_tick(ph_world world);
/* Runs them without ending a frame, for a game that is paused or loading. */
PH_API void ph_poll(ph_world world);
/* Gives the current frame the game's own number, from which ph_tick counts on. Numbers may jump or repeat. */
PH_API void ph_set_frame(ph_world world, int64_t frame);

/* Where something happened: in a world, and perhaps to an object. Make one with ph_in or ph_obj. */
typedef struct ph_ref {
    uint64_t object;
    ph_world world;
    uint32_t has_object;
} ph_ref;

static inline ph_ref ph_in(ph_world world)
{
    ph_ref ref = {0, world, 0};
    return ref;
}

/* `id` is the game's own. Any id is valid, 0 too, and nothing has to be registered first. */
static inline ph_ref ph_obj(ph_world world, uint64_t id)
{
    ph_ref ref = {id, world, 1};
    return ref;
}

/* Both need an object from ph_obj. A first name also counts for what was recorded before it. */
PH_API void ph_name(ph_ref object, const char *class_name, const char *name);
/* Ends an object's life, so that a recycled id starts a new history. */
PH_API void ph_forget(ph_ref object);

/* ---- Events, spans and markers ------------------------------------------------------------------------------- */

typedef enum ph_severity { PH_INFO = 0, PH_WARNING = 1, PH_ERROR = 2 } ph_severity;

/* A call site. The macros make their own. For names known only at run time, as from a script or an engine's
 * logger, fill in the first four fields and zero the rest. */
typedef struct ph_site {
    const char *source;   /* the plugin or subsystem */
    const char *category; /* the kind of thing that happened */
    const char *file;
    int line;
    uint32_t cache_id_;
    uint32_t cache_plan_;
    const char *cache_format_;
} ph_site;

/* Records printf text. `source`, `category` and the format must be string literals. */
#define PH_EVENT(where, source, category, severity, ...) \
    PH_IF_ON_(PH_SWITCH_TIMELINE, source, category, PH_RECORD_(ph_event, &ph_site_, (where, severity), __VA_ARGS__))
PH_API void ph_event(ph_ref where, const char *source, const char *category, ph_severity severity, const char *format,
                     ...) PH_PRINTF_(5);
PH_API void ph_event_at(ph_site *site, ph_ref where, ph_severity severity, const char *format, ...) PH_PRINTF_(4);
PH_API void ph_event_v(ph_site *site, ph_ref where, ph_severity severity, const char *format, va_list arguments)
    PH_VPRINTF_(4);
PH_API void ph_event_text(ph_site *site, ph_ref where, ph_severity severity, const char *text, size_t length);

/* Something that takes time. Spans overlap freely, and may end on another thread or in another frame. */
typedef uint64_t ph_span;

/* Yields the span, or 0 while not recording. Ending 0 does nothing. */
#define PH_SPAN_BEGIN(where, source, category, ...) \
    (PH_ON_(PH_SWITCH_TIMELINE) ? PH_RECORD_HERE_(ph_span_begin, source, category, (where), __VA_ARGS__) : (ph_span)0)
#define PH_SPAN_END(span, severity, ...) PH_RECORD_HERE_(ph_span_end, "", "", (span, severity), __VA_ARGS__)
/* A span until the end of the enclosing scope. For C++, and for C with GCC or Clang. */
#define PH_SPAN_SCOPE(where, source, category, ...) \
    PH_SCOPED_(span, PH_SPAN_BEGIN(where, source, category, __VA_ARGS__))
PH_API ph_span ph_span_begin(ph_ref where, const char *source, const char *category, const char *format, ...)
    PH_PRINTF_(4);
PH_API ph_span ph_span_begin_at(ph_site *site, ph_ref where, const char *format, ...) PH_PRINTF_(3);
PH_API ph_span ph_span_begin_v(ph_site *site, ph_ref where, const char *format, va_list arguments) PH_VPRINTF_(3);
PH_API ph_span ph_span_begin_text(ph_site *site, ph_ref where, const char *text, size_t length);
PH_API void ph_span_end(ph_span span, ph_severity severity, const char *format, ...) PH_PRINTF_(3);
PH_API void ph_span_end_at(ph_site *site, ph_span span, ph_severity severity, const char *format, ...) PH_PRINTF_(4);
PH_API void ph_span_end_v(ph_site *site, ph_span span, ph_severity severity, const char *format, va_list arguments)
    PH_VPRINTF_(4);
PH_API void ph_span_end_text(ph_site *site, ph_span span, ph_severity severity, const char *text, size_t length);
/* Ends a span with no text. */
PH_API void ph_span_close(ph_span span);

/* Puts a marker into every running world, and looks once at every provider. `text` is not a format. */
PH_API void ph_marker(const char *text);

/* ---- Plots, messages and attachments ------------------------------------------------------------------------- */

/* Records a named number. `name` must be a string literal. Frame time is plotted without being asked. */
#define PH_PLOT(world, name, value) \
    PH_IF_ON_(PH_SWITCH_TIMELINE, name, "", ph_plot_at(&ph_site_, world, (double)(value)))
PH_API void ph_plot(ph_world world, const char *name, double value);
PH_API void ph_plot_at(ph_site *site, ph_world world, double value); /* the site's source is the name */

/* A message on the game's own bus. It becomes an event of the source "Messages". */
typedef struct ph_message_desc {
    const char *channel; /* dotted, as in "Combat.Damage.Fire" */
    ph_ref sender;       /* its world, and the object that sent it, if any */
    ph_ref target;
    const char *tags; /* separated by commas */
    double amount;
    const char *payload; /* JSON. Anything else is kept as a string */
} ph_message_desc;

#define ph_message(...) \
    (PH_ON_(PH_SWITCH_TIMELINE) ? ph_message_sized(PH_OPTIONS_(ph_message_desc, __VA_ARGS__)) : (void)0)
PH_API void ph_message_sized(const ph_message_desc *desc, size_t desc_size);

/* An event with a file on it, such as a screenshot or a save. A PNG or JPEG shows in the dashboard. */
typedef struct ph_attachment_desc {
    ph_ref where;
    const char *name; /* a file name. "attachment" */
    const void *data; /* up to 16 MiB, copied before the call returns */
    size_t size;
    const char *source;   /* "Attachments" */
    const char *category; /* "File" */
    ph_severity severity;
    const char *text; /* the name */
} ph_attachment_desc;

/* Fails where it is too large, or the journal has no room for it. */
#define ph_attach(...) ph_attach_sized(PH_OPTIONS_(ph_attachment_desc, __VA_ARGS__))
PH_API ph_status ph_attach_sized(const ph_attachment_desc *desc, size_t desc_size);

/* Names that have come up, for a tutorial or a smoke test. "a.b.c" counts for "a.b" and "a" too. */
typedef enum ph_seen_kind {
    PH_SEEN_CATEGORY = 0, /* of a provider */
    PH_SEEN_SOURCE = 1,   /* of an event or span */
    PH_SEEN_CHANNEL = 2   /* of a message */
} ph_seen_kind;

PH_API bool ph_was_seen(ph_seen_kind kind, const char *name); /* May block. */
PH_API void ph_mark_seen(ph_seen_kind kind, const char *name);

/* ---- Snapshots ----------------------------------------------------------------------------------------------- */

typedef uint64_t ph_provider;
typedef struct ph_snapshot ph_snapshot; /* valid until the callback that was given it returns */

typedef struct ph_provider_desc {
    ph_ref owner;         /* its world, and the object it describes, if any */
    const char *category; /* "Game" */
    const char *name;     /* the owner's name */
    /* Describes state and must not change it. Runs only while something looks. */
    void (*gather)(ph_snapshot *snapshot, void *user);
    void *user;
} ph_provider_desc;

/* 0 on failure. May block. */
#define ph_provider_add(...) ph_provider_add_sized(PH_OPTIONS_(ph_provider_desc, __VA_ARGS__))
PH_API ph_provider ph_provider_add_sized(const ph_provider_desc *desc, size_t desc_size);
/* The provider is never called after this returns. May block, while another thread is running it. Like every call
 * that removes a callback, it does not wait for one that is itself waiting to remove the caller. */
PH_API void ph_provider_remove(ph_provider provider);

/* A light: grey, green, blue, yellow or red. The last two make their row a problem. */
typedef enum ph_state {
    PH_STATE_OFF = 0,
    PH_STATE_OK = 1,
    PH_STATE_BUSY = 2,
    PH_STATE_WARNING = 3,
    PH_STATE_ERROR = 4
} ph_state;

/* Rows. Call these from the provider's callback, on its thread. */
PH_API void ph_snap_section(ph_snapshot *snapshot, const char *name);
PH_API void ph_snap_push(ph_snapshot *snapshot); /* the next rows go under the last one */
PH_API void ph_snap_pop(ph_snapshot *snapshot);
PH_API void ph_snap_text(ph_snapshot *snapshot, const char *name, const char *format, ...) PH_PRINTF_(3);
PH_API void ph_snap_number(ph_snapshot *snapshot, const char *name, double value);
PH_API void ph_snap_bool(ph_snapshot *snapshot, const char *name, bool value);
PH_API void ph_snap_status(ph_snapshot *snapshot, const char *name, ph_state state, const char *format, ...)
    PH_PRINTF_(4);
/* `value` is 0 to 1, and shows as a percentage where `text` is NULL. */
PH_API void ph_snap_ratio(ph_snapshot *snapshot, const char *name, double value, const char *text);
/* `roles` is a comma-separated list, or NULL. */
PH_API void ph_snap_person(ph_snapshot *snapshot, const char *name, const char *id, ph_state state, const char *roles);
PH_API void ph_snap_asset(ph_snapshot *snapshot, const char *name, const char *path);
/* These two add to the last row. */
PH_API void ph_snap_severity(ph_snapshot *snapshot, ph_severity severity);
PH_API void ph_snap_badge(ph_snapshot *snapshot, ph_state state, const char *text);

/* The snapshot in one line, for a tile. */
typedef struct ph_summary {
    const char *name;
    const char *headline;
    const char *detail;
    ph_state state;
    bool active;
} ph_summary;

#define ph_snap_summary(snapshot, ...) ph_snap_summary_sized(snapshot, PH_OPTIONS_(ph_summary, __VA_ARGS__))
PH_API void ph_snap_summary_sized(ph_snapshot *snapshot, const ph_summary *summary, size_t summary_size);

/* Keeps state history: gathers `rate_hz` times a second and stores what changed. 0 turns it off.
 * `categories` is a comma-separated list, or NULL for all. May block. */
PH_API ph_status ph_set_history(double rate_hz, const char *categories);

/* ---- Reports ------------------------------------------------------------------------------------------------- */

/* The story of one operation, such as a load, as a tree of timed sections. One thread at a time builds it. */
typedef uint64_t ph_report;

typedef enum ph_result { PH_RESULT_SUCCESS = 0, PH_RESULT_WARNING = 1, PH_RESULT_FAILURE = 2 } ph_result;

typedef struct ph_report_entry_desc {
    ph_severity severity;
    const char *category;
    ph_ref object;       /* an object in the report's world */
    const char *payload; /* JSON. Anything else is kept as a string */
} ph_report_entry_desc;

/* 0 while reports are off, or disabled for `source`. The calls below then do nothing. */
PH_API ph_report ph_report_begin(ph_ref where, const char *source, const char *type, const char *title);
PH_API void ph_report_section_begin(ph_report report, const char *name);
PH_API void ph_report_section_end(ph_report report);
PH_API void ph_report_section_end_as(ph_report report, ph_severity severity);
PH_API void ph_report_entry(ph_report report, ph_severity severity, const char *format, ...) PH_PRINTF_(3);
/* ph_report_entry_with(report, desc, format, ...). The size comes first, so that `desc` may have commas in it. */
#define ph_report_entry_with(report, ...) ph_report_entry_with_sized(report, sizeof(ph_report_entry_desc), __VA_ARGS__)
PH_API void ph_report_entry_with_sized(ph_report report, size_t desc_size, const ph_report_entry_desc *desc,
                                       const char *format, ...) PH_PRINTF_(4);
PH_API void ph_report_entry_v(ph_report report, const ph_report_entry_desc *desc, size_t desc_size, const char *format,
                              va_list arguments) PH_VPRINTF_(4);
/* Setting a key again replaces its value. */
PH_API void ph_report_meta(ph_report report, const char *key, const char *format, ...) PH_PRINTF_(3);
/* Adds `child` as a section. An unfinished child moves there and ends; a finished one is copied. */
PH_API void ph_report_graft(ph_report report, ph_report child);
/* Closes open sections and publishes. The result is raised to the worst severity in the report. */
PH_API void ph_report_finish(ph_report report, ph_result result);
/* The same, and writes no file whatever the policy. */
PH_API void ph_report_finish_without_file(ph_report report, ph_result result);
/* Adds an entry to the one report that collects this source and type, published after an idle second. Any thread. */
PH_API void ph_report_batch(ph_ref where, const char *source, const char *type, ph_severity severity,
                            const char *format, ...) PH_PRINTF_(5);

/* A NULL source sets the default for all. May block. */
PH_API ph_status ph_report_set_policy(const char *source, ph_report_policy policy);
PH_API bool ph_report_is_enabled(const char *source);

#ifdef __cplusplus
}
#endif

#include "porthole/commands.h"
#include "porthole/dashboard.h"
#include "porthole/draw.h"
#include "porthole/logs.h"
#include "porthole/read_back.h"
#include "porthole/trace.h"

#ifdef PORTHOLE_DISABLE
#include "porthole/disabled.h"
#else
#include "porthole/switched.h"
#endif

#include "porthole/scopes.h"
#include "porthole/types.h"
#include "porthole/words.h"

#endif

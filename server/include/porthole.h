/* Porthole is a debugger for your game, in the browser. The game records what happens, and Porthole stores that in a
 * session file and serves a dashboard on it:
 *
 *   ph_start(NULL);
 *   printf("The dashboard is at %s\n", ph_url());
 *   while (is_playing) {
 *       PH_EVENT(ph_obj(PH_DEFAULT_WORLD, goblin_id), "Combat", "Hit", PH_INFO, "Took %d damage", damage);
 *       ph_tick(PH_DEFAULT_WORLD);
 *   }
 *   ph_stop();
 *
 * Include only this header. It declares starting, worlds, the timeline, snapshots and reports, and brings in the rest:
 *
 *   porthole/logs.h       text logs and soft assertions       porthole/commands.h   commands and variables
 *   porthole/draw.h       drawing and node trees              porthole/dashboard.h  actions, time control, pages
 *   porthole/shapes.h     shapes and modifiers                porthole/read_back.h  reading the session in the game
 *   porthole/trace.h      the write trace                     porthole/scopes.h     guards and lambdas for C++
 *   porthole/profile.h    zones, for the profiler             porthole/objects.h    layouts and tracked objects
 *   porthole/flat.h       calls for other languages' bindings
 *
 * RECORDING. A call copies its arguments into the journal, which is a buffer of fixed size. A thread of Porthole's
 * formats them and writes them to the session file. If the journal fills, records are dropped and counted.
 *
 * THREADS. Unless its comment says otherwise, any thread may call a function, also from inside a callback. None is
 * meant for a signal handler. A function that is marked "May block" takes a lock, allocates or touches a file. Under
 * PH_DROP, which is the default, the others never sleep, and wait only where their comment says so. A thread's first
 * call allocates a little memory.
 *
 * CALLBACKS. A world's providers and commands run inside its ph_tick or ph_poll, so they need no locks. Until a world
 * has had either call, they run only on the thread that opened it, inside that thread's ticks and polls of other
 * worlds. Nobody opens the default world: until it has had either call, its callbacks run inside those of any world.
 * What Porthole hands to a callback, strings included, lasts until that callback returns.
 *
 * Unless a comment says otherwise:
 *   - Strings are UTF-8. Strings and option structs are copied before the call returns.
 *   - A `user` pointer is passed to your callback as it is. You keep what it points to alive.
 *   - In an option struct, a field that is zero or NULL gets its default. C++ may pass one by pointer, by reference or
 *     in braces.
 *   - A call does nothing before ph_start and after ph_stop.
 *   - A handle of 0 means none. A handle that has ended is ignored, in most calls with a warning on the timeline.
 *   - When a call that sets something up fails, with a ph_status or a handle of 0, ph_last_error has the cause.
 *
 * With PORTHOLE_DISABLE defined, calls are type-checked but not evaluated, and the game needs no library. A C game with
 * a `bool` of its own defines PORTHOLE_OWN_BOOL, which keeps <stdbool.h> out.
 *
 * NAMES. NAME_at takes a call site, NAME_v a va_list, and NAME_text a pointer and a length. NAME_sized is what the
 * macro NAME calls, with the size of its options. Names that end in an underscore are not for games to use.
 *
 * COMPATIBILITY. Later versions add fields only at the end of option structs, and of the structs that Porthole hands
 * over by pointer. Every other struct, and every enum's numbers, are fixed. */
#ifndef PORTHOLE_H
#define PORTHOLE_H

#include "porthole/push_bool.h"

#include "porthole/compiler.h"

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#define PH_VERSION "0.1.0"
#define PH_VERSION_MAJOR 0
#define PH_VERSION_MINOR 1
#define PH_VERSION_PATCH 0

#ifdef __cplusplus
extern "C" {
#endif

/* Gives the PH_VERSION of the library that is loaded. It works at any time. */
PH_API const char *ph_version(void);

/* ---- Start and stop ------------------------------------------------------------------------------------------ */

typedef enum ph_status {
    PH_OK = 0,
    PH_ERROR_ARGUMENT = 1, /* An argument or an option is wrong. */
    PH_ERROR_STATE = 2,    /* Porthole is not running, or ph_start found it running already. */
    PH_ERROR_LIMIT = 3,    /* A documented limit was reached, or the journal is full. */
    PH_ERROR_SYSTEM = 4    /* Memory ran out, or a file or a socket failed. */
} ph_status;

/* What a recording call does when the journal is full. */
typedef enum ph_when_full {
    PH_DROP = 0, /* It drops the record and counts it. The kind of record that floods is dropped first. */
    PH_WAIT = 1  /* It sleeps until there is room. It still drops while the session file cannot be written. */
} ph_when_full;

/* What becomes of a source's reports. */
typedef enum ph_report_policy {
    PH_REPORTS_DEFAULT = 0,    /* Use the policy in ph_config, which defaults to PH_REPORTS_ON_FAILURE. */
    PH_REPORTS_DISABLED = 1,   /* Nothing is recorded. */
    PH_REPORTS_ON_FAILURE = 2, /* Reports are recorded, and each failure is also written as a JSON file. */
    PH_REPORTS_ALWAYS = 3      /* Reports are recorded, and each is also written as a JSON file. */
} ph_report_policy;

#define PH_PORT_ANY (-1)  /* As the port, this lets the system pick one. */
#define PH_PORT_NONE (-2) /* As the port, this records without serving a dashboard. */

#define PH_KEEP_ALL (-1) /* As sessions_kept, this removes no session. */
#define PH_NEVER (-1)    /* As sample_hz or hang_seconds, this turns that off. */

typedef struct ph_config {
    /* The game's name, with which its session files start. Default: "game". */
    const char *app;
    /* A version or a commit, which is stored with the session. Default: none. */
    const char *build;
    /* The folder for sessions. The environment variable PORTHOLE_DIR overrides it. Default: "porthole-sessions". */
    const char *dir;
    /* The dashboard's port. If it is taken, the next free one is used. The environment variable PORTHOLE_PORT overrides
     * it. Default: 7411. */
    int port;
    /* The IPv4 address to listen on. One that other machines can reach needs a token. Default: "127.0.0.1". */
    const char *address;
    /* A secret that every request must then carry, and that lets other users in. Default: the environment variable
     * PORTHOLE_TOKEN. With neither, only the game's own user and root get in. */
    const char *token;
    /* Refuses commands, and every other request that changes something. Default: false. */
    bool read_only;
    /* Lets MCP clients, such as coding assistants, run commands. Default: false. */
    bool mcp_commands;
    /* Whether a recording call drops its record or waits when the journal is full. Default: PH_DROP. */
    ph_when_full when_full;
    /* The size of the journal, from 1 MiB to 2 GiB. Zones get half as much again. Default: 32 MiB. */
    size_t journal_bytes;
    /* The size cap of the session file, from 8 MiB. Past it, the oldest records are cut. The environment variable
     * PORTHOLE_SESSION_MIB overrides it. Default: 1 GiB. */
    uint64_t session_bytes;
    /* How many of this app's sessions stay in the folder, this one included, or PH_KEEP_ALL. Clean, crashed and killed
     * sessions are each counted apart, so that clean runs never push out a crash. Default: 20. */
    int sessions_kept;
    /* How long one tick may spend in providers. One that has started is never interrupted. Default: 1 ms. */
    double gather_ms;
    /* How many times a second every provider is gathered, to keep state history. Default: never. */
    double history_hz;
    /* The policy of sources that have none of their own. Default: PH_REPORTS_ON_FAILURE. */
    ph_report_policy report_policy;
    /* How many report files each source keeps. Default: 10. */
    int report_files;
    /* Also writes the log to stderr. Default: false. */
    bool log_to_console;
    /* Leaves out the log's text file, which otherwise lies beside the sessions. Default: false. */
    bool no_log_file;
    /* Leaves fatal signals alone, so that a crash gets no entry in the log. Default: false. */
    bool no_crash_hook;
    /* How many stack samples to take in each second that a thread runs, from 1 to 1000, or PH_NEVER. The environment
     * variable PORTHOLE_SAMPLE_HZ overrides it. Default: 100. */
    double sample_hz;
    /* A world that is neither ticked nor polled for this long has hung. It is from 0.1 to 86400, or PH_NEVER. The
     * environment variable PORTHOLE_HANG_SECONDS overrides it. Default: 2. */
    double hang_seconds;
} ph_config;

/* Starts recording and serving. NULL gives the default options. It fails only if an option is wrong, if Porthole is
 * running already, or if it can neither record nor serve. With PORTHOLE_OFF=1 in the environment, it succeeds and
 * starts nothing. In the child of a fork Porthole is stopped, and ph_start gives the child its own session. May block.
 */
#define ph_start(...) ph_start_sized(PH_OPTIONS_(ph_config, __VA_ARGS__))
PH_API ph_status ph_start_sized(const ph_config *config, size_t config_size);

/* Writes what is left, closes the session and ends every handle. Other threads may go on calling Porthole meanwhile.
 * It waits about a second for a slow disk, and longer on Windows. Past that, the session needs the -wal file beside it
 * until the process exits. May block. */
PH_API void ph_stop(void);
/* Returns once all earlier records are in the session file, or once that is found to be unwritable. It does not wait
 * for them to reach the disk. May block. */
PH_API void ph_flush(void);

/* These give the dashboard's address, such as "http://localhost:7411", and the session file's path, or "" where there
 * is none. Porthole owns the strings, which last until the next ph_start. Do not call them while another thread is
 * in ph_start. */
PH_API const char *ph_url(void);
PH_API const char *ph_session_path(void);
/* Says why this thread's last failed call failed, or gives "". The string lasts until another of its calls fails. */
PH_API const char *ph_last_error(void);
/* Returns how many records have been dropped since ph_start. */
PH_API uint64_t ph_dropped(void);

/* ---- Switches ------------------------------------------------------------------------------------------------ */

/* A kind of recording that can be turned off while the game runs. Logs have no switch. */
typedef enum ph_switch {
    PH_SWITCH_TIMELINE = 1, /* This covers events, spans, markers, messages, attachments and plots. */
    PH_SWITCH_REPORTS = 2,
    PH_SWITCH_DRAWING = 4,
    PH_SWITCH_TRACE = 8,
    PH_SWITCH_PROFILE = 16 /* This covers zones. */
} ph_switch;

/* Every switch is on after ph_start. While one is off, its recording calls only test a flag, and do not evaluate their
 * arguments. The exceptions are the plain functions behind a macro, such as ph_event, and the calls that end a span
 * or that begin or end a stage or a section. PH_ZONE_BEGIN and PH_ZONE_END also still call the library. */
PH_API void ph_set_switch(ph_switch which, bool on);
PH_API bool ph_switch_is_on(ph_switch which);
/* Says whether the timeline is recording. Ask it before building text that is expensive. */
PH_API bool ph_recording(void);

/* ---- Worlds and objects -------------------------------------------------------------------------------------- */

/* A world is one simulation, with frames and objects of its own: a level, a match, a server or one of its clients.
 * A game that has only one can use the default world. */
typedef uint32_t ph_world;
#define PH_DEFAULT_WORLD 0u     /* This world is always open, and is called "default". */
#define PH_NO_WORLD 0xFFFFFFFFu /* What is recorded in this world is ignored. */

/* A world's part in a networked game. */
typedef enum ph_role {
    PH_ROLE_STANDALONE = 0,
    PH_ROLE_SERVER = 1,
    PH_ROLE_LISTEN_SERVER = 2, /* This is a server that also has a local player. */
    PH_ROLE_CLIENT = 3
} ph_role;

/* Opens a world with an empty timeline, after closing any open world of the same name. 255 can be open at once, and any
 * number can be opened in turn. Returns PH_NO_WORLD on failure. May block. */
PH_API ph_world ph_world_open(const char *name, ph_role role);
/* Ends a world, and removes its providers, commands and all else that was added to it. What it recorded stays readable.
 * May block, for as long as another thread is in one of its callbacks. */
PH_API void ph_world_close(ph_world world);
/* Keeps only the newest `events` rows of the world's timeline. 0 keeps all, as a new world does. */
PH_API void ph_world_set_capacity(ph_world world, uint32_t events);
/* Hides the world's timeline so far. Nothing is deleted from the file. */
PH_API void ph_world_clear(ph_world world);

/* Runs the providers and commands that are waiting, and ends the world's frame. Call it once a frame, and for each
 * world from one thread at a time. It never waits for the disk or a browser. To run callbacks, keep a draw list or
 * compare tracked columns, it allocates and takes locks that the game's other threads may hold. */
PH_API void ph_tick(ph_world world);
/* Does the same without ending a frame, for a game that is paused or loading. The same thread rule holds. */
PH_API void ph_poll(ph_world world);
/* Gives the current frame the game's own number, from which ph_tick counts on. Numbers may jump or repeat. Call it on
 * the thread that ticks the world. */
PH_API void ph_set_frame(ph_world world, int64_t frame);

/* A place says where something happened: in a world, and perhaps to an object. Make one with ph_in or ph_obj. */
typedef struct ph_ref {
    uint64_t object;
    ph_world world;
    uint32_t has_object;
} ph_ref;

/* Gives the world as a whole. */
static inline ph_ref ph_in(ph_world world)
{
    ph_ref ref = {0, world, 0};
    return ref;
}

/* Gives one object, by the game's own id. Any id is valid, 0 too, and nothing has to be registered first. */
static inline ph_ref ph_obj(ph_world world, uint64_t id)
{
    ph_ref ref = {id, world, 1};
    return ref;
}

/* Names or renames an object from ph_obj. `class_name` is its kind, such as "Goblin". A first name also counts for what
 * was recorded before it, unless names were dropped in that time. */
PH_API void ph_name(ph_ref object, const char *class_name, const char *name);
/* Ends the life of an object from ph_obj, so that a later object with the same id starts a new history. */
PH_API void ph_forget(ph_ref object);

/* ---- Events, spans and markers ------------------------------------------------------------------------------- */

/* How bad a record is. The dashboard shows warnings and errors as problems. This is not the ph_state of a snapshot's
 * light: passing one for the other does not compile in C++, nor in C with Clang or GCC 10 and later. */
typedef enum ph_severity { PH_INFO = 0, PH_WARNING = 1, PH_ERROR = 2 } ph_severity;

/* A call site says where in the code a record comes from. The macros make their own. For names that are known only at
 * run time, as from a script or an engine's logger, fill in the first four fields and zero the rest. A home folder at
 * the start of `file` is stored as "~". */
typedef struct ph_site {
    const char *source;   /* This is the plugin or subsystem, such as "Combat". */
    const char *category; /* This is the kind of thing that happened, such as "Hit". */
    const char *file;
    int line;
    uint32_t cache_id_;
    uint32_t cache_plan_;
    const char *cache_format_;
} ph_site;

/* Puts an event with printf text on the timeline. `source`, `category` and the format must be string literals. The
 * functions below take any strings, and cost more. */
#define PH_EVENT(where, source, category, severity, ...) \
    PH_IF_ON_(PH_SWITCH_TIMELINE, source, category,      \
              PH_RECORD_(ph_event, &ph_site_, (where, PH_SEVERITY_(severity)), __VA_ARGS__))
PH_API void ph_event(ph_ref where, const char *source, const char *category, ph_severity severity, const char *format,
                     ...) PH_PRINTF_(5);
PH_API void ph_event_at(ph_site *site, ph_ref where, ph_severity severity, const char *format, ...) PH_PRINTF_(4);
PH_API void ph_event_v(ph_site *site, ph_ref where, ph_severity severity, const char *format, va_list arguments)
    PH_VPRINTF_(4);
PH_API void ph_event_text(ph_site *site, ph_ref where, ph_severity severity, const char *text, size_t length);

/* A span is something that takes time, such as a request or a load. Spans overlap freely, and may end on another thread
 * or in another frame. */
typedef uint64_t ph_span;

/* Begins a span with printf text, and yields it. That is 0 where it was not recorded, and ending 0 does nothing.
 * `source`, `category` and the format must be string literals. */
#define PH_SPAN_BEGIN(where, source, category, ...) \
    (PH_ON_(PH_SWITCH_TIMELINE) ? PH_RECORD_HERE_(ph_span_begin, source, category, (where), __VA_ARGS__) : (ph_span)0)
/* Ends a span with its outcome. If the journal is full, the span still ends, and loses only this text. */
#define PH_SPAN_END(span, severity, ...) \
    PH_RECORD_HERE_(ph_span_end, "", "", (span, PH_SEVERITY_(severity)), __VA_ARGS__)
/* Records a span until the end of the enclosing scope. It needs C++, or C with GCC or Clang. */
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

/* Puts a marker on the timeline of every open world, and has each one's next tick gather all of its providers. `text`
 * is not a format. */
PH_API void ph_marker(const char *text);

/* ---- Plots, messages and attachments ------------------------------------------------------------------------- */

/* PH_PLOT(world, name, value) adds a point to the plot of this name, which must be a string literal. Frame time is
 * plotted without being asked. */
#define PH_PLOT(world, name, ...) \
    PH_IF_ON_(PH_SWITCH_TIMELINE, name, "", ph_plot_at(&ph_site_, world, (double)(__VA_ARGS__)))
/* This takes any string as the name. */
PH_API void ph_plot(ph_world world, const char *name, double value);
/* This takes the site's source as the name. */
PH_API void ph_plot_at(ph_site *site, ph_world world, double value);

typedef struct ph_message_desc {
    /* The channel, with dots between its parts, as in "Combat.Damage.Fire". Default: none. */
    const char *channel;
    /* The world, and the object that sent it if there is one. Default: no object, in the target's world. */
    ph_ref sender;
    /* The object that it is for. Default: none. */
    ph_ref target;
    /* Tags, separated by commas. Default: none. */
    const char *tags;
    /* A number that goes with it, such as the damage. Default: 0. */
    double amount;
    /* Further data as JSON. Text that is not JSON is kept as a string. Default: none. */
    const char *payload;
} ph_message_desc;

/* Records a message that was sent on the game's own bus. It becomes an event of the source "Messages". */
#define ph_message(...) \
    (PH_ON_(PH_SWITCH_TIMELINE) ? ph_message_sized(PH_OPTIONS_(ph_message_desc, __VA_ARGS__)) : (void)0)
PH_API void ph_message_sized(const ph_message_desc *desc, size_t desc_size);

typedef struct ph_attachment_desc {
    /* The event's world and object. Default: the default world. */
    ph_ref where;
    /* The file's name. Default: "attachment". */
    const char *name;
    /* The file's bytes, which are copied before the call returns. Default: none. */
    const void *data;
    /* How many bytes there are, up to 16 MiB. Default: 0. */
    size_t size;
    /* The event's source. Default: "Attachments". */
    const char *source;
    /* The event's category. Default: "File". */
    const char *category;
    /* The event's severity. Default: PH_INFO. */
    ph_severity severity;
    /* The event's text. Default: the file's name. */
    const char *text;
} ph_attachment_desc;

/* Records an event with a file on it, such as a screenshot or a save. The dashboard shows a PNG or a JPEG. It fails if
 * the file is too large, or the journal has no room for it. */
#define ph_attach(...) ph_attach_sized(PH_OPTIONS_(ph_attachment_desc, __VA_ARGS__))
PH_API ph_status ph_attach_sized(const ph_attachment_desc *desc, size_t desc_size);

/* A session remembers which names have come up in it, for a tutorial or a smoke test to check. */
typedef enum ph_seen_kind {
    PH_SEEN_CATEGORY = 0, /* The name is a provider's category. */
    PH_SEEN_SOURCE = 1,   /* The name is the source of an event or a span. */
    PH_SEEN_CHANNEL = 2   /* The name is a message's channel. */
} ph_seen_kind;

/* Says whether the name has come up. "a.b.c" counts for "a.b" and "a" too. May block, as ph_flush does. */
PH_API bool ph_was_seen(ph_seen_kind kind, const char *name);
/* Makes a name count as seen. */
PH_API void ph_mark_seen(ph_seen_kind kind, const char *name);

/* ---- Snapshots ----------------------------------------------------------------------------------------------- */

/* A provider is a callback that describes some of the game's state as rows. One such description is a snapshot. */
typedef uint64_t ph_provider;
typedef struct ph_snapshot ph_snapshot; /* It is valid until the callback that was given it returns. */

typedef struct ph_provider_desc {
    /* Its world, and the object that it describes if there is one. Default: the default world. */
    ph_ref owner;
    /* The group in which the dashboard lists it. Default: "Game". */
    const char *category;
    /* Its title. Default: the owner's name. */
    const char *name;
    /* Adds the rows, and changes the game only through a button or an editable row. It runs only when a snapshot is
     * wanted: by the dashboard, a marker, state history, the overlay or read-back. Required. */
    void (*gather)(ph_snapshot *snapshot, void *user);
    /* The callback's last argument. Default: NULL. */
    void *user;
} ph_provider_desc;

/* Adds a provider, which lasts until it is removed or its world ends. Returns 0 on failure. May block. */
#define ph_provider_add(...) ph_provider_add_sized(PH_OPTIONS_(ph_provider_desc, __VA_ARGS__))
PH_API ph_provider ph_provider_add_sized(const ph_provider_desc *desc, size_t desc_size);
/* Removes a provider, which is never called after this returns. May block, for as long as another thread is running it.
 * Like every call that removes a callback, it avoids deadlock: it does not wait for a callback that is itself waiting
 * to remove the caller. */
PH_API void ph_provider_remove(ph_provider provider);

/* The colour of a light in a snapshot: grey, green, blue, yellow or red. The last two make their row a problem. */
typedef enum ph_state {
    PH_STATE_OFF = 0,
    PH_STATE_OK = 1,
    PH_STATE_BUSY = 2,
    PH_STATE_WARNING = 3,
    PH_STATE_ERROR = 4
} ph_state;

/* Call the ph_snap functions only from the provider's callback, on its thread. They may allocate. */

/* Starts a section, which holds the rows that follow. */
PH_API void ph_snap_section(ph_snapshot *snapshot, const char *name);
/* The rows between these two calls go under the row before them. */
PH_API void ph_snap_push(ph_snapshot *snapshot);
PH_API void ph_snap_pop(ph_snapshot *snapshot);
/* Each of these adds a row with a name and a value. */
PH_API void ph_snap_text(ph_snapshot *snapshot, const char *name, const char *format, ...) PH_PRINTF_(3);
PH_API void ph_snap_number(ph_snapshot *snapshot, const char *name, double value);
PH_API void ph_snap_bool(ph_snapshot *snapshot, const char *name, bool value);
/* Adds a row with a light and printf text. */
PH_API void ph_snap_status(ph_snapshot *snapshot, const char *name, ph_state state, const char *format, ...)
    PH_PRINTF_(4);
/* Adds a row with a bar. `value` goes from 0 to 1, and shows as a percentage where `text` is NULL. */
PH_API void ph_snap_ratio(ph_snapshot *snapshot, const char *name, double value, const char *text);
/* Adds a row for a player. `roles` is a comma-separated list, or NULL. */
PH_API void ph_snap_person(ph_snapshot *snapshot, const char *name, const char *id, ph_state state, const char *roles);
/* Adds a row with an asset's path, which the dashboard offers to open through ph_actions. */
PH_API void ph_snap_asset(ph_snapshot *snapshot, const char *name, const char *path);
/* Marks the last row as a warning or an error. */
PH_API void ph_snap_severity(ph_snapshot *snapshot, ph_severity severity);
/* Puts a coloured label on the last row. */
PH_API void ph_snap_badge(ph_snapshot *snapshot, ph_state state, const char *text);

/* These add a row that can be changed in the dashboard. The change is made in the world's next tick, by one more call
 * of the provider, in which that row's function stores the new value and returns true. Only then may a provider change
 * the game. Equal bounds mean that there is no range. `size` is that of the buffer, with the terminator. */
PH_API bool ph_snap_edit_bool(ph_snapshot *snapshot, const char *name, bool *value);
PH_API bool ph_snap_edit_int(ph_snapshot *snapshot, const char *name, int *value, int min, int max);
PH_API bool ph_snap_edit_float(ph_snapshot *snapshot, const char *name, float *value, float min, float max);
PH_API bool ph_snap_edit_double(ph_snapshot *snapshot, const char *name, double *value, double min, double max);
PH_API bool ph_snap_edit_text(ph_snapshot *snapshot, const char *name, char *text, size_t size);
/* Adds a button, and in the same way returns true once for each press. */
PH_API bool ph_snap_button(ph_snapshot *snapshot, const char *name);

typedef struct ph_summary {
    /* The tile's title. Default: none. */
    const char *name;
    /* The one fact that matters most. Default: none. */
    const char *headline;
    /* A second, smaller line. Default: none. */
    const char *detail;
    /* The tile's light. Default: PH_STATE_OFF. */
    ph_state state;
    /* Whether the system that it describes is in use. Default: false. */
    bool active;
} ph_summary;

/* Sums the snapshot up, for a tile in the dashboard. */
#define ph_snap_summary(snapshot, ...) ph_snap_summary_sized(snapshot, PH_OPTIONS_(ph_summary, __VA_ARGS__))
PH_API void ph_snap_summary_sized(ph_snapshot *snapshot, const ph_summary *summary, size_t summary_size);

/* Keeps state history: providers are gathered `rate_hz` times a second, and what has changed is stored. A rate of 0
 * turns that off. `categories` is a comma-separated list, or NULL for all. May block. */
PH_API ph_status ph_set_history(double rate_hz, const char *categories);

/* ---- Reports ------------------------------------------------------------------------------------------------- */

/* A report is the story of one operation, such as a load, as a tree of timed sections with entries in them. Use each
 * report from one thread at a time. */
typedef uint64_t ph_report;

/* How a report's operation went. */
typedef enum ph_result { PH_RESULT_SUCCESS = 0, PH_RESULT_WARNING = 1, PH_RESULT_FAILURE = 2 } ph_result;

typedef struct ph_report_entry_desc {
    /* The entry's severity. Default: PH_INFO. */
    ph_severity severity;
    /* The kind of entry. Default: none. */
    const char *category;
    /* An object in the report's world that the entry is about. Default: none. */
    ph_ref object;
    /* Further data as JSON. Text that is not JSON is kept as a string. Default: none. */
    const char *payload;
} ph_report_entry_desc;

/* Begins a report. `source` is the subsystem, `type` the kind of operation, and `title` names this one. It returns 0
 * where the report is not recorded, as when reports are off or disabled for `source`. The calls below ignore 0. */
PH_API ph_report ph_report_begin(ph_ref where, const char *source, const char *type, const char *title);
/* These begin and end a timed section. Sections nest, and the last form gives the section a severity. */
PH_API void ph_report_section_begin(ph_report report, const char *name);
PH_API void ph_report_section_end(ph_report report);
PH_API void ph_report_section_end_as(ph_report report, ph_severity severity);
/* Adds an entry with printf text to the current section. */
PH_API void ph_report_entry(ph_report report, ph_severity severity, const char *format, ...) PH_PRINTF_(3);
/* ph_report_entry_with(report, desc, format, ...) does the same with a ph_report_entry_desc. */
#define ph_report_entry_with(report, ...) ph_report_entry_with_sized(report, sizeof(ph_report_entry_desc), __VA_ARGS__)
PH_API void ph_report_entry_with_sized(ph_report report, size_t desc_size, const ph_report_entry_desc *desc,
                                       const char *format, ...) PH_PRINTF_(4);
PH_API void ph_report_entry_v(ph_report report, const ph_report_entry_desc *desc, size_t desc_size, const char *format,
                              va_list arguments) PH_VPRINTF_(4);
/* Stores a fact about the whole report. Setting a key again replaces its value. */
PH_API void ph_report_meta(ph_report report, const char *key, const char *format, ...) PH_PRINTF_(3);
/* Adds `child` as a section. An unfinished child moves there and ends; a finished one is copied. */
PH_API void ph_report_graft(ph_report report, ph_report child);
/* Ends any open sections and publishes the report. The result is raised to the worst severity in the report. */
PH_API void ph_report_finish(ph_report report, ph_result result);
/* Does the same, but writes no file whatever the policy. */
PH_API void ph_report_finish_without_file(ph_report report, ph_result result);
/* Adds an entry to the one report that collects this source and type, which is published after a second with no new
 * entry. Several threads may call it at once. */
PH_API void ph_report_batch(ph_ref where, const char *source, const char *type, ph_severity severity,
                            const char *format, ...) PH_PRINTF_(5);

/* Sets a source's policy. A NULL source sets that of all sources which have none of their own. May block. */
PH_API ph_status ph_report_set_policy(const char *source, ph_report_policy policy);
/* Says whether a report of this source would be recorded. */
PH_API bool ph_report_is_enabled(const char *source);

#ifdef __cplusplus
}
#endif

#include "porthole/commands.h"
#include "porthole/dashboard.h"
#include "porthole/draw.h"
#include "porthole/logs.h"
#include "porthole/profile.h"
#include "porthole/read_back.h"
#include "porthole/trace.h"

/* This one uses the types of those above. */
#include "porthole/flat.h"

#ifdef PORTHOLE_DISABLE
#include "porthole/disabled.h"
#else
#include "porthole/enum_checks.h"
#include "porthole/switched.h"
#endif

#include "porthole/scopes.h"
#include "porthole/types.h"
#include "porthole/words.h"

#include "porthole/pop_bool.h"

#endif

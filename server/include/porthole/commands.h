/* Commands, variables, object actions, time control, plugin pages and read-back. Part of porthole.h.
 *
 * What is added here lasts until it is removed, its world closes or Porthole stops. Each of those waits for a
 * callback that another thread is running, and nothing is called or written afterwards.
 * What is added to PH_DEFAULT_WORLD also serves every world that has nothing of its own in that place. */
#ifndef PORTHOLE_COMMANDS_H
#define PORTHOLE_COMMANDS_H

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Commands ------------------------------------------------------------------------------------------------ */

typedef uint64_t ph_command;
typedef struct ph_call ph_call; /* valid until the callback that was given it returns */

typedef struct ph_command_desc {
    const char *name; /* one word, such as "bot.heal" */
    /* Such as "bot:object amount:float=100". The types are bool, int, float, string, object (an id or a name), text
     * (the rest of the line) and a choice, as in "team:red|blue". "=VALUE" or "?" after the type makes it optional. */
    const char *params;
    const char *help;
    void (*run)(ph_call *call, void *user);
    void *user;
    ph_world world;
    bool server_only; /* typed on a client, it runs on the server. A client's copy needs no `run` */
} ph_command_desc;

/* 0 on failure, with the cause in ph_last_error. May block. */
#define ph_command_add(...) ph_command_add_sized(PH_OPTIONS_(ph_command_desc, __VA_ARGS__))
PH_API ph_command ph_command_add_sized(const ph_command_desc *desc, size_t desc_size);
/* May block. */
PH_API void ph_command_remove(ph_command command);

/* A call's arguments, by name and already checked. One that is left out and has no default is zero or "". */
PH_API bool ph_arg_is_given(const ph_call *call, const char *name);
PH_API bool ph_arg_bool(const ph_call *call, const char *name);
PH_API int64_t ph_arg_int(const ph_call *call, const char *name); /* for a choice, its index */
PH_API double ph_arg_float(const ph_call *call, const char *name);
PH_API const char *ph_arg_string(const ph_call *call, const char *name); /* any type, as typed. The call owns it */
PH_API uint64_t ph_arg_object(const ph_call *call, const char *name);
/* The world that it runs in. */
PH_API ph_world ph_call_world(const ph_call *call);
/* Adds a line of output, which goes to the caller, the log and the screen. */
PH_API void ph_call_print(ph_call *call, const char *format, ...) PH_PRINTF_(2);
/* Makes the call a failure, with this cause. */
PH_API void ph_call_fail(ph_call *call, const char *format, ...) PH_PRINTF_(2);

/* Carries server-only commands over the game's own network. In one process they need none of this. */
typedef struct ph_forwarding {
    /* Sends a packet of at most PH_PACKET_MAX_BYTES, reliably. On a client it goes to the server, and `peer` is 0.
     * On the server it is an answer, and `peer` is what ph_command_receive was given. */
    void (*send)(uint64_t peer, const void *packet, size_t size, void *user);
    void *user;
} ph_forwarding;

#define PH_PACKET_MAX_BYTES 16384

/* NULL removes it. May block. */
#define ph_set_forwarding(world, ...) ph_set_forwarding_sized(world, PH_OPTIONS_(ph_forwarding, __VA_ARGS__))
PH_API ph_status ph_set_forwarding_sized(ph_world world, const ph_forwarding *forwarding, size_t forwarding_size);
/* Hands over a packet that arrived, on the server or on a client. `peer` is the game's own number for the sender.
 * A damaged packet is refused, and so is a command that is not server-only. May block. */
PH_API ph_status ph_command_receive(ph_world world, uint64_t peer, const void *packet, size_t size);

/* ---- The game's own console ---------------------------------------------------------------------------------- */

/* The structs that Porthole hands to a callback, and their strings, last until that callback returns. */
typedef struct ph_answer {
    const char *line;
    const char *output; /* or the cause, where it failed */
    bool ok;
} ph_answer;

typedef struct ph_completion {
    const char *line; /* the whole line, with its last word completed */
    const char *usage;
    const char *help;
} ph_completion;

/* Has a line run in the world's next tick or poll. Its answer, a refusal too, comes from ph_console_read. May block. */
PH_API ph_status ph_console_run(ph_world world, const char *line);
/* Visits each answer that has come for this world since the last call, and returns how many. May block. */
PH_API size_t ph_console_read(ph_world world, void (*visit)(const ph_answer *answer, void *user), void *user);
/* Visits each way to complete a line, and returns how many. */
PH_API size_t ph_console_complete(ph_world world, const char *line,
                                  void (*visit)(const ph_completion *completion, void *user), void *user);

/* ---- Variables ----------------------------------------------------------------------------------------------- */

typedef enum ph_variable_type {
    PH_VARIABLE_BOOL,
    PH_VARIABLE_INT,
    PH_VARIABLE_FLOAT,
    PH_VARIABLE_STRING
} ph_variable_type;

/* The game owns it, and keeps it in place while it is added. Porthole writes to it only inside a tick or poll.
 *   static ph_variable gravity = PH_FLOAT_VARIABLE("gravity", 9.8, 0, 50, "In m/s2"); */
typedef struct ph_variable {
    const char *name;
    const char *help;
    ph_variable_type type;
    double min; /* equal bounds mean no range */
    double max;
    double default_number;
    const char *default_string;
    volatile double number; /* the value, which starts as the default. Read it with the functions below */
    const char *volatile string;
} ph_variable;

#define PH_VARIABLE_(name, help, type, min, max, number, string)                                           \
    {                                                                                                      \
        name, help, type, (double)(min), (double)(max), (double)(number), string, (double)(number), string \
    }
#define PH_BOOL_VARIABLE(name, value, help) PH_VARIABLE_(name, help, PH_VARIABLE_BOOL, 0, 0, value, "")
#define PH_INT_VARIABLE(name, value, min, max, help) PH_VARIABLE_(name, help, PH_VARIABLE_INT, min, max, value, "")
#define PH_FLOAT_VARIABLE(name, value, min, max, help) PH_VARIABLE_(name, help, PH_VARIABLE_FLOAT, min, max, value, "")
#define PH_STRING_VARIABLE(name, value, help) PH_VARIABLE_(name, help, PH_VARIABLE_STRING, 0, 0, 0, value)

/* Shows it in the dashboard and the console. May block. */
#define ph_variable_add(variable) ph_variable_add_sized(variable, sizeof(ph_variable))
PH_API ph_status ph_variable_add_sized(ph_variable *variable, size_t variable_size);
/* It keeps its value. May block. */
PH_API void ph_variable_remove(ph_variable *variable);

/* Each costs one load, and works whether or not the variable is added. */
static inline double ph_variable_double(const ph_variable *variable)
{
#ifdef __GNUC__
    double number;
    __atomic_load(&variable->number, &number, __ATOMIC_RELAXED);
    return number;
#else
    return variable->number;
#endif
}

static inline float ph_variable_float(const ph_variable *variable)
{
    return (float)ph_variable_double(variable);
}

static inline int ph_variable_int(const ph_variable *variable)
{
    return (int)ph_variable_double(variable);
}

static inline bool ph_variable_bool(const ph_variable *variable)
{
    return ph_variable_double(variable) > 0;
}

/* A string that was set is never changed or freed. */
static inline const char *ph_variable_string(const ph_variable *variable)
{
#ifdef __GNUC__
    return __atomic_load_n(&variable->string, __ATOMIC_ACQUIRE);
#else
    return variable->string;
#endif
}

/* ---- Object actions and time control ------------------------------------------------------------------------- */

/* What the dashboard offers wherever an object or asset is named. Each may be NULL. */
typedef struct ph_actions {
    void (*select)(ph_ref object, void *user); /* focus it in the game */
    /* Show an asset. Where `asset` is NULL, show the object's own. */
    void (*open)(ph_ref object, const char *asset, void *user);
    void *user;
} ph_actions;

/* NULL removes them. May block. */
#define ph_set_actions(world, ...) ph_set_actions_sized(world, PH_OPTIONS_(ph_actions, __VA_ARGS__))
PH_API ph_status ph_set_actions_sized(ph_world world, const ph_actions *actions, size_t actions_size);

/* A game that is paused must go on calling ph_poll, or it could not be resumed. */
typedef struct ph_time_control {
    void (*set_paused)(bool paused, void *user);
    void (*step)(void *user); /* after this tick or poll, run one frame and stay paused. May be NULL */
    void (*set_scale)(double scale, void *user); /* may be NULL */
    void *user;
} ph_time_control;

/* NULL removes it. May block. */
#define ph_set_time_control(world, ...) ph_set_time_control_sized(world, PH_OPTIONS_(ph_time_control, __VA_ARGS__))
PH_API ph_status ph_set_time_control_sized(ph_world world, const ph_time_control *control, size_t control_size);
/* Tells the dashboard of a change that the game made by itself. */
PH_API void ph_time_changed(ph_world world, bool paused, double scale);

/* ---- Plugin pages -------------------------------------------------------------------------------------------- */

typedef uint64_t ph_page;

typedef struct ph_page_desc {
    const char *id;     /* letters, digits, "-" and "_" */
    const char *title;  /* the id */
    const char *icon;   /* the name of one of the dashboard's icons */
    int order;          /* lower ones come first in the sidebar */
    const char *source; /* the text of an ES module */
    const char *path;   /* in place of `source`: a file that is read at each reload of the dashboard */
} ph_page_desc;

/* 0 on failure, with the cause in ph_last_error. May block. */
#define ph_page_add(...) ph_page_add_sized(PH_OPTIONS_(ph_page_desc, __VA_ARGS__))
PH_API ph_page ph_page_add_sized(const ph_page_desc *desc, size_t desc_size);
/* May block. */
PH_API void ph_page_remove(ph_page page);

/* ---- Read-back, for the game's own debug UI ------------------------------------------------------------------ */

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

/* Each waits until earlier records are in the file, visits what it finds there, and returns how many. May block. */

/* Events and markers with a `seq` above `after_seq`, in that order. A `limit` of 0 means 10,000. */
PH_API size_t ph_read_events(ph_world world, int64_t after_seq, size_t limit,
                             void (*visit)(const ph_event_info *event, void *user), void *user);
/* Finished reports, newest first. */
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

#ifdef PORTHOLE_DISABLE
PH_OFF_IDENTITY_(ph_off_i64_, int64_t)
PH_OFF_IDENTITY_(ph_off_double_, double)
PH_OFF_IDENTITY_(ph_off_size_, size_t)

static inline size_t ph_off_empty_text_(char *text, size_t size)
{
    if (size > 0) {
        text[0] = '\0';
    }
    return 0;
}

#define ph_command_add_sized(...) PH_OFF_U64_(ph_command_add_sized(__VA_ARGS__))
#define ph_command_remove(...) PH_OFF_(ph_command_remove(__VA_ARGS__))
#define ph_arg_is_given(...) PH_OFF_BOOL_(ph_arg_is_given(__VA_ARGS__))
#define ph_arg_bool(...) PH_OFF_BOOL_(ph_arg_bool(__VA_ARGS__))
#define ph_arg_int(...) ph_off_i64_(0 ? ph_arg_int(__VA_ARGS__) : 0)
#define ph_arg_float(...) ph_off_double_(0 ? ph_arg_float(__VA_ARGS__) : 0)
#define ph_arg_string(...) PH_OFF_TEXT_(ph_arg_string(__VA_ARGS__))
#define ph_arg_object(...) PH_OFF_U64_(ph_arg_object(__VA_ARGS__))
#define ph_call_world(...) PH_OFF_U32_(ph_call_world(__VA_ARGS__), PH_NO_WORLD)
#define ph_call_print(...) PH_OFF_(ph_call_print(__VA_ARGS__))
#define ph_call_fail(...) PH_OFF_(ph_call_fail(__VA_ARGS__))
#define ph_set_forwarding_sized(...) PH_OFF_STATUS_(ph_set_forwarding_sized(__VA_ARGS__))
#define ph_command_receive(...) PH_OFF_STATUS_(ph_command_receive(__VA_ARGS__))
#define ph_console_run(...) PH_OFF_STATUS_(ph_console_run(__VA_ARGS__))
#define ph_console_read(...) ph_off_size_(0 ? ph_console_read(__VA_ARGS__) : 0)
#define ph_console_complete(...) ph_off_size_(0 ? ph_console_complete(__VA_ARGS__) : 0)
#define ph_variable_add_sized(...) PH_OFF_STATUS_(ph_variable_add_sized(__VA_ARGS__))
#define ph_variable_remove(...) PH_OFF_(ph_variable_remove(__VA_ARGS__))
#define ph_set_actions_sized(...) PH_OFF_STATUS_(ph_set_actions_sized(__VA_ARGS__))
#define ph_set_time_control_sized(...) PH_OFF_STATUS_(ph_set_time_control_sized(__VA_ARGS__))
#define ph_time_changed(...) PH_OFF_(ph_time_changed(__VA_ARGS__))
#define ph_page_add_sized(...) PH_OFF_U64_(ph_page_add_sized(__VA_ARGS__))
#define ph_page_remove(...) PH_OFF_(ph_page_remove(__VA_ARGS__))
#define ph_read_events(...) ph_off_size_(0 ? ph_read_events(__VA_ARGS__) : 0)
#define ph_read_reports(...) ph_off_size_(0 ? ph_read_reports(__VA_ARGS__) : 0)
#define ph_read_providers(...) ph_off_size_(0 ? ph_read_providers(__VA_ARGS__) : 0)
#define ph_read_snapshot(...) ph_off_size_(0 ? ph_read_snapshot(__VA_ARGS__) : 0)
#define ph_read_snapshot_text(provider, text, size) ((void)sizeof(provider), ph_off_empty_text_(text, size))
#endif

#ifdef __cplusplus
namespace ph
{
namespace detail
{
inline void end_command(ph_command command)
{
    ph_command_remove(command);
}
inline void end_page(ph_page page)
{
    ph_page_remove(page);
}
} // namespace detail

using command = guard<ph_command, detail::end_command>;
using page = guard<ph_page, detail::end_page>;
} // namespace ph
#endif

#endif

/* Commands, the game's own console, and variables. Part of porthole.h.
 *
 * What is added here lasts until it is removed, its world closes or Porthole stops. Each of those waits for a
 * callback that another thread is running, and nothing is called or written afterwards.
 * What is added to PH_DEFAULT_WORLD also serves every world that has nothing of its own by that name. */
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

/* 0 on failure. May block. */
#define ph_command_add(...) ph_command_add_sized(PH_OPTIONS_(ph_command_desc, __VA_ARGS__))
PH_API ph_command ph_command_add_sized(const ph_command_desc *desc, size_t desc_size);
/* May block. */
PH_API void ph_command_remove(ph_command command);

/* Call these from the command's callback, on its thread. Arguments go by name, and are already checked. One that is
 * left out and has no default is zero or "". */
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
    /* Sends a packet of at most PH_MAX_PACKET_BYTES, reliably. On a client it goes to the server, and `peer` is 0.
     * On the server it is an answer, and `peer` is what ph_command_receive was given. */
    void (*send)(uint64_t peer, const void *packet, size_t size, void *user);
    void *user;
    /* How long a client waits for the answer, and a server keeps a command for its next tick. 5,000; up to 15,000. */
    int timeout_ms;
} ph_forwarding;

#define PH_MAX_PACKET_BYTES 16384

/* NULL removes it. May block. */
#define ph_set_forwarding(world, ...) ph_set_forwarding_sized(world, PH_OPTIONS_(ph_forwarding, __VA_ARGS__))
PH_API ph_status ph_set_forwarding_sized(ph_world world, const ph_forwarding *forwarding, size_t forwarding_size);
/* Hands over a packet that arrived, on the server or on a client. `peer` is the game's own number for the sender.
 * A damaged packet is refused, and so is a command that is not server-only. May block. */
PH_API ph_status ph_command_receive(ph_world world, uint64_t peer, const void *packet, size_t size);

/* ---- The game's own console ---------------------------------------------------------------------------------- */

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

/* Has a line run in the world's next tick or poll; a built-in command runs at once. Its answer, a refusal too, comes
 * from ph_console_read. May block. */
PH_API ph_status ph_console_run(ph_world world, const char *line);
/* Visits each answer that has come for this world since the last call, and returns how many. May block. */
PH_API size_t ph_console_read(ph_world world, void (*visit)(const ph_answer *answer, void *user), void *user);
/* Visits each way to complete a line, and returns how many. May block. */
PH_API size_t ph_console_complete(ph_world world, const char *line,
                                  void (*visit)(const ph_completion *completion, void *user), void *user);

/* ---- Variables ----------------------------------------------------------------------------------------------- */

typedef enum ph_variable_type {
    PH_VARIABLE_BOOL = 0,
    PH_VARIABLE_INT = 1,
    PH_VARIABLE_FLOAT = 2,
    PH_VARIABLE_STRING = 3
} ph_variable_type;

/* The game owns it, and keeps it in place while it is added. The console and the dashboard set it inside a tick or
 * poll. static ph_variable gravity = PH_FLOAT_VARIABLE("gravity", 9.8, 0, 50, "In m/s2"); */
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
/* Sets it at once, whether or not it is added. A value that is out of its range or not of its type is refused.
 * With PORTHOLE_DISABLE these do nothing, like every other call. May block. */
PH_API ph_status ph_variable_set(ph_variable *variable, double value); /* a bool, an int or a float */
PH_API ph_status ph_variable_set_string(ph_variable *variable, const char *value);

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

#ifdef __cplusplus
}
#endif

#endif

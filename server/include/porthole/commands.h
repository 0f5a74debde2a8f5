/* Commands, the game's own console, and variables. This is part of porthole.h.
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

/* A command is a callback that someone runs by typing its name, in the dashboard or in the game's own console. */
typedef uint64_t ph_command;
/* A call is one run of a command. It is valid until the callback that was given it returns. */
typedef struct ph_call ph_call;

typedef struct ph_command_desc {
    /* One word, such as "bot.heal". Required. */
    const char *name;
    /* The parameters, such as "bot:object amount:float=100". The types are bool, int, float, string, object (an id or a
     * name), text (the rest of the line) and a choice, as in "team:red|blue". "=VALUE" or "?" after the type makes a
     * parameter optional. Default: none. */
    const char *params;
    /* A sentence on what it does. Default: none. */
    const char *help;
    /* Does the work. Required, except in a client's copy of a server-only command. */
    void (*run)(ph_call *call, void *user);
    /* The callback's last argument. Default: NULL. */
    void *user;
    /* The world that has the command. Default: the default world. */
    ph_world world;
    /* Has it run on the server when it is typed on a client. Default: false. */
    bool server_only;
} ph_command_desc;

/* Adds a command. Returns 0 on failure, as when its world has one of that name already. May block. */
#define ph_command_add(...) ph_command_add_sized(PH_OPTIONS_(ph_command_desc, __VA_ARGS__))
PH_API ph_command ph_command_add_sized(const ph_command_desc *desc, size_t desc_size);
/* Removes a command. May block. */
PH_API void ph_command_remove(ph_command command);

/* Call the ph_arg and ph_call functions only from the command's callback, on its thread. They may allocate. */

/* These give an argument by its parameter's name. Arguments have been checked already. One that was left out and has
 * no default is zero or "". */
PH_API bool ph_arg_is_given(const ph_call *call, const char *name);
PH_API bool ph_arg_bool(const ph_call *call, const char *name);
PH_API double ph_arg_float(const ph_call *call, const char *name);
PH_API uint64_t ph_arg_object(const ph_call *call, const char *name);
/* For a choice, this gives its index. */
PH_API int64_t ph_arg_int(const ph_call *call, const char *name);
/* This gives an argument of any type as it was typed, and a choice as the game spells it. The call owns the string. */
PH_API const char *ph_arg_string(const ph_call *call, const char *name);
/* Gives the world that the command runs in. */
PH_API ph_world ph_call_world(const ph_call *call);
/* Adds a line of output, which goes to the caller, the log and the screen. */
PH_API void ph_call_print(ph_call *call, const char *format, ...) PH_PRINTF_(2);
/* Makes the call a failure, with this cause. */
PH_API void ph_call_fail(ph_call *call, const char *format, ...) PH_PRINTF_(2);

/* Forwarding carries server-only commands over the game's own network. Within one process they need none of it. */
typedef struct ph_forwarding {
    /* Sends a packet of at most PH_MAX_PACKET_BYTES, reliably. On a client it goes to the server, and `peer` is 0.
     * On the server it is an answer, and `peer` is what ph_command_receive was given. Required. */
    void (*send)(uint64_t peer, const void *packet, size_t size, void *user);
    /* The callback's last argument. Default: NULL. */
    void *user;
    /* How long a client waits for the answer, and a server keeps a command for its next tick, up to 15,000.
     * Default: 5,000. */
    int timeout_ms;
} ph_forwarding;

#define PH_MAX_PACKET_BYTES 16384

/* Sets the world's forwarding. NULL removes it. May block. */
#define ph_set_forwarding(world, ...) ph_set_forwarding_sized(world, PH_OPTIONS_(ph_forwarding, __VA_ARGS__))
PH_API ph_status ph_set_forwarding_sized(ph_world world, const ph_forwarding *forwarding, size_t forwarding_size);
/* Hands over a packet that arrived, on the server or on a client. `peer` is the game's own number for the sender.
 * A damaged packet is refused, and so is a command that is not server-only. May block. */
PH_API ph_status ph_command_receive(ph_world world, uint64_t peer, const void *packet, size_t size);

/* ---- The game's own console ---------------------------------------------------------------------------------- */

/* The outcome of a line that ph_console_run was given. */
typedef struct ph_answer {
    const char *line;
    const char *output; /* If the command failed, this is the cause. */
    bool ok;
} ph_answer;

/* One way to complete a line. */
typedef struct ph_completion {
    const char *line; /* This is the whole line, with its last word completed. */
    const char *usage;
    const char *help;
} ph_completion;

/* Has a line run in the world's next tick or poll. A built-in command runs at once. The answer, even a refusal, comes
 * from ph_console_read. May block. */
PH_API ph_status ph_console_run(ph_world world, const char *line);
/* Calls `visit` on this thread for each answer that has come for the world since the last call, and returns how many
 * there were. May block. */
PH_API size_t ph_console_read(ph_world world, void (*visit)(const ph_answer *answer, void *user), void *user);
/* Calls `visit` on this thread for each way to complete a line, and returns how many there were. May block. */
PH_API size_t ph_console_complete(ph_world world, const char *line,
                                  void (*visit)(const ph_completion *completion, void *user), void *user);

/* ---- Variables ----------------------------------------------------------------------------------------------- */

typedef enum ph_variable_type {
    PH_VARIABLE_BOOL = 0,
    PH_VARIABLE_INT = 1,
    PH_VARIABLE_FLOAT = 2,
    PH_VARIABLE_STRING = 3
} ph_variable_type;

/* A variable is a value that can be tuned while the game runs. Define one with the macros below:
 *
 *   static ph_variable gravity = PH_FLOAT_VARIABLE("gravity", 9.8, 0, 50, "In m/s2");
 *
 * The game owns it, and keeps it in place while it is added. The console and the dashboard set it only inside a tick or
 * poll. */
typedef struct ph_variable {
    const char *name;
    const char *help;
    ph_variable_type type;
    double min; /* Equal bounds mean that there is no range. */
    double max;
    double default_number;
    const char *default_string;
    volatile double number; /* This and `string` hold the value. Read it with the functions below. */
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

/* Shows a variable in the dashboard and the console. May block. */
#define ph_variable_add(...) ph_variable_add_sized((__VA_ARGS__), sizeof(ph_variable))
PH_API ph_status ph_variable_add_sized(ph_variable *variable, size_t variable_size);
/* Takes it out of those again. It keeps its value. May block. */
PH_API void ph_variable_remove(ph_variable *variable);
/* These set a variable at once, whether or not it is added. The first is for a bool, an int or a float. A value that is
 * out of its range or not of its type is refused. With PORTHOLE_DISABLE they do nothing. May block. */
PH_API ph_status ph_variable_set(ph_variable *variable, double value);
PH_API ph_status ph_variable_set_string(ph_variable *variable, const char *value);

/* These read a variable. Each costs one load, and works whether or not the variable is added or Porthole is running. */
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

/* The string stays valid for good, even once the variable has been set again. */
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

/* Text logs: channels, indentation, outputs and soft assertions. This is part of porthole.h. */
#ifndef PORTHOLE_LOGS_H
#define PORTHOLE_LOGS_H

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Channels ------------------------------------------------------------------------------------------------ */

/* Every line belongs to a channel, by which the log can be filtered. */
typedef uint32_t ph_log_channel;
#define PH_CHANNEL_CORE 1u   /* This one is for the engine. */
#define PH_CHANNEL_EDITOR 2u /* This one is for tools. */
#define PH_CHANNEL_GAME 3u   /* This one is for the game, and also takes the lines of a channel that does not exist. */

typedef struct ph_log_channel_desc {
    /* The channel's name, of up to 63 bytes. Required. */
    const char *name;
    /* What each of its lines starts with: up to 8 bytes, and no spaces. Default: the name's first four letters. */
    const char *short_id;
    /* The name of one of the dashboard's icons, or a character such as an emoji. Default: none. */
    const char *icon;
} ph_log_channel_desc;

/* Adds a channel, which lasts as long as the process. It works before ph_start too, and adding a name again gives the
 * same channel. Returns 0 on failure. May block. */
#define ph_log_channel_add(...) ph_log_channel_add_sized(PH_OPTIONS_(ph_log_channel_desc, __VA_ARGS__))
PH_API ph_log_channel ph_log_channel_add_sized(const ph_log_channel_desc *desc, size_t desc_size);

/* ---- Lines --------------------------------------------------------------------------------------------------- */

/* Logs printf text. The format must be a string literal. */
#define PH_LOG(channel, severity, ...) PH_LOG_OBJECT(ph_in(PH_DEFAULT_WORLD), channel, severity, __VA_ARGS__)
/* Logs a line about an object. It carries the object's name, and is on the timeline too. */
#define PH_LOG_OBJECT(object, channel, severity, ...) \
    PH_IF_ON_(PH_RUNNING_, "", "",                    \
              PH_RECORD_(ph_log, &ph_site_, (object, channel, PH_SEVERITY_(severity)), __VA_ARGS__))
/* This takes a format that is known only at run time. */
PH_API void ph_log(ph_log_channel channel, ph_severity severity, const char *format, ...) PH_PRINTF_(3);
/* These use only the file and the line of `site`, which may be NULL. */
PH_API void ph_log_at(ph_site *site, ph_ref object, ph_log_channel channel, ph_severity severity, const char *format,
                      ...) PH_PRINTF_(5);
PH_API void ph_log_v(ph_site *site, ph_ref object, ph_log_channel channel, ph_severity severity, const char *format,
                     va_list arguments) PH_VPRINTF_(5);
PH_API void ph_log_text(ph_site *site, ph_ref object, ph_log_channel channel, ph_severity severity, const char *text,
                        size_t length);
PH_API void ph_log_words_(ph_site *site, const uint64_t *words, ph_ref object, ph_log_channel channel,
                          ph_severity severity);

/* The lines that this thread logs between these two calls are indented under its last one. Each thread has its own
 * indentation, which it keeps while Porthole is stopped. */
PH_API void ph_log_push(void);
PH_API void ph_log_pop(void);
/* Indents until the end of the enclosing scope. It needs C++, or C with GCC or Clang. */
#define PH_LOG_SCOPE() PH_SCOPED_(log_indent, (ph_log_push(), 1))

/* ---- Helpers ------------------------------------------------------------------------------------------------- */

/* Logs the name of the function that it stands in. */
#define PH_LOG_FUNCTION(channel) PH_LOG(channel, PH_INFO, "%s", __func__)

/* Logs an error that ends with what `error`, an errno value, means. It leaves errno as it was. */
#define PH_LOG_ERRNO(channel, error, ...) \
    PH_IF_ON_(PH_RUNNING_, "", "", ph_log_errno_at(&ph_site_, channel, error, "" __VA_ARGS__))
PH_API void ph_log_errno_at(ph_site *site, ph_log_channel channel, int error, const char *format, ...) PH_PRINTF_(4);

/* Logs a line with the calling thread's stack under it. May block, as it reads the program's symbols. */
#define PH_LOG_STACK(channel, severity, ...) \
    PH_IF_ON_(PH_RUNNING_, "", "", ph_log_stack_at(&ph_site_, channel, severity, "" __VA_ARGS__))
PH_API void ph_log_stack_at(ph_site *site, ph_log_channel channel, ph_severity severity, const char *format, ...)
    PH_PRINTF_(4);

/* PH_TYPE_NAME(expression) is the name of its type, for a "%s"; the expression is not evaluated. C++ names every
 * type. C names its basic types, and gives "other" for the rest. */

/* A soft assertion. It yields `condition`, which is evaluated once, also with PORTHOLE_DISABLE. The first time in a
 * session that it is false, an error with the printf message goes to the log and to the timeline. The message's
 * arguments are evaluated only when it is false. */
#define PH_ENSURE(where, condition, ...) \
    ph_ensured_((condition) ||           \
                (PH_ON_(PH_RUNNING_) && ph_ensure_failed_at(PH_SITE_("", ""), where, #condition, "" __VA_ARGS__)))
/* Logs such a failure, once for each site and condition, and returns false. */
PH_API bool ph_ensure_failed_at(ph_site *site, ph_ref where, const char *condition, const char *format, ...)
    PH_PRINTF_(4);

/* This is a function so that ignoring what PH_ENSURE yields raises no warning. */
static inline bool ph_ensured_(bool holds)
{
    return holds;
}

/* ---- Outputs ------------------------------------------------------------------------------------------------- */

/* An output is a callback that gets the log's lines. Unlike other callbacks, each runs on a thread of its own, which
 * calls it with each line once and in order. It may call Porthole. */
typedef uint64_t ph_log_output;

/* One line, as an output gets it. None of its strings is NULL. */
typedef struct ph_log_entry {
    const char *line; /* This is the whole entry as the log file has it, without the last newline. */
    const char *text;
    ph_severity severity;
    ph_log_channel channel;
    const char *channel_name;
    const char *channel_short_id;
    ph_ref object;
    const char *object_name; /* This is "" with no object, and the id for an object with no name. */
    int indent;
    uint32_t thread;
    int64_t time_ns; /* This counts from the session's start. */
    int64_t unix_ns;
    uint64_t dropped; /* Where this is not 0, the entry is Porthole's warning that so many lines were lost. */
} ph_log_entry;

typedef struct ph_log_output_desc {
    /* The one channel whose lines it gets. Porthole's warnings about the log itself reach every output.
     * Default: all channels. */
    ph_log_channel channel;
    /* Takes a line. Required. */
    void (*write)(const ph_log_entry *entry, void *user);
    /* Is called before `write`, once for each level by which the indentation has grown. Default: none. */
    void (*push)(void *user);
    /* Is called before `write`, once for each level by which the indentation has shrunk. Default: none. */
    void (*pop)(void *user);
    /* The callbacks' last argument. Default: NULL. */
    void *user;
} ph_log_output_desc;

/* Adds an output, which gets the lines logged from now until it is removed or Porthole stops. Returns 0 on failure.
 * May block. */
#define ph_log_output_add(...) ph_log_output_add_sized(PH_OPTIONS_(ph_log_output_desc, __VA_ARGS__))
PH_API ph_log_output ph_log_output_add_sized(const ph_log_output_desc *desc, size_t desc_size);
/* Removes an output, after giving it up to a second to take the lines logged so far. It is never called after this
 * returns. May block, for as long as a call to it lasts. */
PH_API void ph_log_output_remove(ph_log_output output);
/* Waits until every output has had the lines logged so far, for `timeout_ms` at most. Returns false if the time ran
 * out. May block. */
PH_API bool ph_log_flush(int timeout_ms);

#ifdef __cplusplus
}
#endif

#endif

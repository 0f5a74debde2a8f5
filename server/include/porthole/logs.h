/* Text logs: channels, indentation, outputs and soft assertions. Part of porthole.h. */
#ifndef PORTHOLE_LOGS_H
#define PORTHOLE_LOGS_H

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Channels ------------------------------------------------------------------------------------------------ */

typedef uint32_t ph_log_channel;
#define PH_CHANNEL_CORE 1u   /* for the engine */
#define PH_CHANNEL_EDITOR 2u /* for tools */
#define PH_CHANNEL_GAME 3u   /* also takes the lines of a channel that does not exist */

typedef struct ph_log_channel_desc {
    const char *name;
    const char *short_id; /* starts each line; up to 8 bytes and no spaces. The name's first four letters */
    const char *icon;     /* the name of a dashboard icon, or a character such as an emoji */
} ph_log_channel_desc;

/* A channel lasts as long as the process, and can be added before ph_start. Adding a name again gives the same
 * channel. 0 on failure. May block. */
#define ph_log_channel_add(...) ph_log_channel_add_sized(PH_OPTIONS_(ph_log_channel_desc, __VA_ARGS__))
PH_API ph_log_channel ph_log_channel_add_sized(const ph_log_channel_desc *desc, size_t desc_size);

/* ---- Lines --------------------------------------------------------------------------------------------------- */

/* Logs printf text. The format must be a string literal. */
#define PH_LOG(channel, severity, ...) PH_LOG_OBJECT(ph_in(PH_DEFAULT_WORLD), channel, severity, __VA_ARGS__)
/* The same with an object's name. The line is on that object's timeline too. */
#define PH_LOG_OBJECT(object, channel, severity, ...) \
    PH_IF_ON_(PH_RUNNING_, "", "", PH_RECORD_(ph_log, &ph_site_, (object, channel, severity), __VA_ARGS__))
/* For a format that is known only at run time. */
PH_API void ph_log(ph_log_channel channel, ph_severity severity, const char *format, ...) PH_PRINTF_(3);
/* Of a site, these use the file and the line. It may be NULL. */
PH_API void ph_log_at(ph_site *site, ph_ref object, ph_log_channel channel, ph_severity severity, const char *format,
                      ...) PH_PRINTF_(5);
PH_API void ph_log_v(ph_site *site, ph_ref object, ph_log_channel channel, ph_severity severity, const char *format,
                     va_list arguments) PH_VPRINTF_(5);
PH_API void ph_log_text(ph_site *site, ph_ref object, ph_log_channel channel, ph_severity severity, const char *text,
                        size_t length);
PH_API void ph_log_words_(ph_site *site, const uint64_t *words, ph_ref object, ph_log_channel channel,
                          ph_severity severity);

/* Indents this thread's next lines under its last one. Other threads keep their own indentation. */
PH_API void ph_log_push(void);
PH_API void ph_log_pop(void);
/* Indents until the end of the enclosing scope. For C++, and for C with GCC or Clang. */
#define PH_LOG_SCOPE() PH_SCOPED_(log_indent, (ph_log_push(), true))

/* ---- Helpers ------------------------------------------------------------------------------------------------- */

/* Logs the name of the function that it stands in. */
#define PH_LOG_FUNCTION(channel) PH_LOG(channel, PH_INFO, "%s", __func__)

/* Logs an error that ends with what `error`, an errno value, means. Leaves errno as it was. */
#define PH_LOG_ERRNO(channel, error, ...) \
    PH_IF_ON_(PH_RUNNING_, "", "", ph_log_errno_at(&ph_site_, channel, error, "" __VA_ARGS__))
PH_API void ph_log_errno_at(ph_site *site, ph_log_channel channel, int error, const char *format, ...) PH_PRINTF_(4);

/* Logs a line with the calling thread's stack under it. It reads the program's symbols, so it may block. */
#define PH_LOG_STACK(channel, severity, ...) \
    PH_IF_ON_(PH_RUNNING_, "", "", ph_log_stack_at(&ph_site_, channel, severity, "" __VA_ARGS__))
PH_API void ph_log_stack_at(ph_site *site, ph_log_channel channel, ph_severity severity, const char *format, ...)
    PH_PRINTF_(4);

/* PH_TYPE_NAME(expression) is the name of its type, for a "%s"; the expression is not evaluated. C++ names every
 * type. C names its basic types, and gives "other" for the rest. */

/* Yields `condition`, which is evaluated once, also with PORTHOLE_DISABLE. The first time in a session that it is
 * false, an error goes to the log and to the timeline. The message's arguments are evaluated only when it is false. */
#define PH_ENSURE(where, condition, ...) \
    ph_ensured_((condition) ||           \
                (PH_ON_(PH_RUNNING_) && ph_ensure_failed_at(PH_SITE_("", ""), where, #condition, "" __VA_ARGS__)))
/* Returns false. */
PH_API bool ph_ensure_failed_at(ph_site *site, ph_ref where, const char *condition, const char *format, ...)
    PH_PRINTF_(4);

/* A call, so that ignoring what PH_ENSURE yields raises no warning. */
static inline bool ph_ensured_(bool holds)
{
    return holds;
}

/* ---- Outputs ------------------------------------------------------------------------------------------------- */

typedef uint64_t ph_log_output;

/* None of its strings is NULL. */
typedef struct ph_log_entry {
    const char *line; /* as in the log file, without the last newline */
    const char *text;
    ph_severity severity;
    ph_log_channel channel;
    const char *channel_name;
    const char *channel_short_id;
    ph_ref object;
    const char *object_name; /* "" with no object, and its id where it has no name */
    int indent;
    uint32_t thread;
    int64_t time_ns; /* from the session's start */
    int64_t unix_ns;
    uint64_t dropped; /* where this is not 0, the entry is Porthole's warning that so many lines were lost */
} ph_log_entry;

/* Each output has a thread of its own, which calls it with each line once, in order. It may call Porthole. */
typedef struct ph_log_output_desc {
    ph_log_channel channel; /* all of them. Porthole's warnings about the log itself reach every output */
    void (*write)(const ph_log_entry *entry, void *user);
    /* Optional. They come before `write`, once for each level by which its indentation differs from the last. */
    void (*push)(void *user);
    void (*pop)(void *user);
    void *user;
} ph_log_output_desc;

/* The output gets the lines logged from now until it is removed or Porthole stops. 0 on failure. May block. */
#define ph_log_output_add(...) ph_log_output_add_sized(PH_OPTIONS_(ph_log_output_desc, __VA_ARGS__))
PH_API ph_log_output ph_log_output_add_sized(const ph_log_output_desc *desc, size_t desc_size);
/* Gives it a second to take the lines logged so far. It is never called after this returns. May block, for as long
 * as a call to it lasts. */
PH_API void ph_log_output_remove(ph_log_output output);
/* Waits until every output has had the lines logged so far, for `timeout_ms` at most. False where the time ran out.
 * May block. */
PH_API bool ph_log_flush(int timeout_ms);

#ifdef __cplusplus
}
#endif

#endif

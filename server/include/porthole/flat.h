/* What a binding for another language needs, so that it can reach every feature with no macro, variadic or inline
 * function. This is part of porthole.h.
 *
 * The rest is in the other headers. A binding calls NAME_sized and NAME_text, and fills in these structs itself:
 *
 *   ph_ref        {id, world, 1} for an object, and {0, world, 0} for a world. It is 16 bytes of integers with no
 *                 padding, which P/Invoke, IL2CPP and LuaJIT's FFI all pass by value.
 *   ph_shape      `values` has the numbers that the shape's function takes, in their order.
 *   ph_modifier   A float goes in `number`, an integer in `integer`, and a transform or a matrix in `pointer`.
 *   ph_variable   `number` and `string` start as the defaults. Only a string variable has a string other than "".
 *   ph_field      As its comments say.
 *
 * A text with a length needs no terminator, is not a format, and may be NULL if the length is 0. */
#ifndef PORTHOLE_FLAT_H
#define PORTHOLE_FLAT_H

#ifdef __cplusplus
extern "C" {
#endif

/* ---- In place of macros and inline functions ----------------------------------------------------------------- */

/* Says whether Porthole is between ph_start and ph_stop. */
PH_API bool ph_is_running(void);

/* Promises that a new site and its strings stay as they are until the process ends. Plots, shapes and writes from it
 * then cost what they do through the macros. Use such a site for only one of those, and for no printf call. */
PH_API void ph_site_keep(ph_site *site);

/* These read a variable, as ph_variable_double and ph_variable_string do. */
PH_API double ph_variable_get(const ph_variable *variable);
PH_API const char *ph_variable_get_string(const ph_variable *variable);

/* This is ph_zone_object with no struct, as LuaJIT does not compile a call that passes one by value. */
PH_API void ph_zone_object_id(ph_zone zone, ph_world world, uint64_t id);

/* ---- In place of the printf calls ---------------------------------------------------------------------------- */

/* This one stands for ph_snap_text. Each of the others stands for the function of its name without "_text". */
PH_API void ph_snap_plain_text(ph_snapshot *snapshot, const char *name, const char *text, size_t length);
PH_API void ph_snap_status_text(ph_snapshot *snapshot, const char *name, ph_state state, const char *text,
                                size_t length);
PH_API void ph_snap_node_text(ph_snapshot *snapshot, ph_branch branch, uint64_t id, const char *name, const char *text,
                              size_t length);
/* `desc` may be NULL. */
PH_API void ph_report_entry_text(ph_report report, const ph_report_entry_desc *desc, size_t desc_size, const char *text,
                                 size_t length);
PH_API void ph_report_meta_text(ph_report report, const char *key, const char *text, size_t length);
PH_API void ph_report_batch_text(ph_ref where, const char *source, const char *type, ph_severity severity,
                                 const char *text, size_t length);
PH_API void ph_call_print_text(ph_call *call, const char *text, size_t length);
PH_API void ph_call_fail_text(ph_call *call, const char *text, size_t length);
PH_API void ph_log_errno_text(const ph_site *site, ph_log_channel channel, int error, const char *text, size_t length);
PH_API void ph_log_stack_text(const ph_site *site, ph_log_channel channel, ph_severity severity, const char *text,
                              size_t length);
PH_API void ph_ensure_failed_text(const ph_site *site, ph_ref where, const char *condition, const char *text,
                                  size_t length);

/* ---- A language's own stacks --------------------------------------------------------------------------------- */

/* One call in a stack. A stack has the innermost first, and is cut at 128. */
typedef struct ph_stack_frame {
    const char *function; /* This and `file` may be NULL. */
    const char *file;
    uint32_t line; /* It is 0 where it is not known. */
} ph_stack_frame;

/* The errors that this thread records between these two calls get these frames in place of its native stack, or with a
 * `count` of 0 no stack. That goes for log lines, events and spans. The frames are not copied, so keep them until the
 * second call. The pair does not nest. */
PH_API void ph_stack_begin(const ph_stack_frame *frames, size_t count);
PH_API void ph_stack_end(void);
/* Says whether to take a stack for the next error from this site, and counts it as taken. A flood of errors then gets
 * stacks at the same bounded rate as in C. */
PH_API bool ph_stack_is_due(const ph_site *site);

/* Records that the game has crashed, as with an exception that nothing handles, and waits a few seconds at most for
 * that to be stored. It does not end the process. Only a session's first crash counts, so the abort that may follow
 * adds nothing. With `no_crash_hook` it only logs an error. May block. */
PH_API void ph_crash(const char *cause, const ph_stack_frame *frames, size_t count);

#ifdef __cplusplus
}
#endif

#endif

/* The functions behind Tracy's macros, which engines and other languages' bindings also call. This is part of TracyC.h.
 *
 * Each is listed once. The list gives declarations, or with PORTHOLE_DISABLE empty inline functions. In tracy.c it also
 * gives the bodies of those that record nothing. */
#ifndef PORTHOLE_TRACY_FUNCTIONS_H
#define PORTHOLE_TRACY_FUNCTIONS_H

#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Wunused-parameter"
#ifdef __cplusplus
#pragma GCC diagnostic ignored "-Wpedantic"
#pragma GCC diagnostic ignored "-Wc++17-extensions"
#endif
#endif

#define PH_TRACY_ZONES_ 16u /* This is PH_SWITCH_PROFILE. */

/* Only the zones are taken from porthole.h, because the rest needs C++17, and these games may be C++11. */
#ifndef PORTHOLE_H
/* Tracy's own headers bring no <stdbool.h> into a C game. */
#ifndef PORTHOLE_OWN_BOOL
#define PORTHOLE_OWN_BOOL
#define PH_TRACY_KEEPS_BOOL_
#endif
#include <porthole/push_bool.h>
#ifdef PH_TRACY_KEEPS_BOOL_
#undef PORTHOLE_OWN_BOOL
#endif

#include <porthole/compiler.h>
typedef uint32_t ph_color;
typedef struct ph_ref ph_ref;
#define PH_SWITCH_PROFILE PH_TRACY_ZONES_
#include <porthole/profile.h>
#undef PH_SWITCH_PROFILE

#include <porthole/pop_bool.h>
#endif

#ifdef __GNUC__
#define PH_TRACY_ALWAYS_INLINE_ inline __attribute__((always_inline))
#else
#define PH_TRACY_ALWAYS_INLINE_ __forceinline
#endif
#define PH_TRACY_INLINE_ static PH_TRACY_ALWAYS_INLINE_

/* `result` is what the function returns when it does nothing. */
/* NOLINTBEGIN(misc-unused-parameters) */
/* clang-format off */
#if defined(PORTHOLE_DISABLE)
#define PH_TRACY_RECORDS_(result, ...) static inline __VA_ARGS__ { return result; }
#elif defined(_WIN32)
#define PH_TRACY_RECORDS_(result, ...) __VA_ARGS__;
#else
#define PH_TRACY_RECORDS_(result, ...) __attribute__((visibility("default"))) __VA_ARGS__;
#endif
#ifdef PH_TRACY_DEFINES_IGNORED_
#define PH_TRACY_IGNORES_(result, ...) PH_TRACY_RECORDS_(result, __VA_ARGS__) __VA_ARGS__ { return result; }
#else
#define PH_TRACY_IGNORES_ PH_TRACY_RECORDS_
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef const struct ___tracy_source_location_data *ph_tracy_location_;

static inline TracyCZoneCtx ph_tracy_no_zone_(void)
{
    TracyCZoneCtx none = {0, 0};
    return none;
}

/* A lock's context is never read, but some bindings refuse NULL. */
static inline void *ph_tracy_no_lock_(void)
{
    static uint64_t nothing;
    return &nothing;
}

PH_TRACY_RECORDS_(, void ___tracy_startup_profiler(void))
PH_TRACY_RECORDS_(, void ___tracy_shutdown_profiler(void))
PH_TRACY_RECORDS_(0, int32_t ___tracy_profiler_started(void))
/* Says whether Porthole is running, after starting it if this is the first use. */
PH_TRACY_RECORDS_(0, int32_t ___tracy_connected(void))
PH_TRACY_RECORDS_(, void ph_tracy_leave_start_to_game_(void))
PH_TRACY_RECORDS_(, void ph_tracy_set_program_name_(const char *name))
PH_TRACY_RECORDS_(, void ___tracy_set_thread_name(const char *name))

/* These two give a ph_zone_id, so nothing has to be freed. */
PH_TRACY_RECORDS_(0, uint64_t ___tracy_alloc_srcloc(uint32_t line, const char *file, size_t file_size,
                  const char *function, size_t function_size, uint32_t color))
PH_TRACY_RECORDS_(0, uint64_t ___tracy_alloc_srcloc_name(uint32_t line, const char *file, size_t file_size,
                  const char *function, size_t function_size, const char *name, size_t name_size, uint32_t color))
PH_TRACY_RECORDS_(ph_tracy_no_zone_(), TracyCZoneCtx ___tracy_emit_zone_begin(ph_tracy_location_ location,
                  int32_t active))
PH_TRACY_RECORDS_(ph_tracy_no_zone_(), TracyCZoneCtx ___tracy_emit_zone_begin_callstack(ph_tracy_location_ location,
                  int32_t depth, int32_t active))
PH_TRACY_RECORDS_(ph_tracy_no_zone_(), TracyCZoneCtx ___tracy_emit_zone_begin_alloc(uint64_t location, int32_t active))
PH_TRACY_RECORDS_(ph_tracy_no_zone_(), TracyCZoneCtx ___tracy_emit_zone_begin_alloc_callstack(uint64_t location,
                  int32_t depth, int32_t active))
PH_TRACY_RECORDS_(, void ___tracy_emit_zone_end(TracyCZoneCtx zone))
PH_TRACY_RECORDS_(, void ___tracy_emit_zone_text(TracyCZoneCtx zone, const char *text, size_t size))
PH_TRACY_RECORDS_(, void ___tracy_emit_zone_name(TracyCZoneCtx zone, const char *text, size_t size))
PH_TRACY_RECORDS_(, void ___tracy_emit_zone_color(TracyCZoneCtx zone, uint32_t color))
PH_TRACY_RECORDS_(, void ___tracy_emit_zone_value(TracyCZoneCtx zone, uint64_t value))

PH_TRACY_RECORDS_(, void ___tracy_emit_frame_mark(const char *name))
PH_TRACY_RECORDS_(, void ___tracy_emit_frame_mark_start(const char *name))
PH_TRACY_RECORDS_(, void ___tracy_emit_frame_mark_end(const char *name))

PH_TRACY_RECORDS_(, void ___tracy_emit_plot(const char *name, double value))
PH_TRACY_RECORDS_(, void ___tracy_emit_plot_float(const char *name, float value))
PH_TRACY_RECORDS_(, void ___tracy_emit_plot_int(const char *name, int64_t value))

PH_TRACY_RECORDS_(, void ___tracy_emit_message(const char *text, size_t size, int32_t depth))
PH_TRACY_RECORDS_(, void ___tracy_emit_messageL(const char *text, int32_t depth))
PH_TRACY_RECORDS_(, void ___tracy_emit_messageC(const char *text, size_t size, uint32_t color, int32_t depth))
PH_TRACY_RECORDS_(, void ___tracy_emit_messageLC(const char *text, uint32_t color, int32_t depth))
PH_TRACY_RECORDS_(, void ___tracy_emit_logString(int8_t severity, int32_t color, int32_t depth, size_t size,
                  const char *text))
PH_TRACY_RECORDS_(, void ___tracy_emit_logStringL(int8_t severity, int32_t color, int32_t depth, const char *text))
PH_TRACY_RECORDS_(, void ___tracy_emit_message_appinfo(const char *text, size_t size))

PH_TRACY_IGNORES_(, void ___tracy_emit_frame_image(const void *image, uint16_t width, uint16_t height, uint8_t offset,
                  int32_t flip))
PH_TRACY_IGNORES_(, void ___tracy_emit_plot_config(const char *name, int32_t type, int32_t step, int32_t fill,
                  uint32_t color))
PH_TRACY_IGNORES_(, void ___tracy_fiber_enter(const char *name))
PH_TRACY_IGNORES_(, void ___tracy_fiber_leave(void))
PH_TRACY_IGNORES_(0, int ___tracy_begin_sampling_profiling(void))
PH_TRACY_IGNORES_(, void ___tracy_end_sampling_profiling(void))
PH_TRACY_IGNORES_(0, int ___tracy_begin_sampling_profiler(void))
PH_TRACY_IGNORES_(, void ___tracy_end_sampling_profiler(void))

PH_TRACY_IGNORES_(, void ___tracy_emit_memory_alloc(const void *pointer, size_t size, int32_t secure))
PH_TRACY_IGNORES_(, void ___tracy_emit_memory_alloc_named(const void *pointer, size_t size, int32_t secure,
                  const char *name))
PH_TRACY_IGNORES_(, void ___tracy_emit_memory_alloc_callstack(const void *pointer, size_t size, int32_t depth,
                  int32_t secure))
PH_TRACY_IGNORES_(, void ___tracy_emit_memory_alloc_callstack_named(const void *pointer, size_t size, int32_t depth,
                  int32_t secure, const char *name))
PH_TRACY_IGNORES_(, void ___tracy_emit_memory_free(const void *pointer, int32_t secure))
PH_TRACY_IGNORES_(, void ___tracy_emit_memory_free_named(const void *pointer, int32_t secure, const char *name))
PH_TRACY_IGNORES_(, void ___tracy_emit_memory_free_callstack(const void *pointer, int32_t depth, int32_t secure))
PH_TRACY_IGNORES_(, void ___tracy_emit_memory_free_callstack_named(const void *pointer, int32_t depth, int32_t secure,
                  const char *name))
PH_TRACY_IGNORES_(, void ___tracy_emit_memory_discard(const char *name, int32_t secure))
PH_TRACY_IGNORES_(, void ___tracy_emit_memory_discard_callstack(const char *name, int32_t secure, int32_t depth))

/* Both kinds of lock have these functions, and the shared kind has those of holding it twice. */
#define PH_TRACY_HOLDING_(kind, Lock)                                                      \
    PH_TRACY_IGNORES_(0, int32_t ___tracy_before_lock_##kind##_ctx(Lock lock))             \
    PH_TRACY_IGNORES_(, void ___tracy_after_lock_##kind##_ctx(Lock lock))                  \
    PH_TRACY_IGNORES_(, void ___tracy_after_unlock_##kind##_ctx(Lock lock))                \
    PH_TRACY_IGNORES_(, void ___tracy_after_try_lock_##kind##_ctx(Lock lock, int32_t acquired))
#define PH_TRACY_LOCK_(kind, Lock)                                                                          \
    PH_TRACY_IGNORES_((Lock)ph_tracy_no_lock_(), Lock ___tracy_announce_##kind##_ctx(ph_tracy_location_ location)) \
    PH_TRACY_IGNORES_(, void ___tracy_terminate_##kind##_ctx(Lock lock))                                    \
    PH_TRACY_IGNORES_(, void ___tracy_mark_##kind##_ctx(Lock lock, ph_tracy_location_ location))            \
    PH_TRACY_IGNORES_(, void ___tracy_custom_name_##kind##_ctx(Lock lock, const char *name, size_t size))   \
    PH_TRACY_HOLDING_(kind, Lock)
PH_TRACY_LOCK_(lockable, TracyCLockCtx)
PH_TRACY_LOCK_(shared_lockable, TracyCSharedLockCtx)
PH_TRACY_HOLDING_(shared_shared_lockable, TracyCSharedLockCtx)

#define PH_TRACY_GPU_(call, kind)                                                                \
    PH_TRACY_IGNORES_(, void ___tracy_emit_gpu_##call(struct ___tracy_gpu_##kind##_data data))   \
    PH_TRACY_IGNORES_(, void ___tracy_emit_gpu_##call##_serial(struct ___tracy_gpu_##kind##_data data))
PH_TRACY_GPU_(new_context, new_context)
PH_TRACY_GPU_(context_name, context_name)
PH_TRACY_GPU_(zone_begin, zone_begin)
PH_TRACY_GPU_(zone_begin_alloc, zone_begin)
PH_TRACY_GPU_(zone_begin_callstack, zone_begin_callstack)
PH_TRACY_GPU_(zone_begin_alloc_callstack, zone_begin_callstack)
PH_TRACY_GPU_(zone_end, zone_end)
PH_TRACY_GPU_(time, time)
PH_TRACY_GPU_(time_sync, time_sync)
PH_TRACY_GPU_(calibration, calibration)

#ifdef __cplusplus
}
#endif
/* clang-format on */
/* NOLINTEND(misc-unused-parameters) */

#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif

#endif

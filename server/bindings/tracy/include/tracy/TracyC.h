/* Tracy's C macros and functions, recorded by Porthole. See docs/tracy.md.
 *
 * Without TRACY_ENABLE the macros drop their arguments unread, as these may name what exists only with it. With it and
 * PORTHOLE_DISABLE, all is declared and does nothing. Names that start with "ph_" or "PH_" are not for games to use. */
#ifndef PORTHOLE_TRACY_C_H
#define PORTHOLE_TRACY_C_H

#include <stddef.h>
#include <stdint.h>

#ifndef TracyFunction
#define TracyFunction __func__
#endif
#ifndef TracyFile
#define TracyFile __FILE__
#endif
#ifndef TracyLine
#define TracyLine __LINE__
#endif
#ifndef TRACY_CALLSTACK
#define TRACY_CALLSTACK 0
#endif
#define TracyConcat(a, b) TracyConcatIndirect(a, b)
#define TracyConcatIndirect(a, b) a##b

enum TracyPlotFormatEnum {
    TracyPlotFormatNumber,
    TracyPlotFormatMemory,
    TracyPlotFormatPercentage,
    TracyPlotFormatWatt
};

enum TracyMessageSeverity {
    TracyMessageSeverityTrace,
    TracyMessageSeverityDebug,
    TracyMessageSeverityInfo,
    TracyMessageSeverityWarning,
    TracyMessageSeverityError,
    TracyMessageSeverityFatal
};

/* ---- Types, which other languages' bindings have compiled in ------------------------------------------------- */

struct ___tracy_source_location_data {
    const char *name;
    const char *function;
    const char *file;
    uint32_t line;
    uint32_t color;
};

typedef struct ___tracy_c_zone_context {
    uint32_t id; /* This is a ph_zone. */
    int32_t active;
} TracyCZoneCtx;

typedef struct __tracy_lockable_context_data *TracyCLockCtx;
typedef struct __tracy_shared_lockable_context_data *TracyCSharedLockCtx;

/* clang-format off */
struct ___tracy_gpu_new_context_data { int64_t gpuTime; float period; uint8_t context, flags, type; };
struct ___tracy_gpu_context_name_data { uint8_t context; const char *name; uint16_t len; };
struct ___tracy_gpu_zone_begin_data { uint64_t srcloc; uint16_t queryId; uint8_t context; };
struct ___tracy_gpu_zone_begin_callstack_data { uint64_t srcloc; int32_t depth; uint16_t queryId; uint8_t context; };
struct ___tracy_gpu_zone_end_data { uint16_t queryId; uint8_t context; };
struct ___tracy_gpu_time_data { int64_t gpuTime; uint16_t queryId; uint8_t context; };
struct ___tracy_gpu_time_sync_data { int64_t gpuTime; uint8_t context; };
struct ___tracy_gpu_calibration_data { int64_t gpuTime, cpuDelta; uint8_t context; };
/* clang-format on */

#ifdef TRACY_ENABLE

#include "../common/functions.h"

#ifdef TRACY_MANUAL_LIFETIME
#define PH_TRACY_CALL_(...) (ph_tracy_leave_start_to_game_(), __VA_ARGS__)
#else
#define PH_TRACY_CALL_(...) (__VA_ARGS__)
#endif
#define PH_TRACY_ASK_(question) PH_TRACY_CALL_(question)
#define PH_TRACY_DECLARE_(...) __VA_ARGS__;
#define PH_TRACY_SITE_(site, name, color) \
    static ph_zone_site site = {name, TracyFunction, TracyFile, TracyLine, PH_TRACY_AS_(ph_color, color), 0}

#ifdef __cplusplus
#define PH_TRACY_AS_(type, value) static_cast<type>(value)
#else
#define PH_TRACY_AS_(type, value) ((type)(value))
#endif

/* While zones are being recorded, this is all that PH_ZONE does and no more. */
PH_TRACY_INLINE_ TracyCZoneCtx ph_tracy_begin_(ph_zone_site *site, int is_active)
{
    TracyCZoneCtx context = {0, 0};
    if (is_active && (PH_ON_(PH_TRACY_ZONES_) || (!PH_ON_(PH_RUNNING_) && PH_TRACY_ASK_(___tracy_connected())))) {
        context.id = ph_zone_begin_inline_(ph_zone_id_inline_(site));
        context.active = context.id != 0;
    }
    return context;
}

#else

#define PH_TRACY_CALL_(...) ((void)0)
#define PH_TRACY_ASK_(question) 0
#define PH_TRACY_DECLARE_(...)

#endif

/* C games write these macros with and without a semicolon, so each statement brings its own. */
#define PH_TRACY_DO_(...) PH_TRACY_CALL_(__VA_ARGS__);

/* ---- What is recorded ---------------------------------------------------------------------------------------- */

#define TracyCZoneNC(context, name, color, active)                             \
    PH_TRACY_DECLARE_(PH_TRACY_SITE_(PH_TRACY_SITE_OF_(context), name, color); \
                      TracyCZoneCtx context = ph_tracy_begin_(&PH_TRACY_SITE_OF_(context), !!(active)))
#define PH_TRACY_SITE_OF_(variable) TracyConcat(TracyConcat(ph_tracy_site_, variable), __LINE__)
#define TracyCZone(context, active) TracyCZoneNC(context, NULL, 0, active)
#define TracyCZoneN(context, name, active) TracyCZoneNC(context, name, 0, active)
#define TracyCZoneC(context, color, active) TracyCZoneNC(context, NULL, color, active)
#define TracyCZoneS(context, depth, active) TracyCZone(context, active)
#define TracyCZoneNS(context, name, depth, active) TracyCZoneN(context, name, active)
#define TracyCZoneCS(context, color, depth, active) TracyCZoneC(context, color, active)
#define TracyCZoneNCS(context, name, color, depth, active) TracyCZoneNC(context, name, color, active)
#define TracyCZoneEnd(context) PH_TRACY_DECLARE_(ph_zone_end_inline_((context).id))
#define TracyCZoneText(context, text, size) PH_TRACY_DO_(___tracy_emit_zone_text(context, text, size))
#define TracyCZoneName(context, text, size) PH_TRACY_DO_(___tracy_emit_zone_name(context, text, size))
#define TracyCZoneColor(context, color) PH_TRACY_DO_(___tracy_emit_zone_color(context, color))
#define TracyCZoneValue(context, value) PH_TRACY_DO_(___tracy_emit_zone_value(context, value))

#define TracyCFrameMark TracyCFrameMarkNamed(NULL)
#define TracyCFrameMarkNamed(name) PH_TRACY_DO_(___tracy_emit_frame_mark(name))
#define TracyCFrameMarkStart(name) PH_TRACY_DO_(___tracy_emit_frame_mark_start(name))
#define TracyCFrameMarkEnd(name) PH_TRACY_DO_(___tracy_emit_frame_mark_end(name))

#define TracyCPlot(name, value) PH_TRACY_DO_(___tracy_emit_plot(name, value))
#define TracyCPlotF(name, value) PH_TRACY_DO_(___tracy_emit_plot_float(name, value))
#define TracyCPlotI(name, value) PH_TRACY_DO_(___tracy_emit_plot_int(name, value))

#define TracyCMessage(text, size) TracyCMessageCS(text, size, 0, 0)
#define TracyCMessageC(text, size, color) TracyCMessageCS(text, size, color, 0)
#define TracyCMessageS(text, size, depth) TracyCMessageCS(text, size, 0, depth)
#define TracyCMessageCS(text, size, color, depth) PH_TRACY_DO_(___tracy_emit_messageC(text, size, color, depth))
#define TracyCMessageL(text) TracyCMessageLCS(text, 0, 0)
#define TracyCMessageLC(text, color) TracyCMessageLCS(text, color, 0)
#define TracyCMessageLS(text, depth) TracyCMessageLCS(text, 0, depth)
#define TracyCMessageLCS(text, color, depth) PH_TRACY_DO_(___tracy_emit_messageLC(text, color, depth))
#define TracyCAppInfo(text, size) PH_TRACY_DO_(___tracy_emit_message_appinfo(text, size))

#define TracyCSetThreadName(name) PH_TRACY_DO_(___tracy_set_thread_name(name))
#define TracyCIsConnected PH_TRACY_ASK_(___tracy_connected())
#define TracyCIsStarted TracyCIsConnected

/* ---- What is not --------------------------------------------------------------------------------------------- */

#define TracyCFrameImage(image, width, height, offset, flip) \
    PH_TRACY_DO_(___tracy_emit_frame_image(image, width, height, offset, flip))
#define TracyCPlotConfig(name, type, step, fill, color) \
    PH_TRACY_DO_(___tracy_emit_plot_config(name, type, step, fill, color))
#define TracyCFiberEnter(name) PH_TRACY_DO_(___tracy_fiber_enter(name))
#define TracyCFiberLeave PH_TRACY_DO_(___tracy_fiber_leave())
#define TracyCBeginSamplingProfiling() PH_TRACY_ASK_(___tracy_begin_sampling_profiling())
#define TracyCEndSamplingProfiling() PH_TRACY_CALL_(___tracy_end_sampling_profiling())

/* These evaluate their arguments and make no call, as a game has them in its allocator. */
#define PH_TRACY_EVALUATE_(a, b, c, d) PH_TRACY_CALL_((void)(a), (void)(b), (void)(c), (void)(d))
#define TracyCAllocNS(pointer, size, depth, name) PH_TRACY_EVALUATE_(pointer, size, depth, name);
#define TracyCAlloc(pointer, size) TracyCAllocNS(pointer, size, 0, 0)
#define TracyCAllocN(pointer, size, name) TracyCAllocNS(pointer, size, 0, name)
#define TracyCAllocS(pointer, size, depth) TracyCAllocNS(pointer, size, depth, 0)
#define TracyCFree(pointer) TracyCAllocNS(pointer, 0, 0, 0)
#define TracyCFreeN(pointer, name) TracyCAllocNS(pointer, 0, 0, name)
#define TracyCFreeS(pointer, depth) TracyCAllocNS(pointer, 0, depth, 0)
#define TracyCFreeNS(pointer, depth, name) TracyCAllocNS(pointer, 0, depth, name)
#define TracyCMemoryDiscard(name) TracyCAllocNS(0, 0, 0, name)
#define TracyCMemoryDiscardS(name, depth) TracyCAllocNS(0, 0, depth, name)
#define TracyCSecureAlloc TracyCAlloc
#define TracyCSecureAllocN TracyCAllocN
#define TracyCSecureAllocS TracyCAllocS
#define TracyCSecureAllocNS TracyCAllocNS
#define TracyCSecureFree TracyCFree
#define TracyCSecureFreeN TracyCFreeN
#define TracyCSecureFreeS TracyCFreeS
#define TracyCSecureFreeNS TracyCFreeNS
#define TracyCSecureMemoryDiscard TracyCMemoryDiscard
#define TracyCSecureMemoryDiscardS TracyCMemoryDiscardS

#define TracyCLockAnnounce(lock) PH_TRACY_DO_((void)((lock) = ___tracy_announce_lockable_ctx(NULL)))
#define TracyCLockCustomName(lock, name, size) PH_TRACY_EVALUATE_(lock, name, size, 0);
#define TracyCLockAfterTryLock(lock, acquired) PH_TRACY_EVALUATE_(lock, acquired, 0, 0);
#define TracyCLockMark(lock) PH_TRACY_EVALUATE_(lock, 0, 0, 0);
#define TracyCLockTerminate TracyCLockMark
#define TracyCLockBeforeLock TracyCLockMark
#define TracyCLockAfterLock TracyCLockMark
#define TracyCLockAfterUnlock TracyCLockMark
#define TracyCSharedLockAnnounce(lock) PH_TRACY_DO_((void)((lock) = ___tracy_announce_shared_lockable_ctx(NULL)))
#define TracyCSharedLockCustomName TracyCLockCustomName
#define TracyCSharedLockAfterTryLock TracyCLockAfterTryLock
#define TracyCSharedLockAfterTrySharedLock TracyCLockAfterTryLock
#define TracyCSharedLockMark TracyCLockMark
#define TracyCSharedLockTerminate TracyCLockMark
#define TracyCSharedLockBeforeLock TracyCLockMark
#define TracyCSharedLockAfterLock TracyCLockMark
#define TracyCSharedLockAfterUnlock TracyCLockMark
#define TracyCSharedLockBeforeSharedLock TracyCLockMark
#define TracyCSharedLockAfterSharedLock TracyCLockMark
#define TracyCSharedLockAfterSharedUnlock TracyCLockMark

#endif

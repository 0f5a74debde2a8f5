/* Tracy's C++ macros, recorded by Porthole. They are built on TracyC.h, and need C++11. See docs/tracy.md. */
#ifndef PORTHOLE_TRACY_HPP
#define PORTHOLE_TRACY_HPP

#include "../common/TracyColor.hpp"
#include "../common/TracySystem.hpp"
#include "TracyC.h"

namespace tracy
{
enum class PlotFormatType : uint8_t { Number, Memory, Percentage, Watt };
enum class MessageSeverity : uint8_t { Trace, Debug, Info, Warning, Error, Fatal };
using SourceLocationData = ___tracy_source_location_data;
} // namespace tracy

#ifdef TRACY_ENABLE

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

namespace tracy
{

inline void StartupProfiler()
{
    ___tracy_startup_profiler();
}

inline void ShutdownProfiler()
{
    ___tracy_shutdown_profiler();
}

inline bool IsProfilerStarted()
{
    return ___tracy_profiler_started() != 0;
}

/* A zone that ends with its scope. The macros use the first constructor, and engines' own macros use the others. */
class ScopedZone
{
  public:
    PH_TRACY_ALWAYS_INLINE_ explicit ScopedZone(TracyCZoneCtx begun) : context_(begun)
    {
    }
    explicit ScopedZone(const SourceLocationData *location, bool is_active = true)
        : context_(PH_TRACY_CALL_(___tracy_emit_zone_begin(location, is_active)))
    {
    }
    ScopedZone(const SourceLocationData *location, int32_t /* depth */, bool is_active = true)
        : ScopedZone(location, is_active)
    {
    }
    ScopedZone(uint32_t line, const char *file, size_t file_size, const char *function, size_t function_size,
               const char *name, size_t name_size, uint32_t color, int32_t /* depth */, bool is_active = true)
        : context_()
    {
        if (is_active) {
            uint64_t id =
                ___tracy_alloc_srcloc_name(line, file, file_size, function, function_size, name, name_size, color);
            context_ = PH_TRACY_CALL_(___tracy_emit_zone_begin_alloc(id, 1));
        }
    }
    ScopedZone(uint32_t line, const char *file, size_t file_size, const char *function, size_t function_size,
               const char *name, size_t name_size, bool is_active = true)
        : ScopedZone(line, file, file_size, function, function_size, name, name_size, 0, 0, is_active)
    {
    }
    ScopedZone(uint32_t line, const char *file, size_t file_size, const char *function, size_t function_size,
               const char *name, size_t name_size, int32_t depth, bool is_active = true)
        : ScopedZone(line, file, file_size, function, function_size, name, name_size, 0, depth, is_active)
    {
    }
    ScopedZone(const ScopedZone &) = delete;
    ScopedZone &operator=(const ScopedZone &) = delete;
    PH_TRACY_ALWAYS_INLINE_ ~ScopedZone()
    {
        ph_zone_end_inline_(context_.id);
    }

    bool IsActive() const
    {
        return context_.id != 0;
    }
    void Text(const char *text, size_t size)
    {
        ___tracy_emit_zone_text(context_, text, size);
    }
    void Name(const char *text, size_t size)
    {
        ___tracy_emit_zone_name(context_, text, size);
    }
    void Color(uint32_t color)
    {
        ___tracy_emit_zone_color(context_, color);
    }
    void Value(uint64_t value)
    {
        ___tracy_emit_zone_value(context_, value);
    }
    PH_PRINTF_(2) void TextFmt(const char *format, ...)
    {
        va_list arguments;
        va_start(arguments, format);
        add_formatted(___tracy_emit_zone_text, format, arguments);
        va_end(arguments);
    }
    PH_PRINTF_(2) void NameFmt(const char *format, ...)
    {
        va_list arguments;
        va_start(arguments, format);
        add_formatted(___tracy_emit_zone_name, format, arguments);
        va_end(arguments);
    }

  private:
    PH_VPRINTF_(3)
    void add_formatted(void (*add)(TracyCZoneCtx, const char *, size_t), const char *format, va_list arguments)
    {
        char text[520]; /* This is a little more than Porthole keeps, so that it can cut between characters. */
        if (IsActive() && vsnprintf(text, sizeof text, format, arguments) > 0) {
            add(context_, text, strlen(text));
        }
    }

    TracyCZoneCtx context_;
};

/* This only passes the calls on to the mutex. The shared ones are compiled only where they are used. */
template <class Mutex> class Lockable
{
  public:
    Lockable(const SourceLocationData *)
    {
    }
    /* clang-format off */
    void lock() { mutex_.lock(); }
    bool try_lock() { return mutex_.try_lock(); }
    void unlock() { mutex_.unlock(); }
    void lock_shared() { mutex_.lock_shared(); }
    bool try_lock_shared() { return mutex_.try_lock_shared(); }
    void unlock_shared() { mutex_.unlock_shared(); }
    void Mark(const SourceLocationData *) {}
    void CustomName(const char *, size_t) {}
    /* clang-format on */

  private:
    Mutex mutex_;
};

template <class Mutex> class SharedLockable : public Lockable<Mutex>
{
  public:
    using Lockable<Mutex>::Lockable;
};

inline void ph_log_string_(MessageSeverity severity, uint32_t, int32_t, size_t size, const char *text)
{
    ___tracy_emit_logString(static_cast<int8_t>(severity), 0, 0, size, text);
}

inline void ph_log_string_(MessageSeverity severity, uint32_t, int32_t, const char *text)
{
    ___tracy_emit_logStringL(static_cast<int8_t>(severity), 0, 0, text);
}

/* The name is evaluated once, and may be a temporary's. */
inline TracyCZoneCtx ph_begin_transient_(const SourceLocationData &location, bool is_active)
{
    return PH_TRACY_CALL_(___tracy_emit_zone_begin(&location, is_active));
}

} // namespace tracy

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define TracyLockableN(type, variable, description) LockableBase(type) variable = {nullptr}
#define TracySharedLockableN(type, variable, description) SharedLockableBase(type) variable = {nullptr}
/* NOLINTEND(bugprone-macro-parentheses) */
#define LockableBase(type) ::tracy::Lockable<type>
#define SharedLockableBase(type) ::tracy::SharedLockable<type>

#else

#define TracyLockableN(type, variable, description) type variable
#define TracySharedLockableN(type, variable, description) type variable
#define LockableBase(type) type
#define SharedLockableBase(type) type

#endif

/* Every ZoneScoped declares the same variable, by which ZoneText finds the innermost, so shadowing is intended. */
#if defined(TRACY_ALLOW_SHADOW_WARNING) || !defined(TRACY_ENABLE)
#define PH_TRACY_SHADOWING_(...) __VA_ARGS__
#elif defined(__GNUC__)
#define PH_TRACY_SHADOWING_(...)                                                  \
    _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wshadow\"") \
        __VA_ARGS__ _Pragma("GCC diagnostic pop")
#else
#define PH_TRACY_SHADOWING_(...) \
    __pragma(warning(push)) __pragma(warning(disable : 4456)) __VA_ARGS__ __pragma(warning(pop))
#endif

/* ---- What is recorded ---------------------------------------------------------------------------------------- */

#define ZoneNamedNC(variable, name, color, active)                              \
    PH_TRACY_DECLARE_(PH_TRACY_SITE_(PH_TRACY_SITE_OF_(variable), name, color); \
                      ::tracy::ScopedZone variable(ph_tracy_begin_(&PH_TRACY_SITE_OF_(variable), active)))
#define ZoneNamed(variable, active) ZoneNamedNC(variable, nullptr, 0, active)
#define ZoneNamedN(variable, name, active) ZoneNamedNC(variable, name, 0, active)
#define ZoneNamedC(variable, color, active) ZoneNamedNC(variable, nullptr, color, active)
#define ZoneNamedS(variable, depth, active) ZoneNamed(variable, active)
#define ZoneNamedNS(variable, name, depth, active) ZoneNamedN(variable, name, active)
#define ZoneNamedCS(variable, color, depth, active) ZoneNamedC(variable, color, active)
#define ZoneNamedNCS(variable, name, color, depth, active) ZoneNamedNC(variable, name, color, active)

#define ZoneScopedNC(name, color) PH_TRACY_SHADOWING_(ZoneNamedNC(___tracy_scoped_zone, name, color, true))
#define ZoneScoped ZoneScopedNC(nullptr, 0)
#define ZoneScopedN(name) ZoneScopedNC(name, 0)
#define ZoneScopedC(color) ZoneScopedNC(nullptr, color)
#define ZoneScopedS(depth) ZoneScoped
#define ZoneScopedNS(name, depth) ZoneScopedN(name)
#define ZoneScopedCS(color, depth) ZoneScopedC(color)
#define ZoneScopedNCS(name, color, depth) ZoneScopedNC(name, color)

#define ZoneTransientNC(variable, name, color, active)                           \
    PH_TRACY_DECLARE_(::tracy::ScopedZone variable(::tracy::ph_begin_transient_( \
        {name, TracyFunction, TracyFile, TracyLine, static_cast<uint32_t>(color)}, active)))
#define ZoneTransient(variable, active) ZoneTransientNC(variable, nullptr, 0, active)
#define ZoneTransientN(variable, name, active) ZoneTransientNC(variable, name, 0, active)
#define ZoneTransientS(variable, depth, active) ZoneTransient(variable, active)
#define ZoneTransientNS(variable, name, depth, active) ZoneTransientN(variable, name, active)

#define ZoneTextV(variable, text, size) PH_TRACY_CALL_((variable).Text(text, size))
#define ZoneTextVF(variable, ...) PH_TRACY_CALL_((variable).TextFmt(__VA_ARGS__))
#define ZoneNameV(variable, text, size) PH_TRACY_CALL_((variable).Name(text, size))
#define ZoneNameVF(variable, ...) PH_TRACY_CALL_((variable).NameFmt(__VA_ARGS__))
#define ZoneColorV(variable, color) PH_TRACY_CALL_((variable).Color(color))
#define ZoneValueV(variable, value) PH_TRACY_CALL_((variable).Value(value))
#define ZoneIsActiveV(variable) static_cast<bool>(PH_TRACY_ASK_((variable).IsActive()))
#define ZoneText(text, size) ZoneTextV(___tracy_scoped_zone, text, size)
#define ZoneTextF(...) ZoneTextVF(___tracy_scoped_zone, __VA_ARGS__)
#define ZoneName(text, size) ZoneNameV(___tracy_scoped_zone, text, size)
#define ZoneNameF(...) ZoneNameVF(___tracy_scoped_zone, __VA_ARGS__)
#define ZoneColor(color) ZoneColorV(___tracy_scoped_zone, color)
#define ZoneValue(value) ZoneValueV(___tracy_scoped_zone, value)
#define ZoneIsActive ZoneIsActiveV(___tracy_scoped_zone)

#define FrameMark FrameMarkNamed(nullptr)
#define FrameMarkNamed(name) PH_TRACY_CALL_(___tracy_emit_frame_mark(name))
#define FrameMarkStart(name) PH_TRACY_CALL_(___tracy_emit_frame_mark_start(name))
#define FrameMarkEnd(name) PH_TRACY_CALL_(___tracy_emit_frame_mark_end(name))

#define TracyPlot(name, value) PH_TRACY_CALL_(___tracy_emit_plot(name, static_cast<double>(value)))

#define TracyMessage(text, size) TracyMessageCS(text, size, 0, 0)
#define TracyMessageC(text, size, color) TracyMessageCS(text, size, color, 0)
#define TracyMessageS(text, size, depth) TracyMessageCS(text, size, 0, depth)
#define TracyMessageCS(text, size, color, depth) PH_TRACY_CALL_(___tracy_emit_messageC(text, size, color, depth))
#define TracyMessageL(text) TracyMessageLCS(text, 0, 0)
#define TracyMessageLC(text, color) TracyMessageLCS(text, color, 0)
#define TracyMessageLS(text, depth) TracyMessageLCS(text, 0, depth)
#define TracyMessageLCS(text, color, depth) PH_TRACY_CALL_(___tracy_emit_messageLC(text, color, depth))
#define TracyLogString(...) PH_TRACY_CALL_(::tracy::ph_log_string_(__VA_ARGS__))
#define TracyAppInfo(text, size) PH_TRACY_CALL_(___tracy_emit_message_appinfo(text, size))

#define TracySetProgramName(name) PH_TRACY_CALL_(ph_tracy_set_program_name_(name))
#define TracyIsConnected (TracyCIsConnected != 0)
#define TracyIsStarted TracyIsConnected
#define TracyNoop PH_TRACY_CALL_((void)___tracy_connected())

/* ---- What is not --------------------------------------------------------------------------------------------- */

#define TracyLockable(type, variable) TracyLockableN(type, variable, nullptr)
#define TracySharedLockable(type, variable) TracySharedLockableN(type, variable, nullptr)
#define LockMark(variable) PH_TRACY_EVALUATE_(variable, 0, 0, 0)
#define LockableName(variable, name, size) PH_TRACY_EVALUATE_(variable, name, size, 0)

#define FrameImage(image, width, height, offset, flip) \
    (PH_TRACY_EVALUATE_(image, width, height, offset), PH_TRACY_EVALUATE_(flip, 0, 0, 0))
#define TracyPlotConfig(name, type, step, fill, color) \
    (PH_TRACY_EVALUATE_(name, type, step, fill), PH_TRACY_EVALUATE_(color, 0, 0, 0))
#define TracyFiberEnter(name) PH_TRACY_EVALUATE_(name, 0, 0, 0)
#define TracyFiberEnterHint(name, group) PH_TRACY_EVALUATE_(name, group, 0, 0)
#define TracyFiberLeave ((void)0)
#define TracySourceCallbackRegister(callback, data) PH_TRACY_EVALUATE_(callback, data, 0, 0)
#define TracyParameterRegister(callback, data) PH_TRACY_EVALUATE_(callback, data, 0, 0)
#define TracyParameterSetup(index, name, is_bool, value) PH_TRACY_EVALUATE_(index, name, is_bool, value)

#define TracyAllocNS(pointer, size, depth, name) PH_TRACY_EVALUATE_(pointer, size, depth, name)
#define TracyAlloc(pointer, size) TracyAllocNS(pointer, size, 0, 0)
#define TracyAllocN(pointer, size, name) TracyAllocNS(pointer, size, 0, name)
#define TracyAllocS(pointer, size, depth) TracyAllocNS(pointer, size, depth, 0)
#define TracyFree(pointer) TracyAllocNS(pointer, 0, 0, 0)
#define TracyFreeN(pointer, name) TracyAllocNS(pointer, 0, 0, name)
#define TracyFreeS(pointer, depth) TracyAllocNS(pointer, 0, depth, 0)
#define TracyFreeNS(pointer, depth, name) TracyAllocNS(pointer, 0, depth, name)
#define TracyMemoryDiscard(name) TracyAllocNS(0, 0, 0, name)
#define TracyMemoryDiscardS(name, depth) TracyAllocNS(0, 0, depth, name)
#define TracySecureAlloc TracyAlloc
#define TracySecureAllocN TracyAllocN
#define TracySecureAllocS TracyAllocS
#define TracySecureAllocNS TracyAllocNS
#define TracySecureFree TracyFree
#define TracySecureFreeN TracyFreeN
#define TracySecureFreeS TracyFreeS
#define TracySecureFreeNS TracyFreeNS
#define TracySecureMemoryDiscard TracyMemoryDiscard
#define TracySecureMemoryDiscardS TracyMemoryDiscardS

#endif

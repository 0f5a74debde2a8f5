/* Handles that end with their scope: guards for C++, and the cleanup attribute for C. This is part of porthole.h. */
#ifndef PORTHOLE_SCOPES_H
#define PORTHOLE_SCOPES_H

#define PH_JOIN_NOW_(a, b) a##b
#define PH_JOIN_(a, b) PH_JOIN_NOW_(a, b)

#ifdef __cplusplus

namespace ph
{

/* Owns a handle and ends it when destroyed. It can be moved, and converts to the handle. */
template <class Handle, void (*End)(Handle), Handle None = 0> class guard
{
  public:
    guard() = default;
    explicit guard(Handle handle) : handle_(handle)
    {
    }
    guard(guard &&other) noexcept : handle_(other.release())
    {
    }
    guard &operator=(guard &&other) noexcept
    {
        reset(other.release());
        return *this;
    }
    guard(const guard &) = delete;
    guard &operator=(const guard &) = delete;
    ~guard()
    {
        reset();
    }
    operator Handle() const
    {
        return handle_;
    }
    /* Gives the handle up without ending it. */
    Handle release()
    {
        Handle handle = handle_;
        handle_ = None;
        return handle;
    }
    void reset(Handle handle = None)
    {
        if (handle_ != None) {
            End(handle_);
        }
        handle_ = handle;
    }

  private:
    Handle handle_ = None;
};

namespace detail
{
#define PH_ENDS_WITH_(kind, call)            \
    inline void end_##kind(ph_##kind handle) \
    {                                        \
        call;                                \
    }
PH_ENDS_WITH_(world, ph_world_close(handle))
PH_ENDS_WITH_(span, ph_span_close(handle))
PH_ENDS_WITH_(zone, ph_zone_end_inline_(handle))
PH_ENDS_WITH_(report, ph_report_finish(handle, PH_RESULT_SUCCESS))
PH_ENDS_WITH_(stage, ph_stage_end(handle))
PH_ENDS_WITH_(column, ph_untrack(handle))
PH_ENDS_WITH_(array, ph_untrack_array(handle))
PH_ENDS_WITH_(page, ph_page_remove(handle))
PH_ENDS_WITH_(provider, ph_provider_remove(handle))
PH_ENDS_WITH_(command, ph_command_remove(handle))
PH_ENDS_WITH_(log_output, ph_log_output_remove(handle))

inline void end_log_indent(bool)
{
    ph_log_pop();
}

template <class Given> struct closure {
    virtual ~closure() = default;
    virtual void run(Given *given) = 0;
    static void call(Given *given, void *user)
    {
        static_cast<closure *>(user)->run(given);
    }
    static void destroy(closure *it)
    {
        delete it;
    }
};

template <class Given, class Function> struct closure_of final : closure<Given> {
    explicit closure_of(Function &&given) : function(static_cast<Function &&>(given))
    {
    }
    void run(Given *given) override
    {
        function(given);
    }
    Function function;
};

#define PH_ADDS_WITH_(kind, Given, callback)                        \
    inline ph_##kind add(ph_##kind##_desc desc, closure<Given> *it) \
    {                                                               \
        desc.callback = closure<Given>::call;                       \
        desc.user = it;                                             \
        return ph_##kind##_add(&desc);                              \
    }
PH_ADDS_WITH_(provider, ph_snapshot, gather)
PH_ADDS_WITH_(command, ph_call, run)
PH_ADDS_WITH_(log_output, const ph_log_entry, write)
} // namespace detail

/* A guard that can also add its callback, as a lambda or any other function object:
 *
 *   ph::provider vitals({.owner = hero}, [this](ph_snapshot *snapshot) { ph_snap_number(snapshot, "Health", hp); });
 *
 * It owns the function, so a callback that destroys its own guard must not use its captures afterwards. */
template <class Desc, class Given, void (*End)(uint64_t)> class callback_guard : public guard<uint64_t, End>
{
  public:
    using guard<uint64_t, End>::guard;
    callback_guard() = default;
    template <class Function> callback_guard([[maybe_unused]] const Desc &desc, [[maybe_unused]] Function function)
    {
#ifndef PORTHOLE_DISABLE
        closure_.reset(new detail::closure_of<Given, Function>(static_cast<Function &&>(function)));
        this->reset(detail::add(desc, closure_));
#endif
    }
    callback_guard(callback_guard &&) noexcept = default;
    callback_guard &operator=(callback_guard &&) noexcept = default;
    ~callback_guard()
    {
        this->reset(); /* before the function goes */
    }
    /* Gives the handle up without ending it. The function then stays until the process ends. */
    uint64_t release()
    {
        closure_.release();
        return guard<uint64_t, End>::release();
    }

  private:
    guard<detail::closure<Given> *, detail::closure<Given>::destroy, nullptr> closure_;
};

/* Each takes the handle that its function returns: ph::world level(ph_world_open("level", PH_ROLE_SERVER)); */
using world = guard<ph_world, detail::end_world, PH_NO_WORLD>;
using span = guard<ph_span, detail::end_span>;
using zone = guard<ph_zone, detail::end_zone>;
using report = guard<ph_report, detail::end_report>;
using stage = guard<ph_stage, detail::end_stage>;
using column = guard<ph_column, detail::end_column>;
using tracked_array = guard<ph_array, detail::end_array>;
using page = guard<ph_page, detail::end_page>;
using log_indent = guard<bool, detail::end_log_indent, false>;
using provider = callback_guard<ph_provider_desc, ph_snapshot, detail::end_provider>;
using command = callback_guard<ph_command_desc, ph_call, detail::end_command>;
using log_output = callback_guard<ph_log_output_desc, const ph_log_entry, detail::end_log_output>;

} // namespace ph

#define PH_SCOPED_(kind, ...) const ::ph::kind PH_JOIN_(ph_scope_, __COUNTER__)(__VA_ARGS__)

#elif defined(__GNUC__) || defined(__clang__)

static inline void ph_leave_span_(const ph_span *span)
{
    if (*span != 0) {
        ph_span_close(*span);
    }
}

static inline __attribute__((always_inline)) void ph_leave_zone_(const ph_zone *zone)
{
    ph_zone_end_inline_(*zone);
}

static inline void ph_leave_stage_(const ph_stage *stage)
{
    ph_stage_end(*stage);
}

typedef bool ph_log_indent;

static inline void ph_leave_log_indent_(const ph_log_indent *indent)
{
    (void)indent;
    ph_log_pop();
}

#define PH_SCOPED_(kind, ...)                                                                               \
    const ph_##kind PH_JOIN_(ph_scope_, __COUNTER__) __attribute__((cleanup(ph_leave_##kind##_), unused)) = \
        (__VA_ARGS__)

#endif

#endif

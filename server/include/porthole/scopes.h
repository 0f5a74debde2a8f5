/* Handles that end with their scope: guards for C++, and the cleanup attribute for C. Part of porthole.h. */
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
inline void end_world(ph_world world)
{
    ph_world_close(world);
}
inline void end_span(ph_span span)
{
    ph_span_close(span);
}
inline void end_provider(ph_provider provider)
{
    ph_provider_remove(provider);
}
inline void end_report(ph_report report)
{
    ph_report_finish(report, PH_RESULT_SUCCESS);
}
} // namespace detail

using world = guard<ph_world, detail::end_world, PH_NO_WORLD>;
using span = guard<ph_span, detail::end_span>;
using provider = guard<ph_provider, detail::end_provider>;
using report = guard<ph_report, detail::end_report>;

} // namespace ph

#define PH_SCOPED_(kind, ...) const ::ph::kind PH_JOIN_(ph_scope_, __LINE__)(__VA_ARGS__)

#elif defined(__GNUC__)

static inline void ph_leave_span_(const ph_span *span)
{
    if (*span != 0) {
        ph_span_close(*span);
    }
}

#define PH_SCOPED_(kind, ...) \
    const ph_##kind PH_JOIN_(ph_scope_, __LINE__) __attribute__((cleanup(ph_leave_##kind##_), unused)) = (__VA_ARGS__)

#endif

#endif

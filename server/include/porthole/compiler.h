/* What porthole.h needs from the compiler. Names that end in an underscore are not for games to use. */
#ifndef PORTHOLE_COMPILER_H
#define PORTHOLE_COMPILER_H

#include <stdint.h>

#if defined(_MSVC_TRADITIONAL) && _MSVC_TRADITIONAL
#error "porthole.h needs MSVC's conforming preprocessor: compile with /Zc:preprocessor"
#endif

/* The DLL's exports come from a list. MinGW imports by itself, so that its objects suit either library. */
#if defined(PORTHOLE_STATIC) || defined(PORTHOLE_DISABLE)
#define PH_API
#elif defined(_MSC_VER) && !defined(PORTHOLE_BUILDING)
#define PH_API __declspec(dllimport)
#elif defined(_WIN32)
#define PH_API
#else
#define PH_API __attribute__((visibility("default")))
#endif

/* To MinGW's GCC, plain "printf" is the one of msvcrt.dll, which has no %zu. */
#if defined(__MINGW32__) && !defined(__clang__)
#define PH_FORMAT_ gnu_printf
#else
#define PH_FORMAT_ printf
#endif

#if defined(__GNUC__) || defined(__clang__)
#define PH_PRINTF_(at) __attribute__((format(PH_FORMAT_, at, (at) + 1)))
#define PH_VPRINTF_(at) __attribute__((format(PH_FORMAT_, at, 0)))
#define PH_LOAD_(place) __atomic_load_n(&(place), __ATOMIC_RELAXED)
#else
#define PH_PRINTF_(at)
#define PH_VPRINTF_(at)
#define PH_LOAD_(place) (place) /* declared volatile */
#endif

/* The ph_switch bits that are on, and PH_RUNNING_. All clear while Porthole is stopped. */
#define PH_RUNNING_ 0x80000000u
#ifdef PORTHOLE_DISABLE
#define PH_ON_(bits) (0 != 0)
#else
#ifdef __cplusplus
extern "C" {
#endif
PH_API extern volatile uint32_t ph_switches_;
#ifdef __cplusplus
}
#endif
#define PH_ON_(bits) ((PH_LOAD_(ph_switches_) & (uint32_t)(bits)) != 0)
#endif

/* A site's cache id is 0 where nothing may be cached, and starts at 1 where its strings are literals. Putting ""
 * before a name is what refuses a variable. */
#define PH_SITE_INIT_(source, category, cache_id)                  \
    {                                                              \
        "" source, "" category, __FILE__, __LINE__, cache_id, 0, 0 \
    }

#define PH_IF_ON_(bits, source, category, call)                           \
    do {                                                                  \
        if (PH_ON_(bits)) {                                               \
            static ph_site ph_site_ = PH_SITE_INIT_(source, category, 1); \
            call;                                                         \
        }                                                                 \
    } while (0)

/* The same site as an expression. Standard C has no static inside one, so there it is copied on every call. */
#if defined(__cplusplus)
#define PH_SITE_(source, category)                                    \
    ([]() -> ph_site * {                                              \
        static ph_site ph_here_ = PH_SITE_INIT_(source, category, 1); \
        return &ph_here_;                                             \
    }())
#elif defined(__GNUC__)
#define PH_SITE_(source, category)                                    \
    (__extension__({                                                  \
        static ph_site ph_here_ = PH_SITE_INIT_(source, category, 1); \
        &ph_here_;                                                    \
    }))
#else
#define PH_SITE_(source, category) (&(ph_site)PH_SITE_INIT_(source, category, 0))
#endif

/* An option struct as two arguments: its address, and its size in the header that the game was built with. */
#ifdef __cplusplus
namespace ph::detail
{
template <class Options> const Options *options(const Options &given)
{
    return &given;
}
template <class Options> const Options *options(const Options *given)
{
    return given;
}
} // namespace ph::detail
#define PH_OPTIONS_(type, ...) ::ph::detail::options<type>(__VA_ARGS__), sizeof(type)
#else
#define PH_OPTIONS_(type, ...) (__VA_ARGS__), sizeof(type)
#endif

/* A default value for a member, which keeps C++ compilers from warning where an initializer leaves it out. */
#ifdef __cplusplus
#define PH_ZERO_ = {}
#else
#define PH_ZERO_
#endif

/* This also checks the type, where enum_checks.h can. */
#define PH_SEVERITY_(severity) (severity)

#endif

/* How the macros pass printf arguments quickly. Part of porthole.h; nothing here is for games to use.
 *
 * A call site's first call goes to the variadic NAME_at, which reads the format and leaves a plan in the site if up
 * to eight plain arguments are all it takes. Later calls go to NAME_words_, with each argument as 64 bits, in an
 * array of 0, 4 or 8. That costs half as much, as a variadic function saves every register first and then picks the
 * arguments out by type. */
#ifndef PORTHOLE_WORDS_H
#define PORTHOLE_WORDS_H

#include <string.h>

#define PH_UNWRAP_(...) __VA_ARGS__
#define PH_VARIADIC_(name, site, leading, ...) PH_APPLY_(name##_at, site, PH_UNWRAP_ leading, "" __VA_ARGS__)
#define PH_APPLY_(function, ...) function(__VA_ARGS__)

static inline uint64_t ph_real_word_(double value)
{
    uint64_t word;
    memcpy(&word, &value, sizeof word);
    return word;
}

#if defined(PORTHOLE_DISABLE)

#define PH_RECORD_ PH_VARIADIC_

#elif defined(__cplusplus)

#include <type_traits>

namespace ph::detail
{
template <class Value> uint64_t word(Value value)
{
    if constexpr (std::is_floating_point_v<Value>) {
        return ph_real_word_(static_cast<double>(value));
    } else if constexpr (std::is_pointer_v<Value> || std::is_null_pointer_v<Value>) {
        return reinterpret_cast<uintptr_t>(value);
    } else {
        return static_cast<uint64_t>(value);
    }
}

/* The leading arguments get the function's own types, and are not deduced. */
template <class Result, class... Leading, class Variadic>
auto record(Result (*with_words)(ph_site *, const uint64_t *, Leading...), Variadic variadic, ph_site *site,
            std::common_type_t<Leading>... leading)
{
    return [=](const char *format, auto... values) -> Result {
        if (PH_LOAD_(site->cache_plan_) == 0) {
            return variadic(site, leading..., format, values...);
        }
        const uint64_t words[sizeof...(values) <= 4   ? 4
                             : sizeof...(values) <= 8 ? 8
                                                      : sizeof...(values)] = {word(values)...};
        return with_words(site, sizeof...(values) > 0 ? words : nullptr, leading...);
    };
}
} // namespace ph::detail

/* The branch that is never taken has the compiler check the format. */
#define PH_RECORD_(name, site, leading, ...)                   \
    (false ? PH_VARIADIC_(name, nullptr, leading, __VA_ARGS__) \
           : ::ph::detail::record(name##_words_, name##_at, site, PH_UNWRAP_ leading)(__VA_ARGS__))

#else

#define PH_IF_REAL_(value, real, other) \
    _Generic((value), float : (real), double : (real), long double : (real), default : (other))
#define PH_WORD_(value) \
    PH_IF_REAL_(value, ph_real_word_((double)PH_IF_REAL_(value, value, 0)), (uint64_t)PH_IF_REAL_(value, 0, value))

/* clang-format off */
#define PH_FOUR_(a, b, c, d) PH_WORD_(a), PH_WORD_(b), PH_WORD_(c), PH_WORD_(d)
#define PH_WORDS_0_(format) NULL
#define PH_WORDS_1_(format, a) PH_WORDS_4_(format, a, 0, 0, 0)
#define PH_WORDS_2_(format, a, b) PH_WORDS_4_(format, a, b, 0, 0)
#define PH_WORDS_3_(format, a, b, c) PH_WORDS_4_(format, a, b, c, 0)
#define PH_WORDS_4_(format, a, b, c, d) (const uint64_t[]){PH_FOUR_(a, b, c, d)}
#define PH_WORDS_5_(format, a, b, c, d, e) PH_WORDS_8_(format, a, b, c, d, e, 0, 0, 0)
#define PH_WORDS_6_(format, a, b, c, d, e, f) PH_WORDS_8_(format, a, b, c, d, e, f, 0, 0)
#define PH_WORDS_7_(format, a, b, c, d, e, f, g) PH_WORDS_8_(format, a, b, c, d, e, f, g, 0)
#define PH_WORDS_8_(format, a, b, c, d, e, f, g, h) (const uint64_t[]){PH_FOUR_(a, b, c, d), PH_FOUR_(e, f, g, h)}
/* clang-format on */
#define PH_WORDS_MANY_(...) NULL
#define PH_65TH_(_1, _2, _3, _4, _5, _6, _7, _8, _9, _10, _11, _12, _13, _14, _15, _16, _17, _18, _19, _20, _21, _22, \
                 _23, _24, _25, _26, _27, _28, _29, _30, _31, _32, _33, _34, _35, _36, _37, _38, _39, _40, _41, _42,  \
                 _43, _44, _45, _46, _47, _48, _49, _50, _51, _52, _53, _54, _55, _56, _57, _58, _59, _60, _61, _62,  \
                 _63, _64, chosen, ...)                                                                               \
    PH_WORDS_##chosen##_
#define PH_WORDS_(...)                                                                                              \
    PH_65TH_(__VA_ARGS__, MANY, MANY, MANY, MANY, MANY, MANY, MANY, MANY, MANY, MANY, MANY, MANY, MANY, MANY, MANY, \
             MANY, MANY, MANY, MANY, MANY, MANY, MANY, MANY, MANY, MANY, MANY, MANY, MANY, MANY, MANY, MANY, MANY,  \
             MANY, MANY, MANY, MANY, MANY, MANY, MANY, MANY, MANY, MANY, MANY, MANY, MANY, MANY, MANY, MANY, MANY,  \
             MANY, MANY, MANY, MANY, MANY, MANY, 8, 7, 6, 5, 4, 3, 2, 1, 0, unused)                                 \
    (__VA_ARGS__)

#define PH_RECORD_(name, site, leading, ...)                                                              \
    (PH_LOAD_((site)->cache_plan_) != 0 ? name##_words_(site, PH_WORDS_(__VA_ARGS__), PH_UNWRAP_ leading) \
                                        : PH_VARIADIC_(name, site, leading, __VA_ARGS__))

#endif

/* The same as an expression with a site of its own. */
#if defined(__cplusplus) || defined(PORTHOLE_DISABLE)
#define PH_RECORD_HERE_(name, source, category, ...) PH_RECORD_(name, PH_SITE_(source, category), __VA_ARGS__)
#elif defined(__GNUC__)
#define PH_RECORD_HERE_(name, source, category, ...)          \
    (__extension__({                                          \
        ph_site *const ph_used_ = PH_SITE_(source, category); \
        PH_RECORD_(name, ph_used_, __VA_ARGS__);              \
    }))
#else
#define PH_RECORD_HERE_(name, source, category, ...) PH_VARIADIC_(name, PH_SITE_(source, category), __VA_ARGS__)
#endif

#ifndef PORTHOLE_DISABLE
#ifdef __cplusplus
extern "C" {
#endif
PH_API void ph_event_words_(ph_site *site, const uint64_t *words, ph_ref where, ph_severity severity);
PH_API ph_span ph_span_begin_words_(ph_site *site, const uint64_t *words, ph_ref where);
PH_API void ph_span_end_words_(ph_site *site, const uint64_t *words, ph_span span, ph_severity severity);
#ifdef __cplusplus
}
#endif
#endif

#endif

/* How the macros tell their arguments' types. Part of porthole.h; nothing here is for games to use. */
#ifndef PORTHOLE_TYPES_H
#define PORTHOLE_TYPES_H

#include <string.h>

#define PH_WROTE_AS_(name, value_type, bits_type, type)                     \
    static inline void name(ph_site *site, ph_ref object, value_type value) \
    {                                                                       \
        bits_type bits;                                                     \
        memcpy(&bits, &value, sizeof bits);                                 \
        ph_wrote_bits_at(site, object, type, bits);                         \
    }
PH_WROTE_AS_(ph_wrote_bool_, bool, uint8_t, PH_BOOL)
PH_WROTE_AS_(ph_wrote_i64_, int64_t, uint64_t, PH_I64)
PH_WROTE_AS_(ph_wrote_u64_, uint64_t, uint64_t, PH_U64)
PH_WROTE_AS_(ph_wrote_f32_, float, uint32_t, PH_F32)
PH_WROTE_AS_(ph_wrote_f64_, double, uint64_t, PH_F64)

/* The first members of a ph_field. They are named, so that a game can go on with `.scale =`. C++17 lacks that syntax,
 * so there GCC and MSVC get them by position, and Clang, which warns where both ways are mixed, is told to allow it. */
/* clang-format off */
#define PH_FIELD_NAMED_(its_name, its_offset, its_type, its_size, its_struct_size, its_link)                    \
    .name = (its_name), .offset = (its_offset), .type = (its_type), .size = (its_size),                         \
    .struct_size = (its_struct_size), .link = (its_link)
#if !defined(__cplusplus) || __cplusplus > 201703L || (defined(_MSVC_LANG) && _MSVC_LANG > 201703L)
#define PH_FIELD_IS_(...) PH_FIELD_NAMED_(__VA_ARGS__)
#elif defined(__clang__)
#define PH_FIELD_IS_(...)                                                                      \
    _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wc99-designator\"") \
    PH_FIELD_NAMED_(__VA_ARGS__) _Pragma("clang diagnostic pop")
#else
#define PH_FIELD_IS_(...) __VA_ARGS__
#endif
/* clang-format on */

#ifdef __cplusplus

#include <type_traits>
#include <utility>

namespace ph::detail
{
template <class Value> static void wrote(ph_site *site, ph_ref object, Value value)
{
    static_assert(std::is_arithmetic_v<Value> || std::is_enum_v<Value>,
                  "PH_WROTE takes a bool, a number or an enum. For a vector, use PH_WROTE_VECTOR");
    if constexpr (std::is_enum_v<Value>) {
        wrote(site, object, static_cast<std::underlying_type_t<Value>>(value));
    } else if constexpr (std::is_same_v<Value, bool>) {
        ph_wrote_bool_(site, object, value);
    } else if constexpr (std::is_same_v<Value, float>) {
        ph_wrote_f32_(site, object, value);
    } else if constexpr (std::is_floating_point_v<Value>) {
        ph_wrote_f64_(site, object, static_cast<double>(value));
    } else if constexpr (std::is_signed_v<Value>) {
        ph_wrote_i64_(site, object, value);
    } else {
        ph_wrote_u64_(site, object, value);
    }
}
constexpr ph_type type_at(const float *)
{
    return PH_F32;
}
constexpr ph_type type_at(const double *)
{
    return PH_F64;
}
constexpr ph_type type_at(const int32_t *)
{
    return PH_I32;
}
constexpr ph_type type_at(const uint32_t *)
{
    return PH_U32;
}

/* Only its type is used, which is that of a pointer to the first argument's elements. */
template <class Element, class Count> const Element *first_of(const Element *first, Count components);

/* Whether a type is like std::array, which is recognised without its header. */
template <class Type, class = void> inline constexpr bool is_std_array = false;
template <class Type>
inline constexpr bool
    is_std_array<Type, std::void_t<typename Type::value_type, decltype(std::tuple_size<Type>::value)>> = true;

/* Whether a type is like std::unique_ptr, and holds nothing but its pointer. */
template <class Type, class = void> inline constexpr bool is_smart_pointer = false;
template <class Type>
inline constexpr bool is_smart_pointer<Type, std::void_t<typename Type::element_type>> = sizeof(Type) == sizeof(void *);

template <class Member> constexpr ph_type field_type()
{
    using Type = std::remove_cv_t<std::remove_all_extents_t<std::remove_reference_t<Member>>>;
    if constexpr (is_std_array<Type>) {
        return field_type<typename Type::value_type>();
    } else if constexpr (std::is_same_v<Type, bool>) {
        return PH_BOOL;
    } else if constexpr (std::is_enum_v<Type>) {
        return field_type<std::underlying_type_t<Type>>();
    } else if constexpr (std::is_floating_point_v<Type> && sizeof(Type) <= sizeof(double)) {
        return sizeof(Type) == sizeof(float) ? PH_F32 : PH_F64;
    } else {
        static_assert(std::is_integral_v<Type> && sizeof(Type) <= sizeof(uint64_t),
                      "PH_FIELD takes a number, an enum, a bool or an array of those. For a struct of numbers use "
                      "PH_FIELD_VECTOR, and for a pointer PH_FIELD_LINK");
        constexpr ph_type signed_by_size[] = {PH_I8, PH_I16, PH_I32, PH_I32, PH_I64, PH_I64, PH_I64, PH_I64};
        return static_cast<ph_type>(signed_by_size[sizeof(Type) - 1] + (std::is_signed_v<Type> ? 0 : 1));
    }
}

template <class Member> constexpr size_t link_size()
{
    using Type = std::remove_cv_t<std::remove_all_extents_t<std::remove_reference_t<Member>>>;
    if constexpr (is_std_array<Type>) {
        return link_size<typename Type::value_type>() * (sizeof(Member) / sizeof(void *));
    } else {
        static_assert(std::is_pointer_v<Type> || is_smart_pointer<Type>,
                      "PH_FIELD_LINK takes a pointer, a std::unique_ptr, or an array of those");
        return sizeof(Member);
    }
}

template <class Type> constexpr const char *signature()
{
#ifdef _MSC_VER
    return __FUNCSIG__;
#else
    return __PRETTY_FUNCTION__;
#endif
}

constexpr size_t length_of(const char *text)
{
    size_t length = 0;
    while (text[length] != '\0') {
        length++;
    }
    return length;
}

/* The name is what signature<Type> has where signature<int> has "int". */
template <class Type> struct type_name {
    char text[length_of(signature<Type>()) - length_of(signature<int>()) + sizeof "int"] = {};
    constexpr type_name()
    {
        size_t start = 0;
        while (signature<int>()[start] == signature<char>()[start]) {
            start++;
        }
        for (size_t i = 0; i + 1 < sizeof text; i++) {
            text[i] = signature<Type>()[start + i];
        }
    }
};
template <class Type> static constexpr type_name<Type> name_of_type{};
} // namespace ph::detail

#define PH_WROTE_FUNCTION_(value) ::ph::detail::wrote
#define PH_TYPE_AT_(...) ::ph::detail::type_at(static_cast<decltype(::ph::detail::first_of(__VA_ARGS__))>(nullptr))
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a type cannot be put in parentheses */
#define PH_MEMBER_(Struct, member) (std::declval<Struct &>().member)
#define PH_TYPE_OF_(value) ::ph::detail::field_type<decltype(value)>()
#define PH_LINK_SIZE_(value) ::ph::detail::link_size<decltype(value)>()
/* Every compiler supports offsetof on a class that is not standard-layout, and refuses a member of a virtual base. A
 * pragma must stand between statements, so the lambda is there to hold one. */
#if defined(__GNUC__) || defined(__clang__)
/* clang-format off */
#define PH_OFFSET_(Struct, member)                              \
    [] {                                                        \
        _Pragma("GCC diagnostic push")                          \
        _Pragma("GCC diagnostic ignored \"-Winvalid-offsetof\"") \
        return __builtin_offsetof(Struct, member);              \
        _Pragma("GCC diagnostic pop")                           \
    }()
/* clang-format on */
#else
#define PH_OFFSET_(Struct, member) offsetof(Struct, member)
#endif
#define PH_TYPE_NAME(...) (+::ph::detail::name_of_type<decltype(__VA_ARGS__)>.text)

/* The form of ph_report_entry_with that takes its options by reference or in braces. */
PH_PRINTF_(4)
inline void(ph_report_entry_with_sized)(ph_report report, size_t desc_size, const ph_report_entry_desc &desc,
                                        const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    ph_report_entry_v(report, &desc, desc_size, format, arguments);
    va_end(arguments);
}

#else

/* clang-format off */
#define PH_WROTE_FUNCTION_(value)                                                           \
    _Generic((value), _Bool: ph_wrote_bool_, float: ph_wrote_f32_, double: ph_wrote_f64_,   \
             unsigned long: ph_wrote_u64_, unsigned long long: ph_wrote_u64_, default: ph_wrote_i64_)
/* The builtin takes the first of two arguments even where that is a compound literal, which the preprocessor splits. */
#if defined(__GNUC__) || defined(__clang__)
#define PH_FIRST_(...) __builtin_choose_expr(1, __VA_ARGS__)
#else
#define PH_FIRST_(first, components) (first)
#endif
#define PH_TYPE_AT_(...) _Generic(*PH_FIRST_(__VA_ARGS__), float: PH_F32, double: PH_F64, int32_t: PH_I32, uint32_t: PH_U32)
#define PH_MEMBER_(Struct, member) (((Struct *)0)->member)
#define PH_OFFSET_(Struct, member) offsetof(Struct, member)
/* An array decays to a pointer to its elements, so it is told from a real pointer by its address. A real pointer gets
 * no type, which ph_layout_add explains. */
#define PH_TYPE_OF_(value) (PH_IS_POINTER_(value) ? (ph_type)0 : (ph_type)_Generic((value),                          \
    PH_OR_ARRAY_(_Bool, PH_BOOL), PH_OR_ARRAY_(char, (char)-1 > 0 ? PH_U8 : PH_I8),                                  \
    PH_OR_ARRAY_(signed char, PH_I8), PH_OR_ARRAY_(unsigned char, PH_U8),                                            \
    PH_OR_ARRAY_(short, PH_I16), PH_OR_ARRAY_(unsigned short, PH_U16),                                               \
    PH_OR_ARRAY_(int, PH_I32), PH_OR_ARRAY_(unsigned, PH_U32),                                                       \
    PH_OR_ARRAY_(long, sizeof(long) == 8 ? PH_I64 : PH_I32), PH_OR_ARRAY_(unsigned long, sizeof(long) == 8 ? PH_U64 : PH_U32), \
    PH_OR_ARRAY_(long long, PH_I64), PH_OR_ARRAY_(unsigned long long, PH_U64),                                       \
    PH_OR_ARRAY_(float, PH_F32), PH_OR_ARRAY_(double, PH_F64)))
/* NOLINTBEGIN(bugprone-macro-parentheses): a type cannot be put in parentheses. */
#define PH_OR_ARRAY_(type, result) type: result, type *: result, const type *: result, volatile type *: result
#define PH_IS_POINTER_(value) _Generic(&(value),                                                                     \
    PH_POINTERS_(_Bool), PH_POINTERS_(char), PH_POINTERS_(signed char), PH_POINTERS_(unsigned char),                 \
    PH_POINTERS_(short), PH_POINTERS_(unsigned short), PH_POINTERS_(int), PH_POINTERS_(unsigned), PH_POINTERS_(long), \
    PH_POINTERS_(unsigned long), PH_POINTERS_(long long), PH_POINTERS_(unsigned long long), PH_POINTERS_(float),     \
    PH_POINTERS_(double), default: 0)
#define PH_POINTERS_(type) type **: 1, const type **: 1, volatile type **: 1, type *const *: 1, const type *const *: 1, \
    volatile type *const *: 1
/* NOLINTEND(bugprone-macro-parentheses) */
/* Comparing with a pointer is what refuses a number or a struct. */
/* NOLINTNEXTLINE(bugprone-sizeof-expression): the size of the pointer itself is meant. */
#define PH_LINK_SIZE_(value) _Generic((const void *)0 == (1 ? (value) : 0), default: sizeof(value))
#define PH_TYPE_NAME(...) _Generic((__VA_ARGS__),                                                        \
    _Bool: "bool", char: "char", signed char: "signed char", unsigned char: "unsigned char",             \
    short: "short", unsigned short: "unsigned short", int: "int", unsigned: "unsigned int",              \
    long: "long", unsigned long: "unsigned long", long long: "long long",                                \
    unsigned long long: "unsigned long long", float: "float", double: "double",                          \
    long double: "long double", char *: "char *", const char *: "const char *", void *: "void *",        \
    const void *: "const void *", default: "other")
/* clang-format on */

#endif

#endif

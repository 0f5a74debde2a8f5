/* What disabled.h is made from. This is part of porthole.h; nothing here is for games to use.
 *
 * With PORTHOLE_DISABLE a call sits in a branch that is never taken. Its stand-in value comes from a function, so that
 * ignoring it raises no warning. */
#ifndef PORTHOLE_STAND_INS_H
#define PORTHOLE_STAND_INS_H

#define PH_OFF_(call) (0 ? (call) : (void)0)
/* The branch has no value, because Clang without optimization keeps both branches of a choice between structs. */
#define PH_OFF_AS_(kind, value, call) ph_off_##kind##_((PH_OFF_((void)(call)), value))

#define PH_OFF_IDENTITY_(name, type)    \
    static inline type name(type value) \
    {                                   \
        return value;                   \
    }
PH_OFF_IDENTITY_(ph_off_bool_, bool)
PH_OFF_IDENTITY_(ph_off_u32_, uint32_t)
PH_OFF_IDENTITY_(ph_off_u64_, uint64_t)
PH_OFF_IDENTITY_(ph_off_i64_, int64_t)
PH_OFF_IDENTITY_(ph_off_size_, size_t)
PH_OFF_IDENTITY_(ph_off_double_, double)
PH_OFF_IDENTITY_(ph_off_text_, const char *)
PH_OFF_IDENTITY_(ph_off_status_, ph_status)
PH_OFF_IDENTITY_(ph_off_shape_, ph_shape)
PH_OFF_IDENTITY_(ph_off_ref_, ph_ref)

static inline const ph_draw_list *ph_off_list_(const ph_draw_list *unused)
{
    static const ph_draw_list empty = {NULL, 0, NULL, 0, NULL, 0, 0};
    (void)unused;
    return &empty;
}

/* The caller will read its buffer, so that is made an empty string. */
#define PH_OFF_SNAPSHOT_TEXT_(provider, text, size) ((void)sizeof(provider), ph_off_empty_text_(text, size))
static inline size_t ph_off_empty_text_(char *text, size_t size)
{
    if (size > 0) {
        text[0] = '\0';
    }
    return 0;
}

#endif

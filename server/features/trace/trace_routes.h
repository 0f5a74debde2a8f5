/* The declared answers of the write trace that other routes use too. */
#ifndef TRACE_TRACE_ROUTES_H
#define TRACE_TRACE_ROUTES_H

#include "server/api/route.h"

extern const answer_type traced_value_type;
/* An object, or the world's globals. */
extern const answer_type owner_type;

/* clang-format off */
/* A raw value, how people read it where that differs, and the target of a link. */
#define READING_FIELDS(key, ...) \
    FIELD(key, &traced_value_type, __VA_ARGS__), \
    FIELD(key "_text", &text_type, MAY_BE_ABSENT), \
    FIELD(key "_link", &object_id_type, MAY_BE_NULL, MAY_BE_ABSENT)
#define ALWAYS .may_be_absent = false
/* clang-format on */

#endif

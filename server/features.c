/* The one list of the server's features. Each NAME has its descriptor in server/features/NAME/NAME_feature.c. */
#include "server/core/feature.h"

/* They are called in this order. Commands come before the features that add a command or a variable as they start. */
#define FEATURES(X) \
    X(timeline)     \
    X(snapshots)    \
    X(reports)      \
    X(plots)        \
    X(notes)        \
    X(commands)     \
    X(drawing)      \
    X(profile)      \
    X(trace)        \
    X(logs)         \
    X(stacks)       \
    X(catches)      \
    X(playtests)

#define DECLARE(name) extern const server_feature name##_server_feature;
#define ADDRESS_OF(name) &name##_server_feature,

FEATURES(DECLARE)

const server_feature *const server_features[] = {FEATURES(ADDRESS_OF) NULL};

#define CALL(name, hook, argument)            \
    if (name##_server_feature.hook != NULL) { \
        name##_server_feature.hook(argument); \
    }

bool features_have_work(ph_world world, int64_t now_ns)
{
#define ASK(name)                                                                                  \
    if (name##_server_feature.has_work != NULL && name##_server_feature.has_work(world, now_ns)) { \
        return true;                                                                               \
    }
    FEATURES(ASK)
    return false;
}

void features_served(ph_world world)
{
#define SERVED(name) CALL(name, served, world)
    FEATURES(SERVED)
}

void features_begin_frame(ph_world world)
{
#define BEGIN_FRAME(name) CALL(name, begin_frame, world)
    FEATURES(BEGIN_FRAME)
}

void features_end_frame(ph_world world)
{
#define END_FRAME(name) CALL(name, end_frame, world)
    FEATURES(END_FRAME)
}

void features_forget_object(ph_ref object)
{
#define FORGET_OBJECT(name) CALL(name, forget_object, object)
    FEATURES(FORGET_OBJECT)
}

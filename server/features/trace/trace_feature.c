/* The part that the write trace takes in ticks, and in the end of worlds and sessions. */
#include "server/features/trace/trace.h"

#include "server/core/feature.h"
#include "server/os/crash.h"

DEFINE_WORLD_STATE(traced_world);

extern const struct feature_routes trace_routes;
extern const struct feature_tools trace_tools;

static void start(const ph_config *config)
{
    (void)config;
    os_crash_set_explainer(objects_explain_crash);
}

static void forget_parent(void)
{
    stages_forget_parent();
    trace_stop();
}

const server_feature trace_server_feature = {
    .name = "trace",
    .world_state = WORLD_STATE_FROM(traced_world, behind),
    .switches = PH_SWITCH_TRACE,
    .forget_object = trace_forget,
    .routes = &trace_routes,
    .tools = &trace_tools,
    .start = start,
    .end_frame = trace_end_frame,
    .closing = trace_end_world,
    .end_world = trace_free_world,
    .stop = trace_stop,
    .forget_parent = forget_parent,
};

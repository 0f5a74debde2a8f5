/* The descriptor of the catch feature, and the catch that `porthole catch` orders. */
#include "server/core/feature.h"
#include "server/features/catches/catch_order.h"
#include "server/features/catches/catches.h"
#include "storage/base/text.h"
#include "storage/session/names.h"

DEFINE_WORLD_STATE(catch_world);

extern const struct feature_routes catches_routes;
extern const struct feature_tools catches_tools;

/* It is set before recording starts, and freed after the worlds have ended. */
static cJSON *order;
static catch_wish ordered_wish;

static void configure(ph_config *config, failure *why)
{
    (void)config;
    const char *text = os_environment(CATCH_ORDER_VARIABLE);
    cJSON_Delete(order);
    order = *text != '\0' ? json_parse(text, strlen(text), CATCH_ORDER_VARIABLE, why) : NULL;
    ordered_wish = (catch_wish){.is_ordered = true};
    if (!text_to_u64(json_get_text(order, "object", ""), &ordered_wish.object)) {
        ordered_wish.object = TRACE_GLOBAL_OBJECT;
    }
    ordered_wish.has_frame = text_to_i64(json_get_text(order, "frame", ""), &ordered_wish.frame);
    snprintf(ordered_wish.field, sizeof ordered_wish.field, "%s", json_get_text(order, "field", ""));
}

static void prepare(const ph_config *config)
{
    (void)config;
    catches_reset();
}

static void world_opened(ph_world world, const char *name)
{
    if (order != NULL && strcmp(json_get_text(order, "world", name), name) == 0) {
        catch_start(world, &ordered_wish, &(failure){0});
    }
}

static void start(const ph_config *config)
{
    (void)config;
    const char *path = json_get_text(order, "reply", "");
    FILE *reply = os_file_stat(path, NULL) ? os_file_open(path, "ab", &(failure){0}) : NULL;
    if (reply != NULL) {
        fprintf(reply, "%s\n", ph_session_path());
        fclose(reply);
    }
    world_opened(PH_DEFAULT_WORLD, DEFAULT_WORLD_NAME);
}

static void stop(void)
{
    os_watch_stop();
    catches_reset();
    cJSON_Delete(order);
    order = NULL;
}

static void forget_parent(void)
{
    os_watch_forget_parent();
    catches_reset();
}

const server_feature catches_server_feature = {
    .name = "catches",
    .routes = &catches_routes,
    .tools = &catches_tools,
    .world_state = WORLD_STATE(catch_world),
    .configure = configure,
    .prepare = prepare,
    .start = start,
    .stop = stop,
    .forget_parent = forget_parent,
    .opened = world_opened,
    .begin_frame = catches_follow_frame,
    .closing = catches_end_all,
    .end_world = catches_end_all,
};

/* What the dashboard can do to the whole process: control its time, act on an object, and show its own pages. */
#include "app.h"
#include "embedded.h"

static void set_paused(bool paused, void *user)
{
    ((app *)user)->paused = paused;
}

static void step(void *user)
{
    ((app *)user)->steps_wanted++;
}

static void set_scale(double scale, void *user)
{
    app *it = user;
    it->time_scale = fmin(scale, MAX_TIME_SCALE);
    ph_time_changed(PH_DEFAULT_WORLD, it->paused, it->time_scale);
}

static void select_object(ph_ref object, void *user)
{
    app *it = user;
    for (int i = 0; i < it->player_count; i++) {
        camera_look_at(&it->players[i].camera, object.object);
    }
}

/* The level is the only asset, and the log the only editor. */
static void open_asset(ph_ref object, const char *asset, void *user)
{
    cpVect at = cpvzero;
    bool is_placed = !asset && game_locate(app_main_game(user), object.object, &at);
    level_log(is_placed ? level_tile_at(at) : NOBODY);
}

void app_open_dashboard(app *it)
{
    /* What the default world has serves every world. */
    if (it->has_server) {
        ph_set_time_control(
            PH_DEFAULT_WORLD,
            &(ph_time_control){.set_paused = set_paused, .step = step, .set_scale = set_scale, .user = it});
    }
    ph_set_actions(
        PH_DEFAULT_WORLD,
        &(ph_actions){.select = it->player_count > 0 ? select_object : NULL, .open = open_asset, .user = it});
    ph_page_add(&(ph_page_desc){.id = "online", .title = "Online", .icon = "people", .order = 1, .source = online_js});
    ph_page_add(&(ph_page_desc){.id = "camera", .title = "Camera", .icon = "camera", .order = 2, .source = camera_js});
    ph_page_add(&(ph_page_desc){.id = "pings", .title = "Pings", .icon = "target", .order = 3, .source = pings_js});
}

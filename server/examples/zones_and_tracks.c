/* Zones in each of their forms, and a track with given times. It prints the session's path. */
#include "frame.h"

#include <porthole.h>

#include <stdio.h>

static void update_monster(uint64_t id, int health)
{
    PH_ZONE_BEGIN("monster");
    PH_ZONE_OBJECT(ph_obj(PH_DEFAULT_WORLD, id));
    PH_ZONE_TEXT("%d health", health);
    /* ... */
    PH_ZONE_END();
}

static void run_script(ph_zone_id script_name)
{
    ph_zone zone = ph_zone_begin(script_name);
    /* ... */
    ph_zone_end(zone);
}

/* Stands in for a GPU's timestamps, which are on a clock of its own. */
static int64_t gpu_now_ns(void)
{
    return ph_now_ns() + INT64_C(5000000000);
}

int main(void)
{
    if (ph_start(&(ph_config){.app = "zones"}) != PH_OK) {
        fprintf(stderr, "%s\n", ph_last_error());
        return 1;
    }
    ph_thread_name("Main");
    ph_zone_id quest = ph_zone_intern("quest.lua");
    for (int frame = 0; frame < 10; frame++) {
        update_monster(7, 100 - frame);
        run_script(quest);
        int64_t gpu_begin_ns = gpu_now_ns();
        wait_for_frame();
        int64_t gpu_end_ns = gpu_now_ns();

        int64_t offset_ns = ph_now_ns() - gpu_now_ns();
        ph_zone_given(ph_zone_intern("GPU"), ph_zone_intern("shadows"), gpu_begin_ns + offset_ns,
                      gpu_end_ns + offset_ns);
        ph_tick(PH_DEFAULT_WORLD);
    }
    ph_stop();
    puts(ph_session_path());
    return 0;
}

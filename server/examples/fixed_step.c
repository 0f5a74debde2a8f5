/* Profiling a game whose simulation runs at a fixed step, while it renders as often as it can. */
#include <porthole.h>

#include "frame.h"

#include <stdio.h>

#define STEP_NS INT64_C(10000000)

static void step(double *height)
{
    *height -= 0.1;
}

static void draw(double height)
{
    (void)height;
    wait_for_frame();
}

int main(void)
{
    ph_start(&(ph_config){.app = "fixed-step"});
    double height = 10;
    int64_t simulated_ns = ph_now_ns();

    ph_world sim = ph_world_open("sim", PH_ROLE_STANDALONE);
    ph_world render = ph_world_open("render", PH_ROLE_STANDALONE);
    while (height > 0) {
        for (; simulated_ns + STEP_NS <= ph_now_ns(); simulated_ns += STEP_NS) {
            PH_ZONE_BEGIN("step");
            step(&height);
            PH_ZONE_END();
            ph_tick(sim);
        }
        PH_ZONE_BEGIN("draw");
        draw(height);
        PH_ZONE_END();
        ph_tick(render);
    }
    ph_stop();

    puts(ph_session_path());
    return 0;
}

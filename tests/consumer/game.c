/* A small game that is both C and C++, and runs until its stdin ends. */
#include <porthole.h>

#include <stdio.h>

/* Porthole has functions of these names inside. They must not clash, nor be called in place of its own. Only MSVC's
 * static library cannot hide them. */
#if defined(_MSC_VER) && defined(PORTHOLE_STATIC)
#define buffer_free game_buffer_free
#define http_start game_http_start
#endif
int buffer_free(void);
int buffer_free(void)
{
    return 0;
}

int http_start(void);
int http_start(void)
{
    return 0;
}

static int evaluations;

static int evaluated(int value)
{
    evaluations++;
    return value;
}

static void gather(ph_snapshot *snapshot, void *user)
{
    ph_snap_number(snapshot, "Health", *(const double *)user);
}

int main(void)
{
    static ph_config config;
    config.app = "consumer";
    if (ph_start(&config) != PH_OK) {
        fprintf(stderr, "%s\n", ph_last_error());
        return 1;
    }
    ph_world world = ph_world_open("level", PH_ROLE_STANDALONE);
    static double health = 75;
    static ph_provider_desc vitals;
    vitals.owner = ph_obj(world, 7);
    vitals.gather = gather;
    vitals.user = &health;
    ph_provider provider = ph_provider_add(&vitals);
    {
        PH_SPAN_SCOPE(ph_in(world), "Level", "Load", "loading");
        ph_span span = PH_SPAN_BEGIN(ph_in(world), "Level", "Load", "%s", "textures");
        PH_SPAN_END(span, PH_INFO, "%d loaded", 3);
    }
    ph_report report = ph_report_begin(ph_in(world), "Level", "Load", "Level 1");
    ph_report_entry(report, PH_INFO, "%d rooms", 4);
    ph_report_finish(report, PH_RESULT_SUCCESS);
    PH_EVENT(ph_obj(world, 7), "Combat", "Damage", PH_WARNING, "hit for %d", evaluated(12));
    ph_tick(world);
    ph_flush();

    printf("%s\n%s\n%d evaluated\n", ph_url(), ph_session_path(), evaluations);
    fflush(stdout);
    while (getchar() != EOF) {
        ph_poll(world);
    }
    ph_provider_remove(provider);
    ph_stop();
    return buffer_free() + http_start();
}

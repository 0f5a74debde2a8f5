/* A playtest of three rounds, each with a marker, a span, an event, a log line, a report, a plot value, a static
 * shape and a traced change to its bot. Its world then ends, and it serves until stdin closes. With an argument, it
 * first records that many long events. */
#include <porthole.h>

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROUND_COUNT = 3, BEAT_MS = 10 };

static int health = 100;

static void describe_bot(ph_snapshot *snapshot, void *user)
{
    (void)user;
    ph_snap_number(snapshot, "Health", health);
}

static void beat(ph_world world)
{
    poll(NULL, 0, BEAT_MS);
    ph_tick(world);
}

static void play_round(ph_world world, ph_ref bot, int round)
{
    char title[32];
    snprintf(title, sizeof title, "Round %d", round);
    ph_marker(title);
    beat(world);
    ph_span load = PH_SPAN_BEGIN(ph_in(world), "Assets", "Load", "Load map %d", round);
    ph_report report = ph_report_begin(ph_in(world), "Level", "Load", title);
    PH_DRAW(ph_in(world), ph_point(ph_xyz((float)round, 0, 0)), ph_static((uint32_t)round));
    health -= 20;
    beat(world);
    ph_report_finish(report, PH_RESULT_SUCCESS);
    PH_SPAN_END(load, PH_INFO, "done");
    beat(world);
    PH_EVENT(bot, "Combat", "Hit", PH_WARNING, "Hit in round %d", round);
    ph_stage damage = ph_stage_begin(world, "damage");
    PH_WROTE(bot, "health", health);
    ph_stage_end(damage);
    PH_LOG(PH_CHANNEL_GAME, PH_INFO, "Scored in round %d", round);
    PH_PLOT(world, "Score", round);
    beat(world);
}

int main(int argc, char **argv)
{
    if (ph_start(&(ph_config){.app = "playtest", .when_full = PH_WAIT}) != PH_OK) {
        fprintf(stderr, "%s\n", ph_last_error());
        return 1;
    }
    ph_world world = ph_world_open("server", PH_ROLE_SERVER);
    ph_ref bot = ph_obj(world, 7);
    ph_name(bot, "Bot", "Blue 1");
    ph_provider_add(&(ph_provider_desc){bot, "Bots", "Body", .gather = describe_bot});
    for (long left = argc > 1 ? strtol(argv[1], NULL, 10) : 0; left > 0; left--) {
        PH_EVENT(ph_in(world), "Flood", "Fill", PH_INFO, "%0500ld", left);
    }
    ph_set_history(1000, NULL);
    for (int round = 1; round <= ROUND_COUNT; round++) {
        play_round(world, bot, round);
    }
    ph_world_close(world);
    ph_flush();
    printf("%s\n%s\n", ph_url(), ph_session_path());
    fflush(stdout);
    while (getchar() != EOF) {
    }
    ph_stop();
    return 0;
}

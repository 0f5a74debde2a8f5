/* Records every kind of row that is uploaded. Usage: upload_game BUILD FRAMES clean|crash|wait
 * With `wait` it goes on until stdin closes. */
#include <porthole.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define AWKWARD_TEXT "'); DROP TABLE logs; --\t\\N \\x41 \"é\" `%s`\nsecond line"

static void play_frame(ph_world world, ph_ref bot, long frame)
{
    PH_ZONE("update");
    for (long i = 0; i <= frame % 3; i++) {
        PH_ZONE("think");
        PH_EVENT(bot, "Combat", "Hit", frame % 10 == 9 ? PH_ERROR : PH_INFO, "Hit %ld in frame %ld", i, frame);
    }
    PH_LOG(PH_CHANNEL_GAME, PH_INFO, "Frame %ld", frame);
    PH_PLOT(world, "Score", frame == 2 ? NAN : (double)frame / 3);
}

int main(int argc, char **argv)
{
    if (argc != 4 || ph_start(&(ph_config){.app = "upload", .build = argv[1], .when_full = PH_WAIT}) != PH_OK) {
        return 1;
    }
    printf("%s\n%s\n", ph_url(), ph_session_path());
    fflush(stdout);
    ph_world world = ph_world_open("server", PH_ROLE_SERVER);
    ph_world client = ph_world_open("client", PH_ROLE_CLIENT);
    ph_ref bot = ph_obj(world, UINT64_MAX - 1);
    ph_name(bot, "Bot", "O'Neil");
    PH_LOG(PH_CHANNEL_GAME, PH_WARNING, "%s", AWKWARD_TEXT);
    ph_report report = ph_report_begin(bot, "Level", "Load", AWKWARD_TEXT);
    ph_report_entry(report, PH_WARNING, "No navmesh");
    ph_report_meta(report, "map", "docks");
    ph_report_finish(report, PH_RESULT_SUCCESS);
    ph_span match = PH_SPAN_BEGIN(bot, "Rules", "Match", "The match");
    for (long frame = 0, count = strtol(argv[2], NULL, 10); frame < count; frame++) {
        play_frame(world, bot, frame);
        ph_tick(world);
        if (frame % 4 == 0) {
            ph_tick(client);
        }
    }
    PH_SPAN_END(match, PH_INFO, "won");
    if (strcmp(argv[3], "crash") == 0) {
        abort();
    }
    while (strcmp(argv[3], "wait") == 0 && getchar() != EOF) {
    }
    ph_stop();
    return 0;
}

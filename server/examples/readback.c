/* Reading events, reports and snapshots back, as a game's own debug overlay would. */
#include <porthole.h>

#include <stdio.h>

static void show_event(const ph_event_info *event, void *user)
{
    int64_t *last_seq = user;
    *last_seq = event->seq;
    printf("frame %d, %s: %s\n", (int)event->frame, event->source, event->text);
}

static void show_report(const ph_report_info *report, void *user)
{
    (void)user;
    printf("%s %s\n", report->title, report->result == PH_RESULT_FAILURE ? "failed" : "is done");
}

static void show_provider(const ph_provider_info *info, void *user)
{
    (void)user;
    char text[4096];
    ph_read_snapshot_text(info->provider, text, sizeof text);
    fputs(text, stdout);
}

static void describe_match(ph_snapshot *snapshot, void *user)
{
    ph_snap_number(snapshot, "Score", *(int *)user);
}

int main(void)
{
    if (ph_start(&(ph_config){.app = "readback"}) != PH_OK) {
        fprintf(stderr, "%s\n", ph_last_error());
        return 1;
    }
    ph_world world = ph_world_open("game", PH_ROLE_STANDALONE);
    int score = 0;
    ph_provider_add(
        &(ph_provider_desc){.owner = ph_in(world), .name = "Match", .gather = describe_match, .user = &score});
    ph_report_finish(ph_report_begin(ph_in(world), "Level", "Load", "Loading the harbour"), PH_RESULT_SUCCESS);

    int64_t last_seq = 0;
    for (int frame = 0; frame < 2; frame++) {
        score += 10;
        PH_EVENT(ph_in(world), "Rules", "Score", PH_INFO, "The score is %d", score);
        ph_tick(world);
        ph_read_events(world, last_seq, 100, show_event, &last_seq);
    }
    ph_read_reports(world, 10, show_report, NULL);
    ph_read_providers(world, show_provider, NULL);
    ph_stop();
    return 0;
}

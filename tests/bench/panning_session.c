/* Records a session of EVENTS rows to pan across: eight sources, a few problems, spans and markers. */
#include <porthole.h>

#include <stdio.h>
#include <stdlib.h>

/* Whatever the size, a session has as many frames, spans, markers and problems, so only the events differ. */
enum { FRAMES = 1000, FRAMES_PER_SPAN = 10, FRAMES_PER_WARNING = 25, FRAMES_PER_MARKER = 100 };

static void record_frame(ph_world world, long frame, long events)
{
    static const char *const sources[] = {"AI", "Animation", "Audio", "Combat", "Input", "Net", "Physics", "Render"};
    const long source_count = (long)(sizeof sources / sizeof *sources);
    for (long i = 0; i < events; i++) {
        ph_severity severity = i == 0 && frame % FRAMES_PER_WARNING == 0 ? PH_WARNING : PH_INFO;
        ph_event(ph_in(world), sources[(frame + i) % source_count], "Step", severity, "Step %ld of %ld", i, frame);
    }
    if (frame % FRAMES_PER_MARKER == 0) {
        ph_marker("Checkpoint");
    }
    ph_tick(world);
}

int main(int argc, char **argv)
{
    if (argc != 2 || ph_start(&(ph_config){.app = "panning", .port = PH_PORT_NONE, .when_full = PH_WAIT}) != PH_OK) {
        fprintf(stderr, "usage: panning_session EVENTS\n%s\n", ph_last_error());
        return 2;
    }
    long events = strtol(argv[1], NULL, 10);
    ph_world world = ph_world_open("server", PH_ROLE_SERVER);
    ph_span span = 0;
    for (long frame = 0; frame < FRAMES; frame++) {
        if (frame % FRAMES_PER_SPAN == 0) {
            ph_span_close(span);
            span = PH_SPAN_BEGIN(ph_in(world), "Assets", "Stream", "Cell %ld", frame);
        }
        record_frame(world, frame, events / FRAMES);
    }
    ph_span_close(span);
    puts(ph_session_path());
    ph_stop();
    return 0;
}

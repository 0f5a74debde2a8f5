/* arena, Porthole's demo game: starts Porthole, opens the worlds, and runs them at a fixed rate. */
#include "app.h"
#include "platform.h"

#include <signal.h>
#include <stdio.h>

#define MAX_LAG_S 0.25 /* beyond this, as after a breakpoint, lost time is not made up */

enum { MAX_TICKS_PER_DRAW = 6 };

static volatile sig_atomic_t stop_requested;

static void request_stop(int signal_number)
{
    (void)signal_number;
    stop_requested = 1;
}

/* Some builds of Chipmunk print a banner with their first space, which would come before the URL. */
static void wake_chipmunk(void)
{
    cpSpaceFree(cpSpaceNew());
}

static void run(app *it, const options *given)
{
    double next_s = platform_now_s();
    while (!stop_requested && (given->frames == 0 || it->frames_run < given->frames) && app_tick(it)) {
        next_s = fmax(next_s + FRAME_S, platform_now_s() - MAX_LAG_S);
        if (platform_now_s() < next_s || it->ticks % MAX_TICKS_PER_DRAW == 0) {
            app_draw(it);
        }
        if (!given->fast) {
            platform_sleep_s(fmax(0, next_s - platform_now_s()));
        }
    }
}

static int play(app *it, const options *given)
{
    /* Flat out, the game could outrun the writer; then it is better to wait than to lose records. */
    ph_config config = {
        .app = "arena", .build = given->build, .when_full = given->fast ? PH_WAIT : PH_DROP, .history_hz = 2};
    if (ph_start(&config) != PH_OK) {
        fprintf(stderr, "arena: %s\n", ph_last_error());
        return 1;
    }
    ph_thread_name("Main");
    app_open_worlds(it, given);
    printf("%s\n%s\n", ph_url(), ph_session_path());
    if (given->server) {
        printf("Join with: arena --connect --port %d\n", it->port);
    }
    fflush(stdout);

    run(it, given);

    const game_state *state = &app_main_game(it)->state;
    printf("Frame %d, round %d: Blue %d, Red %d\n", app_main_game(it)->frame, state->round, state->scores[0],
           state->scores[1]);
    app_close_worlds(it);
    ph_stop();
    return 0;
}

int main(int argc, char **argv)
{
    options given;
    if (!options_parse(&given, argc, argv)) {
        return 2;
    }
    if (given.help) {
        options_print_help();
        return 0;
    }
    platform_run_silently(wake_chipmunk);
    signal(SIGINT, request_stop);
    signal(SIGTERM, request_stop);

    static app the_app; /* too large for the stack */
    int exit_code = app_open_devices(&the_app, &given) ? play(&the_app, &given) : 1;
    app_close_devices(&the_app);
    return exit_code;
}

/* arena, Porthole's demo game: starts Porthole, opens the worlds, and runs them at a fixed rate. */
#include "net/client.h"
#include "options.h"
#include "platform.h"

#include <signal.h>

enum { LOCAL_CLIENT_COUNT = 2 };

static server host;
static client players[LOCAL_CLIENT_COUNT];
static volatile sig_atomic_t stop_requested;

static void request_stop(int signal_number)
{
    (void)signal_number;
    stop_requested = 1;
}

static void carry_packets(double now_s)
{
    for (int i = 0; i < LOCAL_CLIENT_COUNT; i++) {
        for (packet *it; (it = connection_take_due(&players[i].link, now_s));) {
            server_receive(&host, i, &it->data);
        }
        for (packet *it; (it = connection_take_due(&host.seats[i].link, now_s));) {
            client_receive(&players[i], &it->data);
        }
    }
}

static void run(const options *given)
{
    double next_s = platform_now_s();
    for (long long tick = 0; !stop_requested && (given->frames == 0 || tick < given->frames); tick++) {
        double now_s = (double)tick / FRAME_HZ;
        carry_packets(now_s);
        server_update(&host, now_s);
        server_step(&host);
        for (int i = 0; i < LOCAL_CLIENT_COUNT; i++) {
            client_update(&players[i]);
            client_step(&players[i]);
        }
        next_s = fmax(next_s + FRAME_S, platform_now_s() - 0.1);
        if (!given->fast) {
            platform_sleep_s(fmax(0, next_s - platform_now_s()));
        }
    }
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
    signal(SIGINT, request_stop);
    signal(SIGTERM, request_stop);

    /* Flat out, the game could outrun the writer; then it is better to wait than to lose records. */
    if (ph_start(&(ph_config){.app = "arena", .when_full = given.fast ? PH_WAIT : PH_DROP, .history_hz = 4}) != PH_OK) {
        fprintf(stderr, "arena: %s\n", ph_last_error());
        return 1;
    }
    link_quality quality = {(int)given.delay_ms, (double)given.loss_percent / 100};
    server_open(&host, (uint64_t)given.seed, quality, BUG_NONE);
    for (int i = 0; i < LOCAL_CLIENT_COUNT; i++) {
        char name[32];
        snprintf(name, sizeof name, "client %d", server_join(&host) + 1);
        client_open(&players[i], name, (uint64_t)given.seed + (uint64_t)i + 1, quality);
    }
    printf("%s\n%s\n", ph_url(), ph_session_path());
    fflush(stdout);

    run(&given);

    const game_state *state = &host.sim.state;
    printf("Frame %d, round %d: Blue %d, Red %d\n", host.sim.frame, state->round, state->scores[0], state->scores[1]);
    for (int i = 0; i < LOCAL_CLIENT_COUNT; i++) {
        client_close(&players[i]);
    }
    server_close(&host);
    ph_stop();
    return 0;
}

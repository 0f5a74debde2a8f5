/* Puts the parts of a process together, and runs one tick of them. */
#include "app.h"

#include "workers.h"

/* Without their libraries the command line refuses these parts, so `net` and `screen` stay NULL. */
#ifndef ARENA_HAS_ENET
#define network_listen(...) NULL
#define network_connect(...) NULL
#define network_close(...)
#define network_carry_for_server(...)
#define network_carry_for_client(...)
#endif
#ifndef ARENA_HAS_SDL
#define window_open() NULL
#define window_close(...)
#define window_read_input(...) true
#define window_draw(...)
#endif

bool app_open_devices(app *it, const options *given)
{
    it->port = (int)given->port;
    if (given->window && !(it->screen = window_open())) {
        return false;
    }
    if (given->server) {
        return (it->net = network_listen(&it->port)) != NULL;
    }
    return !given->connect || (it->net = network_connect(it->port, &it->remote_seat)) != NULL;
}

void app_close_devices(app *it)
{
    if (it->net) {
        network_close(it->net);
    }
    if (it->screen) {
        window_close(it->screen);
    }
}

static void open_drawing(const game *sim, bool is_in_window)
{
    if (is_in_window) {
        ph_draw_list_enable(sim->world);
    }
    drawing_open(sim);
}

void app_open_worlds(app *it, const options *given)
{
    tuning_open((int)given->delay_ms, (int)given->loss_percent);
    it->time_scale = 1;
    it->has_server = !given->connect;
    if (given->server) {
        it->player_count = given->window ? 1 : 0; /* A window needs a player to show. */
    } else {
        it->player_count = given->connect ? 1 : MAX_LOCAL_CLIENTS;
    }
    if (it->has_server) {
        server_open(&it->host, (uint64_t)given->seed, (bug)given->bug);
        cheats_open_server(&it->host);
        open_drawing(&it->host.sim, it->screen != NULL);
    }
    for (int i = 0; i < it->player_count; i++) {
        int seat_index = it->has_server ? server_join(&it->host) : it->remote_seat;
        client_open(&it->players[i], seat_index, (uint64_t)given->seed);
        cheats_open_client(&it->players[i], !it->has_server);
        open_drawing(&it->players[i].sim, it->screen && i == 0);
    }
    app_open_dashboard(it);
}

const game *app_main_game(const app *it)
{
    return it->has_server ? &it->host.sim : &it->players[0].sim;
}

void app_close_worlds(app *it)
{
    for (int i = 0; i < it->player_count; i++) {
        client_close(&it->players[i]);
    }
    if (it->has_server) {
        server_close(&it->host);
    }
    workers_stop();
}

static void carry_packets(app *it, double now_s)
{
    if (!it->has_server) {
        network_carry_for_client(it->net, &it->players[0], now_s);
        return;
    }
    for (int i = 0; i < it->player_count; i++) {
        for (const packet *due; (due = connection_take_due(&it->players[i].link, now_s));) {
            server_receive(&it->host, i, due);
        }
        for (const packet *due; (due = connection_take_due(&it->host.seats[i].link, now_s));) {
            client_receive(&it->players[i], due);
        }
    }
    if (it->net) {
        network_carry_for_server(it->net, &it->host, now_s);
    }
}

/* Time is the server's to set. A client in another process follows it. */
static double current_scale(const app *it)
{
    if (!it->has_server) {
        return it->players[0].server_lost ? 1 : cpfclamp(it->players[0].server.time_scale, 0, MAX_TIME_SCALE);
    }
    return it->paused ? 0 : it->time_scale;
}

/* A paused server's frame moves only when it is stepped, and a client in another process then takes the same steps. */
static void follow_server_steps(app *it)
{
    const state_packet *latest = &it->players[0].server;
    bool is_paused = latest->time_scale == 0;
    int steps = latest->frame - it->server_frame;
    if (is_paused && it->paused && steps > 0 && steps <= FRAME_HZ) {
        it->steps_wanted += steps;
        ph_time_changed(PH_DEFAULT_WORLD, false, 1); /* Each step ends one pause and starts the next. */
    }
    ph_time_changed(PH_DEFAULT_WORLD, is_paused, 1);
    it->paused = is_paused;
    it->server_frame = latest->frame;
}

/* A world that runs no frame in this tick still has to answer the dashboard. */
static void step_worlds(app *it, bool run_frame)
{
    it->frames_run += run_frame;
    if (it->has_server && run_frame) {
        server_step(&it->host);
    } else if (it->has_server) {
        ph_poll(it->host.sim.world);
    }
    for (int i = 0; i < it->player_count; i++) {
        if (run_frame) {
            client_step(&it->players[i]);
        } else {
            ph_poll(it->players[i].sim.world);
        }
    }
}

static bool take_frame(app *it)
{
    if (it->steps_wanted > 0) {
        it->steps_wanted--;
        return true;
    }
    bool is_due = it->frames_owed >= 1 && current_scale(it) > 0;
    it->frames_owed = is_due ? it->frames_owed - 1 : fmod(it->frames_owed, 1);
    return is_due;
}

bool app_tick(app *it)
{
    double now_s = (double)it->ticks++ / FRAME_HZ;
    if (it->has_server) {
        server_update(&it->host, now_s, current_scale(it));
    }
    PH_ZONE_BEGIN("packets");
    carry_packets(it, now_s);
    PH_ZONE_END();
    if (!it->has_server) {
        follow_server_steps(it);
    }
    for (int i = 0; i < it->player_count; i++) {
        client_update(&it->players[i]);
    }
    if (it->screen && !window_read_input(it->screen, &it->players[0])) {
        return false;
    }
    it->frames_owed += current_scale(it);
    bool run_frame = take_frame(it);
    do {
        step_worlds(it, run_frame);
    } while (run_frame && take_frame(it));
    return true;
}

void app_draw(app *it)
{
    if (it->screen) {
        PH_ZONE_BEGIN("draw");
        window_draw(it->screen, &it->players[0], it->has_server ? &it->host.sim : NULL);
        PH_ZONE_END();
    }
}

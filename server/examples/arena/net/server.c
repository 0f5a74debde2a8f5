/* The server's frame, and its end of the protocol. */
#include "net/server.h"

#include "game/online.h"
#include "platform.h"

#include <string.h>

enum { MAX_INPUT_BACKLOG = 6, AUTOSAVE_FRAMES = 10 * FRAME_HZ };

/* Each frame uses a client's next input. Without one, its bot goes on doing what it did. */
static void stage_input(game *sim)
{
    server *host = (server *)sim;
    for (int i = 0; i < SEAT_COUNT; i++) {
        seat *it = &host->seats[i];
        sim->state.bots[i].has_player = it->taken;
        if (it->taken && it->used_input < it->newest_input) {
            bool far_behind = it->newest_input - it->used_input > MAX_INPUT_BACKLOG;
            it->used_input = far_behind ? it->newest_input : it->used_input + 1;
            sim->state.bots[i].input = it->inputs[it->used_input % INPUT_HISTORY];
        }
    }
}

static void run_frame(game *sim)
{
    stage stages[] = {
        {"rounds", stage_rounds}, //
        {"input", stage_input},       {"sight", stage_sight},
        {"thinking", stage_thinking}, {"acceleration", stage_acceleration},
        {"movement", stage_movement}, {"weapons", stage_weapons},
        {"shots", stage_shots},       {"items", stage_items},
        {"respawn", stage_respawn},   {"animation", stage_animation},
        {"drawing", stage_drawing},
    };
    if (sim->bug == BUG_SWAPPED) {
        stage acceleration = stages[4]; /* the planted fault: bodies move before they accelerate */
        stages[4] = stages[5];
        stages[5] = acceleration;
    }
    game_run_stages(sim, stages, COUNT_OF(stages));
}

static void plot(const game *sim)
{
    int health[TEAM_COUNT] = {0};
    int shots = 0;
    for (const bot *it = sim->state.bots; it < sim->state.bots + BOT_COUNT; it++) {
        health[it->team] += it->health;
    }
    for (const shot *it = sim->state.shots; it < sim->state.shots + MAX_SHOTS; it++) {
        shots += it->frames_left > 0;
    }
    PH_PLOT(sim->world, "Blue health", health[0]);
    PH_PLOT(sim->world, "Red health", health[1]);
    PH_PLOT(sim->world, "Shots in flight", shots);
}

void server_step(server *host)
{
    game *sim = &host->sim;
    PH_ZONE_BEGIN("server");
    run_frame(sim);
    faults_strike(sim);
    if (sim->frame % AUTOSAVE_FRAMES == FRAME_HZ) {
        PH_ZONE_BEGIN("autosave");
        save_write(&host->saves, AUTOSAVE_SLOT, sim);
        save_verify(&host->saves, AUTOSAVE_SLOT, sim);
        PH_ZONE_END();
    }
    plot(sim);
    PH_ZONE_END();
    game_end_frame(sim);
}

void server_update(server *host, double now_s, double time_scale)
{
    host->now_s = now_s;
    host->ticks++;
    pings_update_server(host);
    for (seat *it = host->seats; it < host->seats + SEAT_COUNT; it++) {
        it->link.now_s = now_s;
        if (it->taken && host->ticks % TICKS_PER_STATE == 0) {
            state_packet out = {host->ticks / TICKS_PER_STATE,
                                host->sim.frame,
                                it->used_input,
                                (float)time_scale,
                                now_s,
                                host->match,
                                host->sim.state};
            connection_send(&it->link, PACKET_STATE, &out, sizeof out);
        }
    }
}

static bool receive_input(seat *from, const input_packet *in)
{
    for (int age = 0; age < INPUTS_PER_PACKET; age++) {
        if (!input_is_valid(&in->inputs[age])) {
            return false;
        }
    }
    if (in->newest > from->newest_input) {
        for (int age = 0; age < INPUTS_PER_PACKET && age < in->newest; age++) {
            from->inputs[(in->newest - age) % INPUT_HISTORY] = in->inputs[age];
        }
        if (in->newest - from->newest_input > INPUTS_PER_PACKET) {
            from->used_input = in->newest - INPUTS_PER_PACKET; /* the ones before that never came */
        }
        from->newest_input = in->newest;
    }
    return true;
}

void server_receive(server *host, int index, const packet *in)
{
    bool is_good = false;
    if (in->kind == PACKET_INPUT) {
        is_good = in->size == sizeof in->body.input && receive_input(&host->seats[index], &in->body.input);
    } else if (in->kind == PACKET_PING) {
        is_good = ph_ping_server_receive(host->pings, bot_id(index), in->body.bytes, in->size) != PH_PING_BAD_PACKET;
    } else if (in->kind == PACKET_COMMAND) {
        is_good = ph_command_receive(host->sim.world, (uint64_t)index, in->body.bytes, in->size) == PH_OK;
    }
    if (!is_good) {
        PH_EVENT(bot_ref(&host->sim, index), "Network", "Receive", PH_WARNING, "Ignored a bad packet of %u bytes",
                 in->size);
    }
}

int server_join(server *host)
{
    for (int i = 0; i < SEAT_COUNT; i++) {
        seat *it = &host->seats[i];
        if (!it->taken) {
            memset(it, 0, sizeof *it);
            it->taken = true;
            connection_open(&it->link, host->sim.world, host->seed + 100 + (uint64_t)i);
            it->link.now_s = host->now_s;
            pings_update_server(host);
            PH_EVENT(bot_ref(&host->sim, i), "Network", "Seat", PH_INFO, "A player took seat %d", i + 1);
            return i;
        }
    }
    PH_EVENT(ph_in(host->sim.world), "Network", "Seat", PH_WARNING, "Turned a player away: the server is full");
    return NOBODY;
}

void server_leave(server *host, int index)
{
    host->seats[index].taken = false;
    pings_update_server(host);
    PH_EVENT(bot_ref(&host->sim, index), "Network", "Seat", PH_INFO, "The player in seat %d left", index + 1);
}

static void describe_network(ph_snapshot *snapshot, void *user)
{
    const server *host = user;
    for (int i = 0; i < SEAT_COUNT; i++) {
        const seat *it = &host->seats[i];
        ph_snap_status(snapshot, bot_name(&host->sim, i), it->taken ? PH_STATE_OK : PH_STATE_OFF, "%s",
                       it->taken ? "Connected" : "Free seat");
        if (it->taken) {
            ph_snap_push(snapshot);
            connection_describe(&it->link, snapshot);
            ph_snap_number(snapshot, "Inputs waiting", it->newest_input - it->used_input);
            ph_snap_pop(snapshot);
        }
    }
}

void server_open(server *host, uint64_t seed, bug fault)
{
    game *sim = &host->sim;
    game_open(sim, "server", PH_ROLE_SERVER, seed);
    sim->bug = fault;
    host->seed = seed;
    host->match = (uint32_t)(uint64_t)(platform_now_s() * 1e9); /* Two servers can have the same seed. */
    game_name_match(sim, host->match);
    inspector_open(&host->inspector, sim);
    layouts_track(sim);
    online_open_lobby(sim);
    pings_open_server(host);
    ph_provider_add(&(ph_provider_desc){
        .owner = ph_in(sim->world), .category = "Network", .name = "Seats", .gather = describe_network, .user = host});
}

void server_close(server *host)
{
    ph_ping_server_destroy(host->pings);
    game_close(&host->sim);
}

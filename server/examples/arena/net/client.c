/* A client's frame: take the server's state, replay the inputs that it has not seen yet, and predict one more. */
#include "net/client.h"

#include <stdio.h>

#define BAD_CORRECTION_M 0.3

/* Puts the server's state in place, which is in the past, and runs it forward to now. */
static void stage_reconcile(game *sim)
{
    client *player = (client *)sim;
    if (!player->has_new_state) {
        return;
    }
    player->has_new_state = false;
    bot *me = &sim->state.bots[sim->local_bot];
    bot predicted = *me;
    int32_t predicted_round = sim->state.round;
    game_set_state(sim, &player->server.state);
    for (int32_t sequence = player->server.used_input + 1; sequence <= player->newest_input; sequence++) {
        me->input = player->inputs[sequence % INPUT_HISTORY];
        stage_acceleration(sim);
        stage_movement(sim);
    }
    bool same_life = bot_is_alive(&predicted) && bot_is_alive(me) && predicted_round == sim->state.round;
    player->correction_m = same_life ? cpvdist(bot_position(&predicted), bot_position(me)) : 0;
    PH_PLOT(sim->world, "Correction (m)", player->correction_m);
    if (player->correction_m > BAD_CORRECTION_M) {
        PH_EVENT(bot_ref(sim, sim->local_bot), "Network", "Prediction", PH_WARNING, "Corrected by %.2f m",
                 player->correction_m);
    }
}

static void stage_input(game *sim)
{
    client *player = (client *)sim;
    input *mine = &sim->state.bots[sim->local_bot].input;
    if (player->controls) {
        *mine = *player->controls;
        sim->brains[sim->local_bot].goal_tile = level_tile_at(bot_position(&sim->state.bots[sim->local_bot]));
    } else {
        stage_thinking(sim);
        const brain *mind = &sim->brains[sim->local_bot];
        player->crosshair = level_tile_centre(mind->goal_tile);
    }
    player->inputs[++player->newest_input % INPUT_HISTORY] = *mine;
    input_packet out = {.newest = player->newest_input};
    for (int age = 0; age < INPUTS_PER_PACKET; age++) {
        out.inputs[age] = player->inputs[(out.newest + INPUT_HISTORY - age) % INPUT_HISTORY];
    }
    connection_send(&player->link, PACKET_INPUT, &out, sizeof out);
}

/* Only the server decides what a shot hits. */
static void stage_shot_flight(game *sim)
{
    for (shot *it = sim->state.shots; it < sim->state.shots + MAX_SHOTS; it++) {
        if (it->frames_left > 0) {
            it->x += it->vx * FRAME_S;
            it->y += it->vy * FRAME_S;
            it->frames_left--;
        }
    }
}

static void stage_camera(game *sim)
{
    camera_update(&((client *)sim)->camera, sim);
}

static const stage stages[] = {
    {"reconcile", stage_reconcile},       {"sight", stage_sight},       {"input", stage_input},
    {"acceleration", stage_acceleration}, {"movement", stage_movement}, {"shots", stage_shot_flight},
    {"animation", stage_animation},       {"camera", stage_camera},     {"drawing", stage_drawing},
};

static bool can_predict(const client *player)
{
    return player->joined && !player->server_lost &&
           player->newest_input - player->server.used_input < INPUT_HISTORY - 1;
}

void client_step(client *player)
{
    if (can_predict(player)) {
        PH_ZONE_BEGIN("predict");
        game_run_stages(&player->sim, stages, COUNT_OF(stages));
        PH_ZONE_END();
    } else if (player->has_new_state) {
        player->newest_input = player->server.used_input; /* the server is back, and has none of those inputs */
    }
    game_end_frame(&player->sim);
}

void client_update(client *player)
{
    online_update(player->services, player->link.now_s);
    pings_update_client(player);
}

void client_lose_server(client *player)
{
    player->server_lost = true;
    PH_EVENT(ph_in(player->sim.world), "Network", "Seat", PH_ERROR, "Lost the connection to the server");
    fputs("arena: lost the connection to the server\n", stderr);
}

static bool receive_state(client *player, const state_packet *in)
{
    game *sim = &player->sim;
    if (in->number < 0 || in->frame < 0 || in->used_input < 0 || !isfinite(in->clock_s + in->time_scale) ||
        !game_state_is_valid(&in->state)) {
        return false;
    }
    int missed = in->number - player->server.number - 1;
    if (!player->joined) {
        sim->frame = in->frame; /* a late joiner counts frames as the server does */
        ph_set_frame(sim->world, sim->frame);
        game_name_match(sim, in->match);
        PH_EVENT(bot_ref(sim, sim->local_bot), "Network", "Seat", PH_INFO, "Joined in seat %d", sim->local_bot + 1);
    } else if (missed > 0) {
        PH_EVENT(ph_in(sim->world), "Network", "Loss", missed > 1 ? PH_WARNING : PH_INFO,
                 "Missed %d state%s before frame %d", missed, missed > 1 ? "s" : "", in->frame);
    }
    player->server = *in;
    player->server_clock_offset_s = in->clock_s - player->link.now_s;
    player->joined = player->has_new_state = true;
    return true;
}

void client_receive(client *player, const packet *in)
{
    bool is_good = false;
    if (in->kind == PACKET_STATE) {
        is_good = in->size == sizeof in->body.state && receive_state(player, &in->body.state);
    } else if (in->kind == PACKET_PING) {
        is_good = ph_ping_client_receive(player->pings, in->body.bytes, in->size);
    } else if (in->kind == PACKET_COMMAND) {
        is_good = ph_command_receive(player->sim.world, 0, in->body.bytes, in->size) == PH_OK;
    }
    if (!is_good) {
        PH_EVENT(ph_in(player->sim.world), "Network", "Receive", PH_WARNING, "Ignored a bad packet of %u bytes",
                 in->size);
    }
}

static void describe_network(ph_snapshot *snapshot, void *user)
{
    const client *player = user;
    bool live = can_predict(player);
    ph_snap_section(snapshot, "Link");
    if (player->server_lost) {
        ph_snap_status(snapshot, "Server", PH_STATE_ERROR, "Gone");
    } else {
        ph_snap_status(snapshot, "Server", live ? PH_STATE_OK : PH_STATE_BUSY, "%s", live ? "Connected" : "Waiting");
    }
    connection_describe(&player->link, snapshot);
    ph_snap_section(snapshot, "Prediction");
    ph_snap_number(snapshot, "Frames ahead", player->newest_input - player->server.used_input);
    ph_snap_number(snapshot, "Last correction (m)", round(player->correction_m * 1000) / 1000);
    ph_snap_severity(snapshot, player->correction_m > BAD_CORRECTION_M ? PH_WARNING : PH_INFO);
}

void client_open(client *player, int seat_index, uint64_t seed)
{
    game *sim = &player->sim;
    char name[32];
    snprintf(name, sizeof name, "client %d", seat_index + 1);
    seed += (uint64_t)seat_index + 1;
    game_open(sim, name, PH_ROLE_CLIENT, seed);
    sim->local_bot = seat_index;
    player->server.time_scale = 1;
    player->crosshair = bot_position(&sim->state.bots[seat_index]);
    connection_open(&player->link, sim->world, ~seed);
    inspector_open(&player->inspector, sim);
    layouts_track(sim);
    online_open(player->services, sim);
    camera_open(&player->camera, sim);
    pings_open_client(player);
    ph_provider_add(&(ph_provider_desc){.owner = ph_in(sim->world),
                                        .category = "Network",
                                        .name = "Connection",
                                        .gather = describe_network,
                                        .user = player});
}

void client_close(client *player)
{
    ph_ping_client_destroy(player->pings);
    game_close(&player->sim);
}

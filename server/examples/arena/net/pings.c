/* The callbacks that the ping module needs, and the pings that bots send by themselves. */
#include "net/client.h"

#include <stdio.h>
#include <string.h>

#define SNAP_M 1.5 /* how near the crosshair must be to an object to mean it */
#define AUTO_PING_GAP_S 9.0
#define BURST_GAP_S 0.3

static void send_to_player(uint64_t player, const void *bytes, size_t size, void *user)
{
    connection_send(&((server *)user)->seats[player - FIRST_BOT_ID].link, PACKET_PING, bytes, size);
}

void pings_open_server(server *host)
{
    host->pings =
        ph_ping_server_create(&(ph_ping_server_desc){.world = host->sim.world, .send = send_to_player, .user = host});
}

void pings_update_server(server *host)
{
    const game *sim = &host->sim;
    ph_ping_server_update(host->pings, host->now_s);
    for (int i = 0; i < SEAT_COUNT; i++) {
        const bot *it = &sim->state.bots[i];
        ph_ping_player player = {.id = bot_id(i), .team = it->team, .position = PH_XY(*it)};
        snprintf(player.name, sizeof player.name, "%s", bot_name(sim, i));
        if (host->seats[i].taken) {
            ph_ping_server_set_player(host->pings, &player);
        } else {
            ph_ping_server_remove_player(host->pings, player.id);
        }
    }
}

static void send_to_server(const void *bytes, size_t size, void *user)
{
    connection_send(&((client *)user)->link, PACKET_PING, bytes, size);
}

/* Seen from above, walls hide nothing: the place is the crosshair itself, and the target whatever is there. */
static bool aim(double reach_m, ph_ping_place *place, void *user)
{
    const client *player = user;
    const game *sim = &player->sim;
    cpVect from = bot_position(&sim->state.bots[sim->local_bot]);
    cpVect at = cpvadd(from, cpvclamp(cpvsub(player->crosshair, from), reach_m));
    *place = (ph_ping_place){.position = PH_XY(at)};
    for (int i = 0; i < ITEM_COUNT; i++) {
        if (cpvnear(at, sim->level.items[i].at, SNAP_M)) {
            *place = (ph_ping_place){PH_XY(sim->level.items[i].at), true, item_id(i)};
        }
    }
    for (int i = 0; i < BOT_COUNT; i++) {
        const bot *it = &sim->state.bots[i];
        if (i != sim->local_bot && bot_is_alive(it) && cpvnear(at, bot_position(it), SNAP_M)) {
            *place = (ph_ping_place){PH_XY(*it), true, bot_id(i)};
        }
    }
    return true;
}

static bool locate(uint64_t target, ph_vec3 *position, void *user)
{
    cpVect at = cpvzero;
    bool found = game_locate(&((const client *)user)->sim, target, &at);
    *position = PH_XY(at);
    return found;
}

/* For the Pings page, which draws the walls as an SVG path. */
static void describe_map(ph_snapshot *snapshot, void *user)
{
    const level *map = user;
    char path[MAX_WALLS * 24] = "";
    for (const cpBB *it = map->walls; it < map->walls + map->wall_count; it++) {
        size_t length = strlen(path);
        snprintf(path + length, sizeof path - length, "M%g %gH%gV%gH%gZ", it->l, it->b, it->r, it->t, it->l);
    }
    ph_snap_number(snapshot, "Width (m)", LEVEL_WIDTH_M);
    ph_snap_number(snapshot, "Height (m)", LEVEL_HEIGHT_M);
    ph_snap_text(snapshot, "Walls", "%s", path);
}

void pings_open_client(client *player)
{
    ph_provider_add(&(ph_provider_desc){.owner = ph_in(player->sim.world),
                                        .category = "Pings",
                                        .name = "Map",
                                        .gather = describe_map,
                                        .user = &player->sim.level});
    player->pings = ph_ping_client_create(&(ph_ping_client_desc){.world = player->sim.world,
                                                                 .player = bot_id(player->sim.local_bot),
                                                                 .send = send_to_server,
                                                                 .aim = aim,
                                                                 .locate = locate,
                                                                 .user = player});
}

void pings_update_client(client *player)
{
    double now_s = player->link.now_s;
    ph_ping_client_update(player->pings, now_s + player->server_clock_offset_s);
    const brain *mind = &player->sim.brains[player->sim.local_bot];
    if (player->burst_left > 0 && now_s >= player->pinged_s + BURST_GAP_S) {
        player->burst_left--;
        player->pinged_s = now_s;
        ph_ping_client_ping(player->pings, NULL, NULL);
    } else if (!player->controls && ph_variable_bool(&tuning.ping_auto) && mind->plan != PLAN_PATROL &&
               now_s >= player->pinged_s + AUTO_PING_GAP_S) {
        player->pinged_s = now_s;
        ph_ping_client_ping(player->pings, mind->plan == PLAN_CHASE ? "enemy" : "item", NULL);
    }
}

/* The game's commands. Those that change the game run on the server, wherever they are typed. */
#include "net/client.h"

/* The index of the `bot` argument. If that is no bot, fails the call and gives NOBODY. */
static int bot_argument(ph_call *call)
{
    uint64_t index = ph_arg_object(call, "bot") - FIRST_BOT_ID;
    if (index >= BOT_COUNT) {
        ph_call_fail(call, "%s is not a bot. Their ids are 1 to %d", ph_arg_string(call, "bot"), BOT_COUNT);
        return NOBODY;
    }
    return (int)index;
}

static void run_god(ph_call *call, void *user)
{
    game *sim = &((server *)user)->sim;
    int index = bot_argument(call);
    if (index != NOBODY) {
        bool on = sim->state.bots[index].invulnerable = ph_arg_bool(call, "on");
        ph_call_print(call, "%s is %s", bot_name(sim, index), on ? "invulnerable" : "mortal");
    }
}

static void run_damage(ph_call *call, void *user)
{
    game *sim = &((server *)user)->sim;
    int index = bot_argument(call);
    int64_t amount = ph_arg_int(call, "amount");
    if (index != NOBODY && (amount < 1 || amount > FULL_HEALTH)) {
        ph_call_fail(call, "The amount must be from 1 to %d", FULL_HEALTH);
    } else if (index != NOBODY) {
        combat_damage(sim, index, NOBODY, (int)amount);
        ph_call_print(call, "%s has %d health", bot_name(sim, index), sim->state.bots[index].health);
    }
}

static void run_respawn(ph_call *call, void *user)
{
    game *sim = &((server *)user)->sim;
    int index = bot_argument(call);
    if (index != NOBODY) {
        rules_spawn(sim, index);
        ph_call_print(call, "%s is back at its base", bot_name(sim, index));
    }
}

static void run_teleport(ph_call *call, void *user)
{
    game *sim = &((server *)user)->sim;
    int index = bot_argument(call);
    cpVect to = cpv(ph_arg_float(call, "x"), ph_arg_float(call, "y"));
    if (index != NOBODY && level_is_wall(level_tile_at(to))) {
        ph_call_fail(call, "%g, %g is in a wall or outside the level", to.x, to.y);
    } else if (index != NOBODY) {
        sim->state.bots[index].x = (float)to.x;
        sim->state.bots[index].y = (float)to.y;
        ph_call_print(call, "%s is at %g, %g", bot_name(sim, index), to.x, to.y);
    }
}

static void run_team(ph_call *call, void *user)
{
    game *sim = &((server *)user)->sim;
    int index = bot_argument(call);
    if (index != NOBODY) {
        bot *it = &sim->state.bots[index];
        it->team = ph_arg_is_given(call, "team") ? (int32_t)ph_arg_int(call, "team") : 1 - it->team;
        game_name_bot(sim, index);
        ph_call_print(call, "Bot %d is now %s", index + FIRST_BOT_ID, bot_name(sim, index));
    }
}

static void run_next_round(ph_call *call, void *user)
{
    game *sim = &((server *)user)->sim;
    rules_start_round(sim);
    ph_call_print(call, "Round %d", sim->state.round);
}

static void run_save(ph_call *call, void *user)
{
    server *host = user;
    save_write(&host->saves, (int)ph_arg_int(call, "slot"), &host->sim);
    ph_call_print(call, "Saved slot %s", ph_arg_string(call, "slot"));
}

static void run_load(ph_call *call, void *user)
{
    server *host = user;
    const char *problem = save_load(&host->saves, (int)ph_arg_int(call, "slot"), &host->sim);
    if (problem) {
        ph_call_fail(call, "%s", problem);
    } else {
        ph_call_print(call, "Loaded slot %s", ph_arg_string(call, "slot"));
    }
}

static const ph_command_desc server_commands[] = {
    {"god", "bot:object on:bool=true", "Makes a bot invulnerable", .run = run_god},
    {"damage", "bot:object amount:int=100", "Takes health from a bot", .run = run_damage},
    {"respawn", "bot:object", "Puts a bot back at its base, with full health", .run = run_respawn},
    {"teleport", "bot:object x:float y:float", "Moves a bot, in metres from the south-west corner",
     .run = run_teleport},
    {"team", "bot:object team:blue|red?", "Moves a bot to a team; without one, to the other", .run = run_team},
    {"round.next", "", "Starts the next round now", .run = run_next_round},
    {"save", "slot:auto|1|2|3=1", "Saves the game", .run = run_save},
    {"load", "slot:auto|1|2|3=1", "Loads a saved game", .run = run_load},
};

static void add(ph_command_desc desc, ph_world world, void *user)
{
    desc.world = world;
    desc.user = user;
    if (!ph_command_add(&desc)) {
        PH_LOG(PH_CHANNEL_CORE, PH_ERROR, "Cannot add the command %s: %s", desc.name, ph_last_error());
    }
}

/* A client adds them too, with no server, so that its console knows them and forwards them. */
static void add_server_commands(ph_world world, server *host)
{
    for (int i = 0; i < COUNT_OF(server_commands); i++) {
        ph_command_desc desc = server_commands[i];
        desc.run = host ? desc.run : NULL;
        desc.server_only = true;
        add(desc, world, host);
    }
}

static ph_ping_place place_argument(const ph_call *call)
{
    return (ph_ping_place){.position = {(float)ph_arg_float(call, "x"), (float)ph_arg_float(call, "y"), 0}};
}

static void run_server_ping(ph_call *call, void *user)
{
    ph_ping_player sender = {.name = "Server", .team = PH_PING_ALL_TEAMS};
    ph_ping_place place = place_argument(call);
    ph_ping_verdict verdict =
        ph_ping_server_ping(((server *)user)->pings, &sender, ph_arg_string(call, "type"), &place);
    if (verdict == PH_PING_ACCEPTED) {
        ph_call_print(call, "Pinged for everyone");
    } else {
        ph_call_fail(call, "%s", ph_ping_verdict_text(verdict));
    }
}

static void run_client_ping(ph_call *call, void *user)
{
    client *player = user;
    bool has_place = ph_arg_is_given(call, "x");
    if (has_place != ph_arg_is_given(call, "y")) {
        ph_call_fail(call, "Give both x and y, or neither to ping the crosshair");
        return;
    }
    ph_ping_place place = place_argument(call);
    uint32_t request = ph_ping_client_ping(player->pings, ph_arg_string(call, "type"), has_place ? &place : NULL);
    player->pinged_s = player->link.now_s;
    ph_call_print(call, "Sent request #%d.%u", player->sim.local_bot + FIRST_BOT_ID, request);
}

static void run_burst(ph_call *call, void *user)
{
    int64_t count = ph_arg_int(call, "count");
    if (count < 1 || count > 100) {
        ph_call_fail(call, "The count must be from 1 to 100");
        return;
    }
    ((client *)user)->burst_left = (int)count;
    ph_call_print(call, "Sending %d pings, 0.3 s apart", (int)count);
}

static void forward_to_client(uint64_t seat_index, const void *bytes, size_t size, void *user)
{
    connection_send(&((server *)user)->seats[seat_index].link, PACKET_COMMAND, bytes, size);
}

static void forward_to_server(uint64_t peer, const void *bytes, size_t size, void *user)
{
    (void)peer;
    connection_send(&((client *)user)->link, PACKET_COMMAND, bytes, size);
}

#define PING_TYPE_PARAMETER "type:location|enemy|item|danger=location"

void cheats_open_server(server *host)
{
    ph_world world = host->sim.world;
    add_server_commands(world, host);
    add((ph_command_desc){"ping", PING_TYPE_PARAMETER " x:float=32 y:float=20", "Pings for every player",
                          .run = run_server_ping},
        world, host);
    ph_set_forwarding(world, &(ph_forwarding){.send = forward_to_client, .user = host});
}

void cheats_open_client(client *player, bool server_is_remote)
{
    ph_world world = player->sim.world;
    add_server_commands(world, NULL);
    add((ph_command_desc){"ping", PING_TYPE_PARAMETER " x:float? y:float?", "Pings a place, or the crosshair",
                          .run = run_client_ping},
        world, player);
    add((ph_command_desc){"ping.burst", "count:int=5", "Sends pings until the rate limit shows", .run = run_burst},
        world, player);
    if (server_is_remote) {
        ph_set_forwarding(world, &(ph_forwarding){.send = forward_to_server, .user = player});
    }
}

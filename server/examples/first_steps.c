/* The least a game needs: start, say what happens, tick once a frame, stop. */
#include <porthole.h>

#include <stdio.h>

typedef struct player {
    uint64_t id;
    double health;
} player;

static bool play_frame(player *hero)
{
    hero->health -= 7;
    return hero->health > 0;
}

static void describe(ph_snapshot *snapshot, void *hero)
{
    ph_snap_number(snapshot, "Health", ((player *)hero)->health);
}

int main(void)
{
    player hero = {.id = 1, .health = 100};

    ph_start(&(ph_config){.app = "my-game"}); /* the dashboard is now at http://localhost:7411 */
    ph_world world = ph_world_open("game", PH_ROLE_STANDALONE);
    ph_ref who = ph_obj(world, hero.id);
    ph_name(who, "Player", "Hero");
    ph_provider_add(&(ph_provider_desc){.owner = who, .gather = describe, .user = &hero}); /* runs when you look */
    while (play_frame(&hero)) {
        PH_EVENT(who, "Combat", "Damage", PH_INFO, "%s hit for %d", "Goblin", 7);
        ph_tick(world);
    }
    ph_stop();

    puts(ph_session_path());
    return 0;
}

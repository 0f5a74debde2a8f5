/* A provider with every kind of row, and state history. It prints the session's path. */
#include <porthole.h>

#include <stdio.h>

typedef struct player {
    double health;
    int ping_ms;
    bool is_flying;
    char title[16];
} player;

static void describe_player(ph_snapshot *snapshot, void *user)
{
    const player *it = user;
    ph_snap_summary(snapshot, &(ph_summary){.name = "Hero", .headline = "In the harbour", .active = true});

    ph_snap_section(snapshot, "Combat");
    ph_snap_ratio(snapshot, "Health", it->health / 100, NULL);
    ph_snap_severity(snapshot, it->health < 20 ? PH_WARNING : PH_INFO);
    ph_snap_text(snapshot, "Weapon", "%s +%d", "Sword", 2);
    ph_snap_badge(snapshot, PH_STATE_OK, "equipped");
    ph_snap_push(snapshot);
    ph_snap_number(snapshot, "Reach", 1.5);
    ph_snap_asset(snapshot, "Mesh", "weapons/sword.glb");
    ph_snap_pop(snapshot);

    ph_snap_section(snapshot, "Online");
    ph_snap_bool(snapshot, "Is host", true);
    ph_snap_status(snapshot, "Link", it->ping_ms > 150 ? PH_STATE_WARNING : PH_STATE_OK, "%d ms", it->ping_ms);
    ph_snap_person(snapshot, "Blue 2", "76561197", PH_STATE_BUSY, "leader, talking");
}

static void offer_cheats(ph_snapshot *snapshot, void *user)
{
    player *it = user;
    ph_snap_edit_double(snapshot, "Health", &it->health, 0, 100);
    ph_snap_edit_bool(snapshot, "Flying", &it->is_flying);
    ph_snap_edit_text(snapshot, "Title", it->title, sizeof it->title);
    if (ph_snap_button(snapshot, "Heal")) {
        it->health = 100;
    }
}

int main(void)
{
    if (ph_start(&(ph_config){.app = "snapshots"}) != PH_OK) {
        fprintf(stderr, "%s\n", ph_last_error());
        return 1;
    }
    ph_world world = ph_world_open("client", PH_ROLE_CLIENT);
    player hero = {.health = 100, .ping_ms = 40};

    ph_provider vitals = ph_provider_add(&(ph_provider_desc){
        .owner = ph_obj(world, 1), .category = "Players", .name = "Vitals", .gather = describe_player, .user = &hero});

    ph_provider_add(
        &(ph_provider_desc){.owner = ph_in(world), .name = "Cheats", .gather = offer_cheats, .user = &hero});

    ph_set_history(10, "Players, Camera");

    while (hero.health > 10) {
        hero.health -= 30;
        ph_marker("Hit");
        ph_tick(world);
    }
    ph_provider_remove(vitals);
    ph_stop();
    puts(ph_session_path());
    return 0;
}

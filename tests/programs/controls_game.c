/* A game whose providers have buttons and editable rows. It has two worlds with a hero each, and takes orders from
 * stdin: `drop` takes the first item out of both bags, `hang` stops ticking and `go` ticks again. */
#include <porthole.h>

#include <poll.h>
#include <stdio.h>
#include <string.h>

enum { ITEMS = 3 };

typedef struct hero {
    ph_world world;
    ph_provider provider;
    int health;
    float speed;
    double gold;
    bool is_flying;
    char title[8];
    int first_item;
    int uses[ITEMS];
    int presses[2];
} hero;

static void describe(ph_snapshot *snapshot, void *user)
{
    static const char *const items[ITEMS] = {"Sword", "Shield", "Rope"};
    hero *it = user;
    ph_snap_section(snapshot, "Body");
    ph_snap_edit_int(snapshot, "Health", &it->health, 0, 100);
    ph_snap_edit_float(snapshot, "Speed", &it->speed, 0.1f, 0.7f);
    ph_snap_edit_double(snapshot, "Gold", &it->gold, 0, 0);
    ph_snap_edit_bool(snapshot, "Flying", &it->is_flying);
    ph_snap_edit_text(snapshot, "Title", it->title, sizeof it->title);
    if (ph_snap_button(snapshot, "Heal")) {
        it->health = 100;
    }
    ph_snap_section(snapshot, "Bag");
    for (int i = it->first_item; i < ITEMS; i++) {
        ph_snap_number(snapshot, items[i], it->uses[i]);
        ph_snap_push(snapshot);
        it->uses[i] += ph_snap_button(snapshot, "Use");
        ph_snap_pop(snapshot);
    }
    ph_snap_section(snapshot, "");
    it->presses[0] += ph_snap_button(snapshot, "Twin");
    it->presses[1] += ph_snap_button(snapshot, "Twin");
    ph_snap_text(snapshot, "Presses", "%d %d", it->presses[0], it->presses[1]);
    if (ph_snap_button(snapshot, "Leave")) {
        ph_provider_remove(it->provider);
    }
}

static void open_world(hero *it, const char *name, ph_role role)
{
    *it = (hero){.world = ph_world_open(name, role), .health = 40, .speed = 0.3f, .title = "Page"};
    ph_name(ph_obj(it->world, 1), "Hero", "Ada");
    it->provider = ph_provider_add(&(ph_provider_desc){.owner = ph_obj(it->world, 1), .gather = describe, .user = it});
    ph_track(&(ph_column_desc){
        .world = it->world, .field = "health", .type = PH_I32, .base = &it->health, .count = 1, .first_id = 1});
}

int main(int argc, char **argv)
{
    bool is_read_only = argc > 1 && strcmp(argv[1], "read-only") == 0;
    if (ph_start(&(ph_config){.app = "controls", .read_only = is_read_only}) != PH_OK) {
        fprintf(stderr, "%s\n", ph_last_error());
        return 1;
    }
    hero heroes[2];
    open_world(&heroes[0], "server", PH_ROLE_SERVER);
    open_world(&heroes[1], "client", PH_ROLE_CLIENT);
    setvbuf(stdout, NULL, _IOLBF, 0);
    ph_flush();
    printf("%s\n%s\n", ph_url(), ph_session_path());
    bool is_hung = false;
    for (char order[32];;) {
        if (poll(&(struct pollfd){.fd = 0, .events = POLLIN}, 1, 10) > 0) {
            if (fgets(order, sizeof order, stdin) == NULL) {
                break;
            }
            is_hung = strcmp(order, "hang\n") == 0;
            heroes[0].first_item = heroes[1].first_item += strcmp(order, "drop\n") == 0;
            puts("ok");
        }
        for (int i = 0; i < 2 && !is_hung; i++) {
            ph_tick(heroes[i].world);
        }
    }
    ph_stop();
    return 0;
}

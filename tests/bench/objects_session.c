/* Records a session for the benchmark of the Objects table, and prints its path. Usage: objects_session FRAMES
 * It has 10,000 objects of 20 fields. In each frame 2% of them change three fields, and ten die and are replaced. */
#include <porthole.h>

#include <stdio.h>
#include <stdlib.h>

enum { OBJECT_COUNT = 10000, CHANGES = 200, BIRTHS = 10 };

typedef struct unit {
    int32_t x, y, health;
    int32_t stats[17];
} unit;

static const ph_field fields[] = {
    {PH_FIELD(unit, x), .scale = 1.0 / 65536},
    {PH_FIELD(unit, y), .scale = 1.0 / 65536},
    {PH_FIELD(unit, health)},
    {PH_FIELD(unit, stats)},
};

static unit units[OBJECT_COUNT];

static int32_t random_below(uint32_t bound)
{
    static uint64_t state = 1;
    state = state * UINT64_C(6364136223846793005) + 1;
    return (int32_t)((state >> 33) % bound);
}

int main(int argc, char **argv)
{
    if (argc != 2 || ph_start(&(ph_config){.app = "objects_session", .when_full = PH_WAIT}) != PH_OK) {
        return 1;
    }
    ph_world world = ph_world_open("sim", PH_ROLE_STANDALONE);
    ph_layout layout = PH_LAYOUT("Unit", fields);
    for (int i = 0; i < OBJECT_COUNT; i++) {
        units[i].health = random_below(100);
        ph_track_object(ph_in(world), layout, &units[i]);
    }
    for (long left = strtol(argv[1], NULL, 10); left > 0; left--) {
        for (int i = 0; i < CHANGES; i++) {
            unit *it = &units[random_below(OBJECT_COUNT)];
            it->x += random_below(65536);
            it->y -= random_below(65536);
            it->health = random_below(100);
        }
        for (int i = 0; i < BIRTHS; i++) {
            unit *it = &units[random_below(OBJECT_COUNT)];
            ph_untrack_object(world, it);
            *it = (unit){.health = random_below(100)};
            ph_track_object(ph_in(world), layout, it);
        }
        ph_tick(world);
    }
    puts(ph_session_path());
    ph_stop();
    return 0;
}

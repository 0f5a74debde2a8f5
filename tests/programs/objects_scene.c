/* Monsters, doors and globals for the tests of the Objects page and of `diff`. Usage: objects_scene [COUNT [FAULT]]
 *
 * Monster N (from 1) has health 10 N modulo 101, and targets monster N - 1. Each frame moves the even monsters. In
 * frame 5 the nested stage "sight" hurts monster 3 and has it chase. In frame 6 monster 4 dies and another is born.
 * A FAULT happens in frame 8: "stray", "roll", "spawn" or "repeat". Commands on stdin, each answered with a line:
 *   frames N   runs that many frames        live   goes on ticking, with nothing moving, until the next line */
#include <porthole.h>

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_MONSTERS = 20000, DOOR_ID = 50000, FAULT_FRAME = 8, ONE = 65536 };

typedef struct monster {
    struct monster *target;
    int32_t x, y; /* These are in 16.16 fixed point. */
    float velocity[2];
    int32_t health;
    uint8_t state;
    uint32_t flags;
} monster;

typedef struct door {
    uint8_t state;
} door;

static const ph_field monster_fields[] = {
    {PH_FIELD(monster, x), .scale = 1.0 / ONE, .unit = "m", .position = PH_POSITION_X},
    {PH_FIELD(monster, y), .scale = 1.0 / ONE, .unit = "m", .position = PH_POSITION_Y},
    {PH_FIELD(monster, velocity)},
    {PH_FIELD(monster, health), .editable = true},
    {PH_FIELD(monster, state), .value_names = "idle,chase,dead", .editable = true},
    {PH_FIELD(monster, flags), .bit_names = "solid,shootable,flying"},
    {PH_FIELD_LINK(monster, target)},
};
static const ph_field door_fields[] = {{PH_FIELD(door, state), .value_names = "shut,open"}};

static ph_world world;
static ph_layout monster_layout;
static monster monsters[MAX_MONSTERS + 2];
static int count;
static door gate;
static uint32_t random_state = 1;

static void spawn(void)
{
    int number = ++count;
    monster *it = &monsters[number - 1];
    *it = (monster){.target = number > 1 ? it - 1 : NULL,
                    .x = number % 100 * ONE + ONE / 2,
                    .y = number * 7 % 10 * ONE + number / 100 * ONE,
                    .velocity = {0.1f * (float)number, -1},
                    .health = number * 10 % 101,
                    .flags = number % 3 == 0 ? 7 : 3};
    ph_track_object(ph_obj(world, (uint64_t)number), monster_layout, it);
}

static int32_t roll(void)
{
    random_state = random_state * 1664525u + 1013904223u;
    return (int32_t)(random_state >> 20) + 1;
}

static void run_frame(int frame, const char *fault)
{
    fault = frame == FAULT_FRAME ? fault : "";
    ph_stage think = ph_stage_begin(world, "think");
    if (strcmp(fault, "roll") == 0) {
        roll();
    }
    for (int i = 1; i < count; i += 2) {
        monsters[i].x += roll();
    }
    PH_WROTE(ph_obj(world, DOOR_ID), "knocks", frame);
    if (strcmp(fault, "repeat") == 0) {
        PH_WROTE(ph_obj(world, DOOR_ID), "knocks", frame); /* the extra write */
    }
    PH_WROTE(ph_obj(world, DOOR_ID), "knocks", frame + 1);
    ph_stage sight = ph_stage_begin(world, "sight");
    if (frame == 5) {
        monsters[2].health -= 15;
        monsters[2].state = gate.state = 1;
    }
    monsters[4].health -= strcmp(fault, "stray") == 0;
    ph_stage_end(sight);
    if (frame == FAULT_FRAME) {
        monsters[0].health += monsters[4].health % 2; /* It passes a stray write on, to a lower id. */
        monsters[4].health -= 2;
    }
    if (frame == 6) {
        ph_untrack_object(world, &monsters[3]);
    }
    if (frame == 6 || strcmp(fault, "spawn") == 0) {
        spawn();
    }
    ph_stage_end(think);
    ph_tick(world);
}

int main(int argc, char **argv)
{
    long first_count = argc > 1 ? strtol(argv[1], NULL, 10) : 12;
    if (first_count > MAX_MONSTERS || ph_start(&(ph_config){.app = "objects_scene", .when_full = PH_WAIT}) != PH_OK) {
        return 1;
    }
    world = ph_world_open("sim", PH_ROLE_STANDALONE);
    monster_layout = PH_LAYOUT("Monster", monster_fields);
    while (count < first_count) {
        spawn();
    }
    ph_name(ph_obj(world, 2), "Monster", "<b>Boss</b>");
    ph_track_object(ph_obj(world, DOOR_ID), PH_LAYOUT("Door", door_fields), &gate);
    PH_TRACK_GLOBAL(world, random_state);
    printf("%s\n%s\n", ph_url(), ph_session_path());
    setvbuf(stdin, NULL, _IONBF, 0); /* A line in the buffer would be hidden from poll. */
    int frame = 0;
    for (char line[64]; fflush(stdout) == 0 && fgets(line, sizeof line, stdin) != NULL; puts("ok")) {
        for (long left = line[0] == 'f' ? strtol(line + 6, NULL, 10) : 0; left > 0; left--) {
            run_frame(frame++, argc > 2 ? argv[2] : "");
        }
        while (line[0] == 'l' && poll(&(struct pollfd){.events = POLLIN}, 1, 16) == 0) {
            ph_stage_end(ph_stage_begin(world, "rest"));
            ph_tick(world);
        }
        ph_flush();
    }
    ph_stop();
    return 0;
}

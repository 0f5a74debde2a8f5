/* Monsters on the heap, traced by a layout. They fight until one is left. Then ask what happened to one of them:
 *
 *   porthole why SESSION --object 2 --field health */
#include <porthole.h>

#include <stdio.h>
#include <stdlib.h>

enum { MONSTER_COUNT = 5, STEP = 1 << 14 };

typedef enum monster_state { IDLE, CHASE, DEAD } monster_state;

typedef struct monster {
    struct monster *next;
    struct monster *target;
    int32_t x; /* In metres, as 16.16 fixed point. */
    int32_t health;
    monster_state state;
} monster;

static const ph_field monster_fields[] = {
    {PH_FIELD(monster, x), .scale = 1.0 / 65536, .unit = "m"},
    {PH_FIELD(monster, health), .editable = true, .min = 0, .max = 100},
    {PH_FIELD(monster, state), .value_names = "idle,chase,dead"},
    {PH_FIELD_LINK(monster, target)},
};

static uint32_t random_state = 1;

static int32_t roll(uint32_t sides)
{
    random_state = random_state * 1664525u + 1013904223u;
    return (int32_t)((random_state >> 16) % sides);
}

static monster *spawn(ph_world world, monster *next)
{
    monster *it = malloc(sizeof *it);
    if (it == NULL) {
        return next;
    }
    *it = (monster){.next = next, .x = roll(20) << 16, .health = 100};
    ph_track_object(ph_in(world), PH_LAYOUT("Monster", monster_fields), it);
    return it;
}

static void destroy(ph_world world, monster *it)
{
    PH_EVENT(ph_ref_of(world, it), "Game", "Remove", PH_INFO, "Removed with %d health", it->health);
    ph_untrack_object(world, it);
    free(it);
}

static void fight(monster *it)
{
    if (it->x != it->target->x) {
        it->x += it->x < it->target->x ? STEP : -STEP;
    } else {
        it->target->health -= roll(10);
    }
}

/* Returns the first monster that is left. The last one is always spared. */
static monster *play_frame(ph_world world, monster *first)
{
    ph_stage aiming = ph_stage_begin(world, "aim");
    for (monster *it = first; it != NULL; it = it->next) {
        it->target = it->next != NULL ? it->next : first;
        it->state = CHASE;
    }
    ph_stage_end(aiming);

    ph_stage stage = ph_stage_begin(world, "fight");
    for (monster *it = first; it != NULL; it = it->next) {
        fight(it);
    }
    ph_stage_end(stage);

    ph_stage burying = ph_stage_begin(world, "bury");
    for (monster **link = &first; *link != NULL && first->next != NULL;) {
        monster *it = *link;
        if (it->health > 0) {
            link = &it->next;
        } else {
            *link = it->next;
            it->state = DEAD;
            destroy(world, it);
        }
    }
    ph_stage_end(burying);
    return first;
}

int main(void)
{
    if (ph_start(&(ph_config){.app = "monsters", .when_full = PH_WAIT}) != PH_OK) {
        fprintf(stderr, "%s\n", ph_last_error());
        return 1;
    }
    printf("%s\n%s\n", ph_url(), ph_session_path());
    ph_world world = ph_world_open("sim", PH_ROLE_STANDALONE);
    PH_TRACK_GLOBAL(world, random_state);
    monster *first = NULL;
    for (int i = 0; i < MONSTER_COUNT; i++) {
        first = spawn(world, first);
    }
    while (first != NULL && first->next != NULL) {
        first = play_frame(world, first);
        ph_tick(world);
    }
    if (first != NULL) {
        destroy(world, first);
    }
    ph_stop();
    return 0;
}

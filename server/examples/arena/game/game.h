/* One copy of the simulation: plain arrays, and the named stages that run over them each frame.
 * The server and every client each have one. Lengths are metres, with x east and y north. */
#ifndef ARENA_GAME_H
#define ARENA_GAME_H

#include "game/animation.h"
#include "game/level.h"
#include "game/tuning.h"

#define FRAME_HZ 60
#define FRAME_S (1.0f / FRAME_HZ)
#define BOT_RADIUS_M 0.6
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof(array)[0]))

enum { BOT_COUNT = 8, MAX_SHOTS = 24, NOBODY = -1 };
enum { FULL_HEALTH = 100, CLIP_SIZE = 8, FULL_AMMO = 32 };
enum { FIRST_BOT_ID = 1, FIRST_ITEM_ID = 101, MATCH_ID = 1000 }; /* the object ids that Porthole shows */

typedef enum phase { PHASE_WARMUP, PHASE_PLAYING, PHASE_ROUND_OVER, PHASE_COUNT } phase;
typedef enum plan { PLAN_PATROL, PLAN_CHASE, PLAN_HEAL, PLAN_RESUPPLY, PLAN_COUNT } plan;

/* Faults that --bug plants. */
typedef enum bug {
    BUG_NONE,
    BUG_HIDDEN, /* These four are for the write trace to find. */
    BUG_SWAPPED,
    BUG_STRAY,
    BUG_RANDOM,
    BUG_HITCH, /* These two are for the profile. */
    BUG_SLOW,
    BUG_CRASH, /* These are in game/faults.c. */
    BUG_ABORT,
    BUG_HANG,
    BUG_COUNT
} bug;

/* What a player, or a bot's brain, asks of a body for one frame. */
typedef struct input {
    float move_x, move_y; /* at most 1 long */
    float aim;            /* radians, anticlockwise from east */
    bool fire;
} input;

typedef struct bot {
    float x, y, vx, vy;
    int32_t team, health, clip, ammo, kills, deaths;
    int32_t cooldown_frames, reload_frames, respawn_frames, haste_frames;
    bool visible; /* to some enemy */
    bool invulnerable;
    bool has_player; /* a client sends its input */
    input input;
} bot;

typedef struct shot {
    float x, y, vx, vy;
    int32_t owner;
    int32_t frames_left; /* 0 in a free slot */
} shot;

/* All that is sent to clients and written to a save. */
typedef struct game_state {
    int32_t round, phase, phase_frames;
    int32_t scores[TEAM_COUNT];
    bot bots[BOT_COUNT];
    shot shots[MAX_SHOTS];
    int32_t item_wait_frames[ITEM_COUNT]; /* 0 while the item is there */
} game_state;

typedef struct brain {
    plan plan;
    int target; /* the nearest enemy in sight, or NOBODY */
    int goal_tile;
    int stuck_frames;
    ph_span plan_span;
} brain;

typedef struct game {
    ph_world world;
    bool is_server;
    int local_bot; /* on a client, the bot that it plays; otherwise NOBODY */
    bug bug;
    int32_t frame;
    uint64_t random;
    game_state state;
    brain brains[BOT_COUNT];
    animation animations[BOT_COUNT];
    level level;
    struct lua_State *script;
    cpSpace *space;
    cpShape *bot_shapes[BOT_COUNT];
    cpShape *wall_shapes[MAX_WALLS];
    ph_stage stage; /* the one that is running */
    ph_span round_span, reload_spans[BOT_COUNT], respawn_spans[BOT_COUNT];
} game;

typedef struct stage {
    const char *name;
    void (*run)(game *sim);
} stage;

extern const char *const team_names[TEAM_COUNT];
extern const ph_color team_colors[TEAM_COUNT];
extern const ph_color item_colors[ITEM_KIND_COUNT];
extern const char *const item_names[ITEM_KIND_COUNT];
extern const char *const phase_names[PHASE_COUNT];
extern const char *const plan_names[PLAN_COUNT];

/* game.c */
void game_open(game *sim, const char *name, ph_role role, uint64_t seed);
void game_close(game *sim);
void game_run_stages(game *sim, const stage *stages, int count);
void game_end_frame(game *sim);
/* Whether what came from outside is safe to run on. */
bool input_is_valid(const input *it);
bool game_state_is_valid(const game_state *state);
/* Replaces the state with one from the server or a save. */
void game_set_state(game *sim, const game_state *state);
/* Tells Porthole what a bot is called, which changes with its team. */
void game_name_bot(const game *sim, int index);
/* The dashboard's pages show together the worlds whose match has the same name. */
void game_name_match(const game *sim, uint32_t match);
/* Where a living bot or an item is. False for any other id. */
bool game_locate(const game *sim, uint64_t id, cpVect *at);
const char *bot_name(const game *sim, int index);
/* From 0 up to 1. The only source of chance, so that one seed always gives one game. */
double random_unit(uint64_t *random);

/* physics.c */
typedef struct ray_hit {
    cpVect at;
    int bot; /* NOBODY for a wall */
} ray_hit;

void physics_open(game *sim);
void physics_close(game *sim);
bool physics_is_clear(const game *sim, cpVect from, cpVect to);
/* The first wall or bot on the way, other than `ignored_bot`. With none, `hit` is the end of the ray. */
bool physics_cast(const game *sim, cpVect from, cpVect to, int ignored_bot, ray_hit *hit);
void stage_acceleration(game *sim);
void stage_movement(game *sim);

/* brain.c */
void stage_sight(game *sim);
void stage_thinking(game *sim);

/* animation.c */
void stage_animation(game *sim);

/* combat.c */
void combat_damage(game *sim, int victim, int attacker, int amount);
void stage_weapons(game *sim);
void stage_shots(game *sim);

/* script.c */
void script_open(game *sim);
void script_close(game *sim);
/* Calls one of the script's hooks with a bot's id and name. Gives the integer that it returns, or 0. */
int script_call(game *sim, const char *hook, int index);

/* rules.c */
void rules_spawn(game *sim, int index);
void rules_start_round(game *sim);
void stage_items(game *sim);
void stage_respawn(game *sim);
void stage_rounds(game *sim);

/* faults.c */
void faults_strike(game *sim);

static inline cpVect bot_position(const bot *it)
{
    return cpv(it->x, it->y);
}

/* `side` is 1 for the left foot and -1 for the right. */
static inline cpVect foot_position(const bot *it, pose posed, int side)
{
    cpVect offset = cpvmult(cpv(posed.stride_m, BOT_RADIUS_M / 2), side);
    return cpvadd(bot_position(it), cpvrotate(offset, cpvforangle(atan2f(it->vy, it->vx))));
}

static inline bool bot_is_alive(const bot *it)
{
    return it->health > 0;
}

/* The server thinks for the bots that have no player, and a client for its own. */
static inline bool game_thinks_for(const game *sim, int index)
{
    return sim->is_server ? !sim->state.bots[index].has_player : index == sim->local_bot;
}

static inline uint64_t bot_id(int index)
{
    return (uint64_t)index + FIRST_BOT_ID;
}

static inline uint64_t item_id(int index)
{
    return (uint64_t)index + FIRST_ITEM_ID;
}

static inline ph_ref bot_ref(const game *sim, int index)
{
    return ph_obj(sim->world, bot_id(index));
}

#endif

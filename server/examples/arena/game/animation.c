/* A small blend tree that poses each bot's feet and gun. Bots are posed side by side on worker threads.
 *
 *   Life ─┬─ Action ─┬─ Carry  ─┐
 *         │          ├─ Aim    ─┼─ Locomotion (posed once, and shared) ─ Idle, Run, Sprint
 *         │          └─ Reload ─┘
 *         └─ Dead
 */
#include "debug/debug.h"
#include "workers.h"

#define BLEND_PER_FRAME 0.12
#define STRIDES_PER_M 2.2

typedef struct node {
    const char *name;
    int first_child, child_count;
    bool over_locomotion; /* adds its pose to that one */
    pose pose;            /* with its stride at the widest */
} node;

static const node nodes[NODE_COUNT] = {
    [NODE_LIFE] = {.name = "Life", .first_child = NODE_ACTION, .child_count = 2},
    [NODE_ACTION] = {.name = "Action", .first_child = NODE_CARRY, .child_count = 3},
    [NODE_DEAD] = {.name = "Dead", .pose = {.gun_turn = 1.5}},
    [NODE_CARRY] = {.name = "Carry", .over_locomotion = true, .pose = {.gun_turn = 0.35}},
    [NODE_AIM] = {.name = "Aim", .over_locomotion = true},
    [NODE_RELOAD] = {.name = "Reload", .over_locomotion = true, .pose = {.gun_turn = 1.1}},
    [NODE_LOCOMOTION] = {.name = "Locomotion", .first_child = NODE_IDLE, .child_count = 3},
    [NODE_IDLE] = {.name = "Idle"},
    [NODE_RUN] = {.name = "Run", .pose = {.stride_m = 0.45}},
    [NODE_SPRINT] = {.name = "Sprint", .pose = {.stride_m = 0.75, .gun_turn = 0.2}},
};

static uint64_t node_id(int index)
{
    return (uint64_t)index + 1;
}

/* Eases each weight towards what the bot is doing. Siblings always add up to 1. */
static void update_weights(animation *it, const bot *body)
{
    double speed_mps = cpvlength(cpv(body->vx, body->vy));
    double moving = cpfclamp01(speed_mps / 6);
    double sprinting = cpfclamp01((speed_mps - 6) / 3);
    bool reloading = body->reload_frames > 0;
    const double wanted[NODE_COUNT] = {
        [NODE_ACTION] = bot_is_alive(body),
        [NODE_DEAD] = !bot_is_alive(body),
        [NODE_CARRY] = !reloading && !body->input.fire,
        [NODE_AIM] = !reloading && body->input.fire,
        [NODE_RELOAD] = reloading,
        [NODE_IDLE] = 1 - moving,
        [NODE_RUN] = moving - sprinting,
        [NODE_SPRINT] = sprinting,
    };
    for (int i = 0; i < NODE_COUNT; i++) {
        it->weights[i] = it->started ? cpflerp(it->weights[i], wanted[i], BLEND_PER_FRAME) : wanted[i];
    }
    it->started = true;
    it->phase = fmod(it->phase + speed_mps * FRAME_S * STRIDES_PER_M, 2 * CP_PI);
}

static void add_pose(pose *to, pose part, double weight)
{
    to->stride_m += part.stride_m * weight;
    to->gun_turn += part.gun_turn * weight;
}

static pose evaluate(const game *sim, int index, int at, const pose *locomotion)
{
    const animation *it = &sim->animations[index];
    pose result = {nodes[at].pose.stride_m * sin(it->phase), nodes[at].pose.gun_turn};
    if (nodes[at].over_locomotion && locomotion) {
        add_pose(&result, *locomotion, 1);
    }
    for (int child = nodes[at].first_child; child < nodes[at].first_child + nodes[at].child_count; child++) {
        add_pose(&result, evaluate(sim, index, child, locomotion), it->weights[child]);
    }
    if (ph_should_draw_node(bot_ref(sim, index), node_id(at))) {
        draw_pose(sim, index, result, nodes[at].name);
    }
    return result;
}

static void pose_bot(int index, void *user)
{
    game *sim = user;
    ph_stage_enter(sim->stage); /* so that this thread's writes and time belong to the stage */
    PH_ZONE_BEGIN("pose");
    animation *it = &sim->animations[index];
    PH_ZONE_OBJECT(bot_ref(sim, index));
    update_weights(it, &sim->state.bots[index]);
    pose locomotion = evaluate(sim, index, NODE_LOCOMOTION, NULL);
    it->pose = evaluate(sim, index, NODE_LIFE, &locomotion);
    PH_WROTE(bot_ref(sim, index), "stride", (float)it->pose.stride_m);
    PH_ZONE_END();
    ph_stage_leave(sim->stage);
}

void stage_animation(game *sim)
{
    workers_run(BOT_COUNT, pose_bot, sim);
}

static void describe_node(ph_snapshot *snapshot, ph_branch branch, const animation *it, int at)
{
    const node *line = &nodes[at];
    if (line->child_count > 0) {
        ph_snap_node(snapshot, branch, node_id(at), line->name, "Blend of %d", line->child_count);
    } else {
        ph_snap_node(snapshot, branch, node_id(at), line->name, "Stride %.2f m, gun at %.0f deg", line->pose.stride_m,
                     line->pose.gun_turn * 180 / CP_PI);
    }
    for (int child = line->first_child; child < line->first_child + line->child_count; child++) {
        describe_node(snapshot, ph_snap_branch(snapshot, branch, round(it->weights[child] * 100) / 100), it, child);
    }
    ph_branch shared = line->over_locomotion ? ph_snap_shared(snapshot, branch, "Locomotion") : 0;
    if (shared) {
        describe_node(snapshot, shared, it, NODE_LOCOMOTION);
    }
}

void animation_describe(ph_snapshot *snapshot, const animation *it)
{
    describe_node(snapshot, ph_snap_tree(snapshot, "Blend tree"), it, NODE_LIFE);
}

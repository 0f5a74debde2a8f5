/* Two flat worlds for the World page's tests. It ticks until its input ends, and answers each line with what it has
 * been asked to draw in detail. The server's floor is 20 by 10 around the origin. */
#include <porthole.h>

#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <threads.h>

enum { SCOUT = 1, RUNNER, NODE_WALK = 5 };

static const ph_vec3 origin = {0, 0, 0}, up = {0, 0, 1};
static atomic_bool is_done;
static ph_world server;

static void describe_scout(ph_snapshot *snapshot, void *user)
{
    (void)user;
    ph_snap_number(snapshot, "Health", 80);
    ph_branch trunk = ph_snap_tree(snapshot, "Pose");
    ph_snap_node(snapshot, trunk, 0, "Blend", "by speed");
    ph_branch walk = ph_snap_branch(snapshot, trunk, 1);
    ph_snap_node(snapshot, walk, NODE_WALK, "Walk", "looping");
    ph_snap_node(snapshot, ph_snap_branch(snapshot, trunk, 0), 6, "Jump", "<b>idle</b>");
    ph_snap_node(snapshot, ph_snap_shared(snapshot, walk, "Legs"), 0, "Stride", "0.8 m");
    PH_SNAP_SHAPE(snapshot, "Reach", ph_circle(origin, up, 2), ph_anchored());
}

static void describe_match(ph_snapshot *snapshot, void *user)
{
    (void)user;
    PH_SNAP_SHAPE(snapshot, "Goal", ph_point(ph_xyz(8, 4, 0)));
}

static int answer_lines(void *unused)
{
    (void)unused;
    for (char line[64]; fgets(line, sizeof line, stdin) != NULL; fflush(stdout)) {
        ph_ref scout = ph_obj(server, SCOUT);
        printf("%d %d\n", ph_should_draw(scout), ph_should_draw_node(scout, NODE_WALK));
    }
    is_done = true;
    return 0;
}

int main(void)
{
    if (ph_start(&(ph_config){.app = "world_scene"}) != PH_OK) {
        return 1;
    }
    server = ph_world_open("server", PH_ROLE_SERVER);
    ph_world client = ph_world_open("client", PH_ROLE_CLIENT);
    ph_world empty = ph_world_open("empty", PH_ROLE_CLIENT);
    ph_ref scout = ph_obj(server, SCOUT);
    ph_name(scout, "Bot", "Scout");
    ph_name(ph_obj(server, RUNNER), "Bot", "Runner");
    ph_provider_add(&(ph_provider_desc){.owner = scout, .category = "Animation", .gather = describe_scout});
    ph_provider_add(&(ph_provider_desc){.owner = ph_in(server), .name = "Match", .gather = describe_match});
    ph_draw_channel bodies = ph_draw_channel_add("Bodies", 0x00FF00);
    PH_DRAW(ph_in(server), ph_box(origin, ph_xyz(10, 5, 0)), ph_static(1), ph_tint(PH_GRAY));
    PH_DRAW(ph_in(server), ph_circle(ph_xyz(5, 2, 0), up, 1), ph_tint(0xFF0000), ph_filled(1));
    PH_DRAW(ph_in(server), ph_line(ph_xyz(NAN, 0, 0), origin));
    ph_anchor_set(scout, (ph_transform){.position = {-5, 2, 0}});
    thrd_t reader;
    thrd_create(&reader, answer_lines, NULL);
    for (int frame = 0; !is_done; frame++) {
        PH_DRAW(scout, ph_circle(origin, up, 1), ph_anchored(), ph_on(bodies), ph_filled(1));
        PH_DRAW(ph_obj(server, RUNNER), ph_point(ph_xyz((float)(frame % 200) / 20 - 5, -3, 0)), ph_on(bodies));
        PH_DRAW(ph_obj(client, SCOUT), ph_line(ph_xyz(-2, 0, 0), ph_xyz(2, 0, 0)), ph_pixels(12));
        ph_tick(server);
        ph_tick(client);
        ph_tick(empty);
        if (frame == 1) {
            ph_flush();
            printf("%s\n%s\n", ph_url(), ph_session_path());
            fflush(stdout);
        }
        thrd_sleep(&(struct timespec){.tv_nsec = 100000000}, NULL);
    }
    thrd_join(reader, NULL);
    ph_stop();
    return 0;
}

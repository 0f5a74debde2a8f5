/* A character's animation graph as a node tree, with a shape in its snapshot and a node that draws on request.
 * With any argument it prints the tree once. With none it runs until Ctrl-C, for the dashboard. */
#include "frame.h"

#include <porthole.h>

#include <math.h>
#include <signal.h>
#include <stdio.h>

enum { NODE_AIM = 1, NODE_SPEED, NODE_WALK, NODE_RUN };

typedef struct character {
    ph_ref self;
    double speed; /* 0 walks, 1 runs */
    double aim;
} character;

static void describe_legs(ph_snapshot *snapshot, ph_branch parent, const character *hero)
{
    ph_branch legs = ph_snap_shared(snapshot, parent, "Legs");
    if (legs != 0) {
        ph_snap_node(snapshot, legs, NODE_SPEED, "By speed", "%.2f", hero->speed);
        ph_snap_node(snapshot, ph_snap_branch(snapshot, legs, 1 - hero->speed), NODE_WALK, "Walk", "looping");
        ph_snap_node(snapshot, ph_snap_branch(snapshot, legs, hero->speed), NODE_RUN, "Run", "looping");
    }
}

static void describe(ph_snapshot *snapshot, void *user)
{
    const character *hero = user;
    ph_branch trunk = ph_snap_tree(snapshot, "Pose");
    ph_snap_node(snapshot, trunk, 0, "Blend", "aim %.2f", hero->aim);
    ph_branch relaxed = ph_snap_branch(snapshot, trunk, 1 - hero->aim);
    ph_branch aiming = ph_snap_branch(snapshot, trunk, hero->aim);
    describe_legs(snapshot, relaxed, hero);
    ph_snap_node(snapshot, aiming, NODE_AIM, "Look at", "the target");
    describe_legs(snapshot, aiming, hero);

    PH_SNAP_SHAPE(snapshot, "Reach", ph_circle(ph_xyz(0, 0, 0), ph_xyz(0, 1, 0), 1.5f), ph_anchored());
}

static void evaluate(const character *hero)
{
    ph_anchor_set(hero->self, (ph_transform){.position = {(float)hero->speed * 4, 0, 0}});
    PH_DRAW(hero->self, ph_capsule(ph_xyz(0, 0.4f, 0), ph_xyz(0, 1.4f, 0), 0.4f), ph_anchored(), ph_filled(0.4f));
    PH_DRAW(ph_in(hero->self.world), ph_plane(ph_xyz(2, 0, 0), ph_xyz(0, 1, 0), 4), ph_tint(PH_GRAY));
    if (ph_should_draw_node(hero->self, NODE_AIM)) {
        PH_DRAW(hero->self, ph_vector(ph_xyz(0, 1.6f, 0), ph_xyz(2, 0.5f, 0)), ph_anchored(), ph_tint(PH_ORANGE));
    }
}

static volatile sig_atomic_t is_interrupted;

static void interrupt(int number)
{
    is_interrupted = number;
}

int main(int argc, char **argv)
{
    (void)argv;
    if (ph_start(&(ph_config){.app = "node_tree"}) != PH_OK) {
        fprintf(stderr, "%s\n", ph_last_error());
        return 1;
    }
    signal(SIGINT, interrupt);
    printf("%s\n%s\n", ph_url(), ph_session_path());
    fflush(stdout);
    character hero = {.self = ph_obj(PH_DEFAULT_WORLD, 1), .speed = 0.25, .aim = 0.4};
    ph_name(hero.self, "Character", "Hero");
    ph_provider provider = ph_provider_add(
        &(ph_provider_desc){.owner = hero.self, .category = "Animation", .gather = describe, .user = &hero});
    if (argc > 1) {
        char text[1024];
        ph_tick(PH_DEFAULT_WORLD);
        ph_read_snapshot_text(provider, text, sizeof text);
        fputs(text, stdout);
    }
    for (int frame = 0; argc == 1 && !is_interrupted; frame++) {
        hero.speed = fmax(0, sin(frame / 200.0));
        evaluate(&hero);
        ph_tick(PH_DEFAULT_WORLD);
        wait_for_frame();
    }
    ph_stop();
    return 0;
}

/* Two worlds of three bodies for the write trace's tests. In "client", a stray write moves body 2 in frame 12, and
 * in both, body 3's velocity turns NaN in frame 25. Commands on stdin, each answered with a line:
 *   frames N   runs that many frames        enter   begins a frame and stops in the middle of its second stage */
#include <porthole.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { BODY_COUNT = 3, STRAY_FRAME = 12, NAN_FRAME = 25 };

typedef struct body {
    float position[2];
    float speed;
    int32_t health;
} body;

typedef struct sim {
    ph_world world;
    bool has_fault;
    int frame;
    body bodies[BODY_COUNT];
} sim;

static void open_sim(sim *self, const char *name, ph_role role)
{
    *self = (sim){.world = ph_world_open(name, role), .has_fault = role == PH_ROLE_CLIENT};
    for (int i = 0; i < BODY_COUNT; i++) {
        self->bodies[i].health = 100;
        ph_name(ph_obj(self->world, (uint64_t)i + 1), "Bot", (const char *[]){"Scout", "Tank", "<b>Medic</b>"}[i]);
    }
    ph_column_desc desc = {self->world,  "position", PH_F32,          self->bodies[0].position,
                           sizeof(body), BODY_COUNT, .components = 2, .first_id = 1};
    ph_track(&desc);
    desc = (ph_column_desc){self->world,  "health",   PH_I32,       &self->bodies[0].health,
                            sizeof(body), BODY_COUNT, .first_id = 1};
    ph_track(&desc);
}

static void accelerate(sim *self)
{
    PH_STAGE_SCOPE(self->world, "acceleration");
    for (int i = 0; i < BODY_COUNT; i++) {
        self->bodies[i].speed += i == 2 && self->frame == NAN_FRAME ? NAN : 0.5f;
        PH_WROTE(ph_obj(self->world, (uint64_t)i + 1), "speed", self->bodies[i].speed);
    }
}

static void run_frame(sim *self)
{
    accelerate(self);
    ph_stage stage = ph_stage_begin(self->world, "movement");
    for (body *it = self->bodies; it < self->bodies + BODY_COUNT; it++) {
        it->position[0] += it->speed;
        it->position[1] += 2;
    }
    ph_stage_end(stage);
    stage = ph_stage_begin(self->world, "combat");
    self->bodies[0].health -= self->frame % 10 == 9 ? 7 : 0;
    self->bodies[1].position[1] += self->has_fault && self->frame == STRAY_FRAME ? 40.0f : 0;
    ph_stage_end(stage);
    ph_stage_end(ph_stage_begin(self->world, "render"));
    ph_tick(self->world);
    self->frame++;
}

int main(void)
{
    static sim server, client;
    if (ph_start(&(ph_config){.app = "trace_scene", .when_full = PH_WAIT}) != PH_OK) {
        return 1;
    }
    open_sim(&server, "server", PH_ROLE_SERVER);
    open_sim(&client, "client", PH_ROLE_CLIENT);
    printf("%s\n%s\n", ph_url(), ph_session_path());
    for (char line[64]; fflush(stdout) == 0 && fgets(line, sizeof line, stdin) != NULL; puts("ok")) {
        for (long left = line[0] == 'f' ? strtol(line + 6, NULL, 10) : 0; left > 0; left--) {
            run_frame(&server);
            run_frame(&client);
            ph_flush();
        }
        if (line[0] == 'e') {
            accelerate(&server);
            ph_stage_begin(server.world, "movement");
            PH_WROTE(ph_obj(server.world, 1), "speed", -1.0f);
        }
    }
    ph_stop();
    return 0;
}

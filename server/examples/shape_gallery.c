/* Every shape and every modifier, with z up, for the dashboard's World page.
 * It runs for as many frames as its argument says, or until Ctrl-C. */
#include "frame.h"

#include <porthole.h>

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

enum { COLUMNS = 7, SPACING = 4, FLOOR_GROUP = 1 };

typedef struct gallery {
    ph_world world;
    ph_draw_channel shapes, modifiers, names;
    uint64_t count;
    ph_vec3 center;
} gallery;

static const ph_vec3 up = {0, 0, 1};

/* Moves on to the next cell, which is an object of its own so that it can be clicked. */
static ph_ref next(gallery *self, const char *name)
{
    uint64_t row = self->count / COLUMNS;
    self->center = ph_xyz((float)(self->count % COLUMNS * SPACING), -(float)(row * SPACING), 0);
    ph_ref cell = ph_obj(self->world, ++self->count);
    ph_name(cell, "Exhibit", name);
    PH_DRAW(cell, ph_text(ph_xyz(self->center.x, self->center.y - 1.6f, 0), name), ph_on(self->names), ph_pixels(11));
    return cell;
}

static ph_vec3 at(const gallery *self, float x, float y, float z)
{
    return ph_xyz(self->center.x + x, self->center.y + y, z);
}

static void draw_shapes(gallery *g)
{
    ph_modifier on = ph_on(g->shapes);
    ph_ref cell = next(g, "point");
    PH_DRAW(cell, ph_point(at(g, 0, 0, 0.5f)), on);
    cell = next(g, "line");
    PH_DRAW(cell, ph_line(at(g, -1, -0.6f, 0), at(g, 1, 0.8f, 1)), on);
    cell = next(g, "arrow");
    PH_DRAW(cell, ph_arrow(at(g, -1, -0.6f, 0), at(g, 1, 0.8f, 1)), on);
    cell = next(g, "vector");
    PH_DRAW(cell, ph_vector(at(g, -1, -0.6f, 0), ph_xyz(2, 1.4f, 1)), on);
    cell = next(g, "connection");
    PH_DRAW(cell, ph_connection(at(g, -1, -0.6f, 0), at(g, 1, 0.8f, 1)), on);
    cell = next(g, "circle");
    PH_DRAW(cell, ph_circle(at(g, 0, 0, 0), up, 1), on);
    cell = next(g, "arc");
    PH_DRAW(cell, ph_arc(at(g, 0, -0.6f, 0), up, ph_xyz(1.2f, 1, 0), 1.75f), on);
    cell = next(g, "polygon");
    ph_vec3 corners[] = {at(g, -1, -0.8f, 0), at(g, 0.8f, -1, 0), at(g, 1.2f, 0.4f, 0), at(g, 0, 1.1f, 0),
                         at(g, -1.2f, 0.3f, 0)};
    PH_DRAW(cell, ph_polygon(corners, 5), on);
    cell = next(g, "box");
    PH_DRAW(cell, ph_box(at(g, 0, 0, 0.6f), ph_xyz(1, 0.7f, 0.6f)), on);
    cell = next(g, "sphere");
    PH_DRAW(cell, ph_sphere(at(g, 0, 0, 1), 1), on);
    cell = next(g, "plane");
    PH_DRAW(cell, ph_plane(at(g, 0, 0, 0.6f), ph_xyz(0.4f, 0.2f, 1), 0.9f), on);
    cell = next(g, "cone");
    PH_DRAW(cell, ph_cone(at(g, -1.1f, 0, 0.8f), at(g, 1, 0, 0.8f), 0.8f), on);
    cell = next(g, "capsule");
    PH_DRAW(cell, ph_capsule(at(g, -0.6f, -0.2f, 0.6f), at(g, 0.6f, 0.3f, 1), 0.6f), on);
    cell = next(g, "axes");
    PH_DRAW(cell, ph_axes(at(g, -0.4f, -0.6f, 0), (ph_quat){0, 0, 0.2f, 1}, 1.6f), on);
    cell = next(g, "text");
    PH_DRAW(cell, ph_text(at(g, 0, 0.6f, 0.5f), "light"), on);
    PH_DRAW(cell, ph_text(at(g, 0, -0.4f, 0), "dark"), on, ph_tint(0x404070));
}

static void expand_cross(ph_pen *pen, const void *data)
{
    (void)data;
    PH_PEN(pen, ph_circle(ph_xyz(0, 0, 0), up, 0.7f));
    PH_PEN(pen, ph_line(ph_xyz(-1.1f, 0, 0), ph_xyz(1.1f, 0, 0)));
    PH_PEN(pen, ph_line(ph_xyz(0, -1.1f, 0), ph_xyz(0, 1.1f, 0)));
}

static void draw_looks(gallery *g)
{
    ph_modifier on = ph_on(g->modifiers);
    ph_ref cell = next(g, "custom");
    PH_DRAW(cell, ph_custom(expand_cross, NULL), ph_on(g->shapes),
            ph_transformed(&(ph_transform){.position = g->center}));
    cell = next(g, "tint");
    PH_DRAW(cell, ph_circle(at(g, -0.5f, 0, 0), up, 0.7f), on, ph_tint(PH_RED));
    PH_DRAW(cell, ph_circle(at(g, 0.5f, 0, 0), up, 0.7f), on, ph_tint(PH_GREEN));
    cell = next(g, "filled");
    PH_DRAW(cell, ph_box(at(g, -0.7f, 0, 0.5f), ph_xyz(0.5f, 0.5f, 0.5f)), on, ph_filled(1));
    PH_DRAW(cell, ph_sphere(at(g, 0.8f, 0, 0.7f), 0.7f), on, ph_filled(0.3f));
    cell = next(g, "opacity, pixels");
    for (int i = 1; i <= 4; i++) {
        float step = (float)i;
        PH_DRAW(cell, ph_line(at(g, -1, step / 2 - 1.2f, 0), at(g, 1, step / 2 - 1.2f, 0)), on, ph_pixels(step * 1.5f),
                ph_opacity(step / 4));
    }
    cell = next(g, "aligned");
    PH_DRAW(cell, ph_point(at(g, 0, 0, 0.5f)), on);
    PH_DRAW(cell, ph_text(at(g, 0, 0, 0.5f), "left"), on, ph_aligned(PH_ALIGN_LEFT | PH_ALIGN_BOTTOM));
    PH_DRAW(cell, ph_text(at(g, 0, 0, 0.5f), "right"), on, ph_aligned(PH_ALIGN_RIGHT | PH_ALIGN_TOP));
    cell = next(g, "depth offset");
    PH_DRAW(cell, ph_box(at(g, 0, 0, 0.6f), ph_xyz(0.9f, 0.9f, 0.6f)), on, ph_filled(1), ph_tint(PH_GRAY));
    PH_DRAW(cell, ph_sphere(at(g, 0, 0, 0.6f), 0.5f), on, ph_depth_offset(2));
}

static void draw_places(gallery *g, int frame)
{
    ph_modifier on = ph_on(g->modifiers);
    float turn = (float)frame / 40;
    ph_ref cell = next(g, "lasting");
    PH_DRAW(cell, ph_point(at(g, cosf(turn * 3), sinf(turn * 3), 0.2f)), on, ph_lasting(1));
    cell = next(g, "static");
    if (frame == 0) {
        PH_DRAW(cell, ph_plane(g->center, up, 1), on, ph_static(FLOOR_GROUP), ph_filled(0.15f));
    }
    cell = next(g, "anchored");
    ph_anchor_set(cell, (ph_transform){at(g, 0, 0, 0.4f), {0, 0, sinf(turn / 2), cosf(turn / 2)}, {1, 0.5f, 0.4f}});
    PH_DRAW(cell, ph_box(ph_xyz(0, 0, 0), ph_xyz(1, 1, 1)), on, ph_anchored());
    cell = next(g, "transformed");
    ph_transform tilted = {at(g, 0, 0, 0.9f), {0.3f, 0.2f, 0.1f, 1}, {0.9f, 0.5f, 0.5f}};
    PH_DRAW(cell, ph_box(ph_xyz(0, 0, 0), ph_xyz(1, 1, 1)), on, ph_transformed(&tilted));
    cell = next(g, "matrix");
    float sheared[16] = {0.7f, 0, 0, 0, 0.5f, 0.7f, 0, 0, 0, 0, 0.4f, 0, g->center.x, g->center.y, 0.4f, 1};
    PH_DRAW(cell, ph_box(ph_xyz(0, 0, 0), ph_xyz(1, 1, 1)), on, ph_transformed_by_matrix(sheared));
    cell = next(g, "no perspective");
    PH_DRAW(cell, ph_sphere(at(g, 0, 0, 0.6f), 1), on, ph_no_perspective(20));

    ph_ref screen = ph_in(g->world);
    PH_DRAW(screen, ph_screen_messagef("Screen message: frame %d", frame), ph_on(g->shapes));
    PH_DRAW(screen, ph_arrow(ph_xyz(16, 50, 0), ph_xyz(60, 50, 0)), on, ph_screen_space());
    PH_DRAW(screen, ph_text(ph_xyz(68, 50, 0), "screen space"), on, ph_screen_space(), ph_aligned(PH_ALIGN_LEFT));
}

static volatile sig_atomic_t is_interrupted;

static void interrupt(int number)
{
    is_interrupted = number;
}

int main(int argc, char **argv)
{
    if (ph_start(&(ph_config){.app = "shape_gallery"}) != PH_OK) {
        fprintf(stderr, "%s\n", ph_last_error());
        return 1;
    }
    signal(SIGINT, interrupt);
    printf("%s\n%s\n", ph_url(), ph_session_path());
    fflush(stdout);
    gallery self = {.world = ph_world_open("gallery", PH_ROLE_STANDALONE)};
    self.shapes = ph_draw_channel_add("Shapes", PH_CYAN);
    self.modifiers = ph_draw_channel_add("Modifiers", 0xFFE0A8);
    self.names = ph_draw_channel_add("Names", 0xAAB2BF);
    ph_draw_set_frame_time(self.world, 1.0 / 60);
    for (int frame = 0; !is_interrupted && (argc < 2 || frame < strtol(argv[1], NULL, 10)); frame++) {
        self.count = 0;
        draw_shapes(&self);
        draw_looks(&self);
        draw_places(&self, frame);
        ph_tick(self.world);
        if (argc < 2) {
            wait_for_frame();
        }
    }
    ph_stop();
    return 0;
}

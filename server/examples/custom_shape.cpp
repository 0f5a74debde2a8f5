/* A shape of the game's own, a path, drawn from C++. */
#include <porthole.h>

#include <cstdio>
#include <vector>

using path = std::vector<ph_vec3>;

static void expand_path(ph_pen *pen, const void *data)
{
    const path &points = *static_cast<const path *>(data);
    for (size_t i = 1; i < points.size(); i++) {
        PH_PEN(pen, ph_arrow(points[i - 1], points[i]));
        PH_PEN(pen, ph_textf(points[i], "%zu", i), ph_opacity(0.7f));
    }
}

static ph_shape path_shape(const path &points)
{
    return ph_custom(expand_path, &points);
}

int main()
{
    ph_config config{};
    config.app = "custom_shape";
    if (ph_start(config) != PH_OK) {
        std::fprintf(stderr, "%s\n", ph_last_error());
        return 1;
    }
    std::puts(ph_session_path());
    const path patrol{{0, 0, 0}, {4, 0, 0}, {4, 3, 0}, {1, 5, 0}};
    PH_DRAW(ph_in(PH_DEFAULT_WORLD), path_shape(patrol), ph_tint(PH_GREEN), ph_lasting(5));
    ph_tick(PH_DEFAULT_WORLD);
    ph_stop();
    return 0;
}

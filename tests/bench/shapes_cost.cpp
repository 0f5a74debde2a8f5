/* The programs behind shapes.bench.js. Each prints a line of JSON, and then the path of its session.
 *   shapes_cost call             what drawing a line costs, and the floor
 *   shapes_cost stable|shuffled  20,000 moving lines a frame at 60 Hz
 *   shapes_cost session FRAMES   records a session with every way for a shape to last */
#include "frames.h"

#include <porthole.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <ctime>
#include <random>
#include <string>

using std::chrono::steady_clock;

static void print_list(const char *key, const std::vector<double> &values)
{
    std::printf("\"%s\": [", key);
    for (size_t i = 0; i < values.size(); i++) {
        std::printf("%s%.2f", i > 0 ? ", " : "", values[i]);
    }
    std::printf("], ");
}

static void measure_call(ph_world world)
{
    const frame_plan plan{40, std::chrono::microseconds(1000), false};
    std::vector<double> floor_ns;
    std::vector<double> line_ns;
    for (int round = 0; round < 9; round++) {
        std::vector<double> costs = time_frames(plan, floor_call);
        floor_ns.insert(floor_ns.end(), costs.begin(), costs.end());
        costs = time_frames(plan, [world](int i) {
            float x = static_cast<float>(i);
            PH_DRAW(ph_in(world), ph_line(ph_xyz(x, 1, 2), ph_xyz(3, x, 5)));
        });
        line_ns.insert(line_ns.end(), costs.begin(), costs.end());
        ph_tick(world);
    }
    print_list("floor_ns", floor_ns);
    print_list("line_ns", line_ns);
}

/* Bodies spread over 200 units, at up to 5 units a second on each axis. Each draws a line to where it is heading. */
static void move_lines(ph_world world, bool is_shuffled)
{
    constexpr size_t count = 20000;
    constexpr int frames = 300;
    std::mt19937 random(1); // NOLINT(cert-msc51-cpp): the same scene on each run
    auto spread = [&random](float size) { return std::uniform_real_distribution<float>(-size, size)(random); };
    std::vector<std::pair<ph_vec3, ph_vec3>> bodies(count);
    for (auto &[at, speed] : bodies) {
        at = {spread(100), spread(100), spread(100)};
        speed = {spread(5), spread(5), spread(5)};
    }
    auto start = steady_clock::now();
    for (int frame = 1; frame <= frames; frame++) {
        if (is_shuffled) {
            std::shuffle(bodies.begin(), bodies.end(), random);
        }
        for (auto &[at, speed] : bodies) {
            at = {at.x + speed.x / 60, at.y + speed.y / 60, at.z + speed.z / 60};
            PH_DRAW(ph_in(world), ph_line(at, ph_xyz(at.x + speed.x, at.y + speed.y, at.z + speed.z)));
        }
        ph_tick(world);
        std::this_thread::sleep_until(start + std::chrono::microseconds(frame * 1000000 / 60));
    }
    ph_flush();
    std::printf("\"shapes\": %zu, \"cpu_ns\": %.0f, ", count * frames,
                static_cast<double>(std::clock()) * 1e9 / CLOCKS_PER_SEC);
}

static void record_session(ph_world world, long frames)
{
    ph_draw_set_frame_time(world, 1.0 / 60);
    for (long frame = 0; frame < frames; frame++) {
        float turn = static_cast<float>(frame) / 100;
        ph_ref object = ph_obj(world, static_cast<uint64_t>(frame / 50));
        ph_anchor_set(object, {{std::sin(turn), 0, 0}, {}, {}});
        for (int i = 0; i < 100; i++) {
            float x = static_cast<float>(i);
            PH_DRAW(object, ph_line(ph_xyz(x, std::sin(turn + x), 0), ph_xyz(x, 0, 1)), ph_anchored());
            if (frame == 0) {
                PH_DRAW(ph_in(world), ph_box(ph_xyz(x, 5, 0), ph_xyz(1, 1, 1)), ph_static(0));
            }
        }
        PH_DRAW(ph_in(world), ph_point(ph_xyz(turn, 0, 0)), ph_lasting(frame % 100 == 0 ? 10.0f : 0.5f));
        ph_draw_remove(world, 1 + static_cast<uint64_t>(frame % 20));
        PH_DRAW(ph_in(world), ph_point(ph_xyz(turn, 1, 0)), ph_static(1 + static_cast<uint64_t>(frame % 20)));
        if (frame % 50 == 49) {
            ph_anchor_remove(ph_obj(world, object.object - 1));
        }
        ph_tick(world);
    }
}

int main(int argc, char **argv)
{
    std::string mode = argc > 1 ? argv[1] : "";
    ph_config config{};
    config.port = PH_PORT_NONE;
    config.when_full = mode == "session" ? PH_WAIT : PH_DROP;
    if (ph_start(config) != PH_OK) {
        return 1;
    }
    ph_world world = ph_world_open("bench", PH_ROLE_STANDALONE);
    std::printf("{");
    if (mode == "call") {
        measure_call(world);
    } else if (mode == "session" && argc > 2) {
        record_session(world, std::strtol(argv[2], nullptr, 10));
    } else {
        move_lines(world, mode == "shuffled");
    }
    std::printf("\"dropped\": %llu}\n", static_cast<unsigned long long>(ph_dropped()));
    ph_stop();
    std::puts(ph_session_path());
    return 0;
}

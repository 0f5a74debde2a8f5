/* What the write trace costs, as JSON. Usage:
 *   trace_cost write          nanoseconds for an explicit write, and for the floor
 *   trace_cost unchanged      microseconds to compare columns that have not changed, and what they are held against
 *   trace_cost move|paced FRAMES BODIES   four floats for each body: at full speed, or at 60 Hz and dropping when full
 */
#include "frames.h"

#include <porthole.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <string>

constexpr size_t object_count = 100000;

static double median(std::vector<double> values)
{
    std::sort(values.begin(), values.end());
    return values[values.size() / 2];
}

static void time_writes(ph_world world)
{
    std::vector<double> ours, floor;
    frame_plan plan{100, std::chrono::microseconds(2000), false};
    PH_STAGE_SCOPE(world, "movement");
    for (int round = 0; round < 7; round++) {
        floor.push_back(median(time_frames(plan, [](int i) { floor_call(i); })));
        ours.push_back(median(time_frames(
            plan, [world](int i) { PH_WROTE(ph_obj(world, static_cast<uint64_t>(i)), "x", static_cast<float>(i)); })));
    }
    printf("{\"ours\": %.2f, \"floor\": %.2f", median(ours), median(floor));
}

template <class Call> static double median_us(Call call)
{
    std::vector<double> costs_us;
    for (int i = 0; i < 1000; i++) {
        auto start = std::chrono::steady_clock::now();
        call();
        costs_us.push_back(seconds_since(start) * 1e6);
    }
    return median(costs_us);
}

/* An empty stage compares its world's columns twice. */
static double time_comparison(const float *base, size_t stride, int fields)
{
    ph::world world(ph_world_open("still", PH_ROLE_STANDALONE));
    for (int i = 0; i < fields; i++) {
        ph_column_desc desc{};
        desc.world = world;
        desc.field = std::array{"a", "b", "c", "d"}[static_cast<size_t>(i)];
        desc.type = PH_F32;
        desc.base = base + i;
        desc.stride = stride;
        desc.count = object_count;
        ph_track(desc);
    }
    ph_flush();
    return median_us([&] { ph_stage_end(ph_stage_begin(world, "idle")); }) / 2;
}

static void time_unchanged()
{
    std::vector<float> values(object_count * 16, 1.5f);
    std::vector<float> copy(object_count, 1.5f);
    int (*volatile compare)(const void *, const void *, size_t) = memcmp;
    printf("{\"memcmp\": %.2f", median_us([&] { compare(values.data(), copy.data(), object_count * sizeof(float)); }));
    printf(", \"packed\": %.2f", time_comparison(values.data(), sizeof(float), 1));
    printf(", \"oneField\": %.2f", time_comparison(values.data(), 64, 1));
    printf(", \"fourFields\": %.2f", time_comparison(values.data(), 64, 4));
}

struct body {
    float x, y, vx, vy;
};

/* Each body swings about the origin at a rate of its own. */
static void move_bodies(ph_world world, int frames, size_t body_count, bool is_paced)
{
    std::vector<body> bodies(body_count);
    for (size_t i = 0; i < body_count; i++) {
        auto seed = static_cast<float>(i);
        bodies[i] = {100 * std::sin(seed), 100 * std::cos(seed * 3), 10 * std::sin(seed * 7), 10 * std::cos(seed * 5)};
    }
    for (size_t i = 0; i < 4; i++) {
        ph_column_desc desc{};
        desc.world = world;
        desc.field = std::array{"x", "y", "vx", "vy"}[i];
        desc.type = PH_F32;
        desc.base = &bodies[0].x + i;
        desc.stride = sizeof(body);
        desc.count = body_count;
        ph_track(desc);
    }
    std::vector<double> costs_ms;
    auto start = std::chrono::steady_clock::now();
    for (int frame = 0; frame < frames; frame++) {
        ph_stage stage = ph_stage_begin(world, "movement");
        for (size_t i = 0; i < body_count; i++) {
            body &it = bodies[i];
            float pull = (0.05f + static_cast<float>(i % 97) / 100) / 60;
            it = {it.x + it.vx / 60, it.y + it.vy / 60, it.vx - it.x * pull, it.vy - it.y * pull};
        }
        auto moved = std::chrono::steady_clock::now();
        ph_stage_end(stage);
        ph_tick(world);
        costs_ms.push_back(seconds_since(moved) * 1e3);
        std::this_thread::sleep_until(start + std::chrono::microseconds(is_paced ? (frame + 1) * 16667 : 0));
    }
    printf("{\"frameMs\": %.3f, \"writes\": %zu", median(costs_ms), body_count * 4 * static_cast<size_t>(frames));
}

int main(int argc, char **argv)
{
    std::string measure = argc > 1 ? argv[1] : "";
    ph_config config{};
    config.when_full = measure == "move" ? PH_WAIT : PH_DROP;
    if (ph_start(config) != PH_OK) {
        return 1;
    }
    ph_world world = ph_world_open("sim", PH_ROLE_STANDALONE);
    if (measure == "write") {
        time_writes(world);
    } else if (measure == "unchanged") {
        time_unchanged();
    } else if (argc > 3) {
        move_bodies(world, std::stoi(argv[2]), std::stoul(argv[3]), measure == "paced");
    }
    ph_stop();
    printf(", \"dropped\": %llu, \"path\": \"%s\"}\n", static_cast<unsigned long long>(ph_dropped()),
           ph_session_path());
    return 0;
}

/* What tracking 10,000 heap objects of 20 fields costs, as JSON. Usage:
 *   objects_cost unchanged      microseconds for one comparison, and for a loop of memcmp over the same objects
 *   objects_cost churn FRAMES   at 60 Hz, 10% change and 1,000 are born and die in each frame */
#include "frames.h"

#include <porthole.h>

#include <algorithm>
#include <cstring>
#include <random>
#include <string>

#include <sys/resource.h>

constexpr size_t object_count = 10000;

/* It has padding, and members that are not traced, as real ones do. */
struct monster {
    monster *next;
    monster *target;
    bool is_visible;
    float x, y, z, vx, vy, vz;
    uint8_t state;
    double angle, speed;
    void *model;
    int32_t health, armour, ammo;
    int16_t frame;
    int32_t timer, kills, team, sprite;
    void *sound;
    uint32_t flags;
};

/* clang-format off */
static const ph_field fields[] = {
    {PH_FIELD_LINK(monster, target)}, {PH_FIELD(monster, x)}, {PH_FIELD(monster, y)}, {PH_FIELD(monster, z)},
    {PH_FIELD(monster, vx)}, {PH_FIELD(monster, vy)}, {PH_FIELD(monster, vz)}, {PH_FIELD(monster, angle)},
    {PH_FIELD(monster, speed)}, {PH_FIELD(monster, health)}, {PH_FIELD(monster, armour)}, {PH_FIELD(monster, ammo)},
    {PH_FIELD(monster, timer)}, {PH_FIELD(monster, kills)}, {PH_FIELD(monster, team)}, {PH_FIELD(monster, sprite)},
    {PH_FIELD(monster, flags)}, {PH_FIELD(monster, frame)}, {PH_FIELD(monster, state)}, {PH_FIELD(monster, is_visible)},
};
/* clang-format on */

struct game {
    ph_world world = ph_world_open("sim", PH_ROLE_STANDALONE);
    ph_layout layout = PH_LAYOUT("Monster", fields);
    std::minstd_rand random{1}; /* NOLINT(cert-msc*): every run is to be the same */
    std::vector<monster *> monsters;

    monster *&any()
    {
        return monsters[random() % monsters.size()];
    }
    monster *spawn()
    {
        auto *it = new monster{};
        it->target = monsters.empty() ? nullptr : any();
        it->x = static_cast<float>(random() % 1000);
        it->y = static_cast<float>(random() % 1000);
        it->vx = it->vy = static_cast<float>(random() % 100) / 10;
        it->health = 100;
        ph_track_object(ph_in(world), layout, it);
        return it;
    }
};

static double median(std::vector<double> values)
{
    std::sort(values.begin(), values.end());
    return values[values.size() / 2];
}

template <class Call> static double microseconds_for(Call call)
{
    auto start = std::chrono::steady_clock::now();
    call();
    return seconds_since(start) * 1e6;
}

/* An empty stage compares twice, so the loop of memcmp runs twice too. */
static void time_unchanged(const game &sim)
{
    std::vector<monster> copies(object_count);
    for (size_t i = 0; i < object_count; i++) {
        memcpy(&copies[i], sim.monsters[i], sizeof(monster));
    }
    int (*volatile compare)(const void *, const void *, size_t) = memcmp;
    std::vector<double> ours_us, memcmp_us;
    for (int round = 0; round < 100; round++) {
        for (int repeat = 0; repeat < 5; repeat++) {
            ours_us.push_back(microseconds_for([&] { ph_stage_end(ph_stage_begin(sim.world, "idle")); }) / 2);
        }
        for (int repeat = 0; repeat < 10; repeat++) {
            memcmp_us.push_back(microseconds_for([&] {
                for (size_t i = 0; i < object_count; i++) {
                    compare(sim.monsters[i], &copies[i], sizeof(monster));
                }
            }));
        }
    }
    printf("{\"ours\": %.2f, \"memcmp\": %.2f", median(ours_us), median(memcmp_us));
}

/* A thread that sleeps or blocks makes a voluntary context switch. */
static long sleeps_so_far()
{
    rusage usage{};
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

static void play_frame(game &sim)
{
    ph_stage stage = ph_stage_begin(sim.world, "movement");
    for (size_t i = 0; i < object_count / 10; i++) {
        monster *it = sim.any();
        it->x += it->vx;
        it->y += it->vy;
        it->angle += 0.1;
        it->timer++;
    }
    ph_stage_end(stage);
    stage = ph_stage_begin(sim.world, "spawning");
    for (int i = 0; i < 1000; i++) {
        monster *&place = sim.any();
        ph_untrack_object(sim.world, place);
        delete place;
        place = nullptr;
        place = sim.spawn();
    }
    ph_stage_end(stage);
    ph_tick(sim.world);
}

static void churn(game &sim, int frames)
{
    std::vector<double> costs_us;
    long sleeps = 0;
    auto start = std::chrono::steady_clock::now();
    for (int frame = 0; frame < frames; frame++) {
        sleeps -= sleeps_so_far();
        costs_us.push_back(microseconds_for([&] { play_frame(sim); }));
        sleeps += sleeps_so_far();
        std::this_thread::sleep_until(start + std::chrono::microseconds((frame + 1) * 16667));
    }
    printf("{\"frameMs\": %.3f, \"sleeps\": %ld", median(costs_us) / 1000, sleeps);
}

int main(int argc, char **argv)
{
    if (ph_start(ph_config{}) != PH_OK) {
        return 1;
    }
    game sim;
    while (sim.monsters.size() < object_count) {
        sim.monsters.push_back(sim.spawn());
    }
    ph_flush();
    if (argc > 2) {
        churn(sim, std::stoi(argv[2]));
    } else {
        time_unchanged(sim);
    }
    ph_stop();
    printf(", \"dropped\": %llu}\n", static_cast<unsigned long long>(ph_dropped()));
    return 0;
}

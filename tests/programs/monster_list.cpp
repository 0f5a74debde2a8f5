/* Monsters as a C++ class in a std::list, and a random number generator. Usage: monster_list [MODE]
 *   stray   in frame 40, the stage "sight" changes the third monster's health
 *   roll    in frame 40, the stage "think" draws one more number
 *   unmap   unmaps a monster that is still tracked
 *   live    ticks until its input ends; "read-only" does so with a read-only server, and "busy" while
 *           another thread has a stage open */
#include <porthole.h>

#include <array>
#include <clocale>
#include <cstdio>
#include <list>
#include <string>
#include <thread>

#include <poll.h>
#include <sys/mman.h>

#pragma GCC diagnostic ignored "-Wpedantic" /* Designated initializers are an extension until C++20. */

static uint32_t random_state = 1;
static float gravity = 9.5f;

static uint32_t roll()
{
    random_state = random_state * 1664525u + 1013904223u;
    return random_state >> 16;
}

class entity
{
  public:
    virtual ~entity() = default;

  protected:
    int32_t x = 3 << 15; /* This is 16.16 fixed point. */
};

class monster : public entity
{
  public:
    monster(ph_world its_world, monster *its_target) : world(its_world), target(its_target)
    {
        ph_track_object(ph_in(world), layout(), this);
    }
    monster(const monster &) = delete;
    ~monster() override
    {
        ph_untrack_object(world, this);
    }
    void think()
    {
        x += static_cast<int32_t>(roll());
    }
    void hurt()
    {
        health--;
    }

  private:
    enum class mode : uint8_t { idle, chase, dead };
    struct vector3 {
        float x, y, z;
    };

    static ph_layout layout()
    {
        static const ph_field fields[] = {
            {PH_FIELD(monster, x), .scale = 1.0 / 65536, .unit = "m", .editable = true},
            {PH_FIELD(monster, health), .editable = true, .min = 0, .max = 200},
            {PH_FIELD(monster, state), .value_names = "idle,chase,dead", .editable = true},
            {PH_FIELD(monster, flags), .bit_names = "solid,shootable,flying", .editable = true},
            {PH_FIELD_VECTOR(monster, velocity, x, z), .editable = true},
            {PH_FIELD(monster, ammo)},
            {PH_FIELD_LINK(monster, target)},
        };
        static const ph_layout it = PH_LAYOUT("Monster", fields);
        return it;
    }

    ph_world world;
    std::string name = "a name that is too long to be kept in place";
    monster *target;
    int32_t health = 100;
    mode state = mode::chase;
    uint32_t flags = 3;
    vector3 velocity{};
    std::array<int16_t, 2> ammo{5, -1};
};

static void play_frame(ph_world world, std::list<monster> &monsters, const std::string &fault)
{
    {
        PH_STAGE_SCOPE(world, "think");
        if (fault == "roll") {
            roll();
        }
        for (monster &it : monsters) {
            it.think();
        }
        PH_STAGE_SCOPE(world, "sight");
        if (fault == "stray") {
            std::next(monsters.begin(), 2)->hurt();
        }
    }
    ph_tick(world);
}

static bool has_input_ended()
{
    pollfd input{0, POLLIN, 0};
    return poll(&input, 1, 5) > 0 && getchar() == EOF;
}

int main(int argc, char **argv)
{
    const std::string mode = argc > 1 ? argv[1] : "";
    setlocale(LC_ALL, "");
    ph_config config{};
    config.when_full = PH_WAIT;
    config.read_only = mode == "read-only";
    if (ph_start(config) != PH_OK) {
        return 1;
    }
    ph_world world = ph_world_open("sim", PH_ROLE_STANDALONE);
    PH_TRACK_GLOBAL(world, random_state);
    const ph_field gravity_field = {PH_GLOBAL(gravity), .editable = true};
    ph_track_global(world, &gravity_field, &gravity);
    std::list<monster> monsters;
    for (int i = 0; i < 5; i++) {
        monsters.emplace_back(world, monsters.empty() ? nullptr : &monsters.front());
    }
    printf("%s\n%s\n", ph_url(), ph_session_path());
    fflush(stdout);
    if (mode == "unmap") {
        void *page = mmap(nullptr, sizeof(monster), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        new (page) monster(world, nullptr);
        mprotect(page, sizeof(monster), PROT_NONE); /* After munmap, another thread could map the page again. */
    }
    const bool is_live = mode == "live" || mode == "read-only" || mode == "busy";
    if (mode == "busy") {
        std::thread([world] { ph_stage_begin(world, "loading"); }).join();
    }
    for (int frame = 0; is_live ? !has_input_ended() : frame < 100; frame++) {
        play_frame(world, monsters, frame == 40 ? mode : "");
    }
    monsters.clear();
    ph_stop();
    return 0;
}

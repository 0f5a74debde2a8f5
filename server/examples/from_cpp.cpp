/* Porthole in a C++ class: guards that end with their owner, and lambdas as callbacks. Written for C++17; with C++20,
 * options go straight into braces, as in ph_start({.app = "from_cpp"}). */
#include <porthole.h>

#include <cstdio>

class hero
{
  public:
    explicit hero(ph_ref self)
    {
        ph_name(self, "Player", "Hero");

        ph_provider_desc vitals{};
        vitals.owner = self;
        vitals_ = ph::provider(vitals, [this](ph_snapshot *snapshot) { ph_snap_number(snapshot, "Health", health_); });

        ph_command_desc hurt{};
        hurt.name = "hurt";
        hurt.params = "amount:float";
        hurt_ = ph::command(hurt, [this](ph_call *call) { health_ -= ph_arg_float(call, "amount"); });
    }

  private:
    double health_ = 100;
    /* Last, so that they are removed before what they use is destroyed. */
    ph::provider vitals_;
    ph::command hurt_;
};

static void play_level()
{
    const ph::world world(ph_world_open("level 1", PH_ROLE_STANDALONE));
    PH_SPAN_SCOPE(ph_in(world), "Game", "Level", "Level %d", 1);
    {
        const hero player(ph_obj(world, 1));
        ph_console_run(world, "hurt 30");
        ph_tick(world);
        ph_console_run(world, "dump");
    }
    ph_console_run(world, "hurt 30"); /* the command has gone with its hero */
    ph_console_read(
        world, [](const ph_answer *answer, void *) { std::puts(answer->output); }, nullptr);
}

int main()
{
    ph_config config{};
    config.app = "from_cpp";
    if (ph_start(config) != PH_OK) {
        std::fprintf(stderr, "%s\n", ph_last_error());
        return 1;
    }
    play_level();
    ph_stop();
    return 0;
}

// A game that goes wrong in the way that each line of stdin asks for. The comments in brackets mark lines for the
// tests.
#include <porthole.h>

#include <csignal>
#include <cstdio>
#include <dlfcn.h>
#include <iostream>
#include <string>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define NEVER_INLINE __attribute__((noinline))

static volatile int calls; // Counting after a call keeps that from becoming a jump.
static int *volatile nowhere;
static volatile sig_atomic_t child_signals;

namespace game
{

template <typename T> struct Inventory {
    __attribute__((always_inline)) void check(T slot)
    {
        PH_LOG(PH_CHANNEL_GAME, PH_ERROR, "No item in slot %d", slot); // [check]
        calls = calls + 1;
    }

    NEVER_INLINE void use(T slot)
    {
        check(slot); // [use]
        calls = calls + 1;
    }
};

} // namespace game

NEVER_INLINE static void fail_in_other_ways()
{
    PH_EVENT(ph_in(PH_DEFAULT_WORLD), "AI", "Path", PH_ERROR, "No route"); // [event]
    PH_EVENT(ph_in(PH_DEFAULT_WORLD), "AI", "Path", PH_WARNING, "Slow route");
    PH_ENSURE(ph_in(PH_DEFAULT_WORLD), calls < 0, "Too many"); // [ensure]
    ph_span span = PH_SPAN_BEGIN(ph_in(PH_DEFAULT_WORLD), "Level", "Load", "Load level");
    PH_SPAN_END(span, PH_ERROR, "Timed out");           // [span]
    PH_LOG_STACK(PH_CHANNEL_GAME, PH_INFO, "Got here"); // [asked]
    calls = calls + 1;
}

NEVER_INLINE static void flood()
{
    for (int i = 0; i < 2000; i++) {
        PH_LOG(PH_CHANNEL_GAME, PH_ERROR, "Flood %d", i);
    }
    ph_log(PH_CHANNEL_GAME, PH_ERROR, "The rare one"); // [rare]
    calls = calls + 1;
}

NEVER_INLINE static void recurse(int depth) // NOLINT(misc-no-recursion)
{
    if (depth > 0) {
        recurse(depth - 1);
    } else {
        PH_LOG(PH_CHANNEL_GAME, PH_ERROR, "Too deep");
    }
    calls = calls + 1;
}

NEVER_INLINE static void report_for_plugin(const char *text)
{
    ph_log(PH_CHANNEL_GAME, PH_ERROR, "%s", text);
    calls = calls + 1;
}

static void run_plugin(const std::string &path)
{
    void *plugin = dlopen(path.c_str(), RTLD_NOW);
    using entry = void (*)(void (*)(const char *));
    reinterpret_cast<entry>(dlsym(plugin, "run_plugin"))(report_for_plugin);
    dlclose(plugin);
}

static void fail_on_fiber()
{
    PH_LOG(PH_CHANNEL_GAME, PH_ERROR, "On a fiber"); // [fiber]
    calls = calls + 1;
}

static void run_fiber()
{
    static char stack[256 << 10];
    ucontext_t fiber;
    ucontext_t back;
    getcontext(&fiber);
    fiber.uc_stack = {stack, 0, sizeof stack};
    fiber.uc_link = &back;
    makecontext(&fiber, fail_on_fiber, 0);
    swapcontext(&back, &fiber);
}

NEVER_INLINE __attribute__((no_sanitize("undefined"))) static void play_sound()
{
    PH_ZONE("Audio");
    PH_LOG(PH_CHANNEL_GAME, PH_INFO, "The last words");
    *nowhere = 1; // [crash]
}

NEVER_INLINE static void crash()
{
    {
        PH_ZONE("Finished");
    }
    PH_ZONE("Update"); // [zone]
    play_sound();      // [play]
    calls = calls + 1;
}

static void obey(const std::string &order, const std::string &argument)
{
    if (order == "error") {
        game::Inventory<int>().use(calls);
    } else if (order == "others") {
        fail_in_other_ways();
    } else if (order == "flood") {
        flood();
    } else if (order == "recurse") {
        recurse(500);
    } else if (order == "plugin") {
        run_plugin(argument);
    } else if (order == "fiber") {
        run_fiber();
    } else if (order == "crash") {
        crash();
    } else if (order == "children") {
        std::printf("%d signals, wait gives %d, ", child_signals, waitpid(-1, nullptr, WNOHANG | __WALL));
    }
}

int main(int argc, char **)
{
    if (argc > 1) { // The game's own handler ends it on the spot.
        std::signal(SIGSEGV, [](int) { _exit(9); });
    }
    std::signal(SIGCHLD, [](int) { child_signals = child_signals + 1; });
    ph_config config = {};
    config.app = "stacks_game";
    if (ph_start(&config) != PH_OK) {
        return 1;
    }
    std::printf("%s\n%s\n", ph_url(), ph_session_path());
    std::fflush(stdout);
    for (std::string line; std::getline(std::cin, line);) {
        size_t space = line.find(' ');
        obey(line.substr(0, space), line.substr(space + 1));
        ph_tick(PH_DEFAULT_WORLD);
        std::puts("done");
        std::fflush(stdout);
    }
    ph_stop();
}

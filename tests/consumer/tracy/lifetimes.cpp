/* Uses Tracy's macros at awkward moments. The first argument names the scene. */
#include <tracy/Tracy.hpp>

#include <porthole.h>

#include <atomic>
#include <cstdlib>
#include <dlfcn.h>
#include <mutex>
#include <string>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

/* This is made before Porthole starts, and so is destroyed after anything that the start gives to atexit. */
static struct Oldest {
    ~Oldest()
    {
        if (std::getenv("STATICS") != nullptr) {
            ZoneScopedN("destructor");
        }
    }
} oldest;

static struct Early {
    Early()
    {
        if (std::getenv("STATICS") != nullptr) {
            ZoneScopedN("constructor");
        }
    }
} early;

static void outlive_main()
{
    static std::atomic<int> rounds;
    std::thread([] {
        for (;; rounds++) {
            ZoneScopedN("worker");
            TracyPlot("Rounds", 1.0);
            FrameMarkNamed("Worker");
            usleep(100);
        }
    }).detach();
    while (rounds == 0) {
        usleep(1000);
    }
}

static void race()
{
    static TracyLockable(std::mutex, mutex);
    std::vector<std::thread> threads(8);
    for (std::thread &thread : threads) {
        thread = std::thread([] {
            ZoneScopedN("racer");
            std::lock_guard<LockableBase(std::mutex)> guard(mutex);
        });
    }
    for (std::thread &thread : threads) {
        thread.join();
    }
    FrameMarkStart("Load");
    std::thread([] { FrameMarkEnd("Load"); }).join();
}

static void start_own()
{
    ph_config config = {};
    config.app = "own";
    if (ph_start(config) != PH_OK || ph_start(config) != PH_ERROR_STATE) {
        std::exit(1);
    }
    tracy::ShutdownProfiler();
    {
        ZoneScopedN("own");
    }
    ph_stop();
    ZoneScopedN("stopped");
}

static void load_twice(const char *plugin)
{
    for (int round = 0; round < 2; round++) {
        void *loaded = dlopen(plugin, RTLD_NOW);
        if (loaded == nullptr) {
            std::exit(1);
        }
        dlclose(loaded);
        ZoneScopedN("host");
        FrameMarkNamed("Shared");
    }
}

static void end_out_of_order()
{
    TracyCZoneN(outer, "outer", 1);
    TracyCZoneN(inner, "inner", 1);
    TracyCZoneEnd(outer);
    TracyCZoneEnd(inner);
    ZoneScopedN("next");
}

static void exit_in_child()
{
    ZoneScopedN("parent");
    if (fork() == 0) {
        ZoneScopedN("child");
        std::exit(0);
    }
    wait(nullptr);
}

int main(int, char **argv)
{
    std::string scene = argv[1];
    if (scene == "outlive") {
        outlive_main();
    } else if (scene == "race") {
        race();
    } else if (scene == "own") {
        start_own();
    } else if (scene == "plugin") {
        load_twice(argv[2]);
    } else if (scene == "disorder") {
        end_out_of_order();
    } else if (scene == "fork") {
        exit_in_child();
    }
}

/* A game that logs, waits for a line on stdin, and then crashes in the way that its argument names. */
#include <porthole.h>

#include <atomic>
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <stdexcept>
#include <string>
#include <sys/mman.h>
#include <sys/resource.h>
#include <thread>
#include <unistd.h>

namespace
{
sigjmp_buf escape;
volatile int sink;

void own_handler(int number, siginfo_t *info, void *)
{
    PH_LOG(PH_CHANNEL_GAME, PH_INFO, "own handler");
    ph_flush();
    printf("own handler saw %d\n", info->si_signo);
    fflush(stdout);
    signal(number, SIG_DFL);
}

void catch_signal(void (*handler)(int, siginfo_t *, void *))
{
    struct sigaction action = {};
    action.sa_sigaction = handler;
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGSEGV, &action, nullptr);
}

bool is_caught_by(void (*handler)(int, siginfo_t *, void *))
{
    struct sigaction now = {};
    sigaction(SIGSEGV, nullptr, &now);
    return now.sa_sigaction == handler;
}

void *forbidden_page()
{
    return mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}
} // namespace

namespace game
{
__attribute__((noinline)) static void touch_forbidden()
{
    *static_cast<volatile int *>(forbidden_page()) = 1;
}

/* NOLINTNEXTLINE(misc-no-recursion): the overflow is the point */
__attribute__((noinline)) static void recurse(int depth)
{
    if (sink >= 0) {
        recurse(depth + 1);
    }
    sink = depth;
}

struct save_error : std::runtime_error {
    using runtime_error::runtime_error;
};
} // namespace game

namespace
{
void on_thread(void (*run)())
{
    std::thread([run] {
        PH_LOG(PH_CHANNEL_GAME, PH_INFO, "worker");
        run();
    }).join();
}

void crash_among_chatter()
{
    static std::atomic<int> count;
    std::thread([] {
        for (;; usleep(100)) {
            PH_LOG(PH_CHANNEL_GAME, PH_INFO, "chatter %d", count++);
        }
    }).detach();
    while (count < 10) {
        usleep(100);
    }
    game::touch_forbidden();
}

void crash_with_no_room()
{
    rlimit none = {0, 0};
    setrlimit(RLIMIT_FSIZE, &none);
    signal(SIGXFSZ, SIG_IGN);
    PH_LOG(PH_CHANNEL_GAME, PH_INFO, "no room");
    game::touch_forbidden();
}

void survive()
{
    if (sigsetjmp(escape, 1) == 0) {
        game::touch_forbidden();
    }
    ph_tick(PH_DEFAULT_WORLD);
    PH_LOG(PH_CHANNEL_GAME, PH_INFO, "still a %s", PH_TYPE_NAME(game::save_error("")));
}

void crash_inside_a_record()
{
    for (const void *text : {static_cast<const void *>("fine"), static_cast<const void *>(forbidden_page())}) {
        PH_LOG(PH_CHANNEL_GAME, PH_INFO, "%s", static_cast<const char *>(text));
    }
}
} // namespace

/* NOLINTNEXTLINE(bugprone-exception-escape): one of the ways to crash */
int main(int argc, char **argv)
{
    const std::map<std::string, void (*)()> ways = {
        {"segv", game::touch_forbidden},
        {"handler", game::touch_forbidden},
        {"no-hook", game::touch_forbidden},
        {"abort", abort},
        {"overflow", [] { game::recurse(0); }},
        {"thread", [] { on_thread(game::touch_forbidden); }},
        {"thread-overflow", [] { on_thread([] { game::recurse(0); }); }},
        {"exception", [] { throw game::save_error("slot 3 is corrupt"); }},
        {"chatter", crash_among_chatter},
        {"no-room", crash_with_no_room},
        {"inside", crash_inside_a_record},
        {"survive", survive},
        {"restore", [] {}},
    };
    const std::string way = argc > 1 ? argv[1] : "segv";
    rlimit no_core = {0, 0};
    setrlimit(RLIMIT_CORE, &no_core);
    if (way == "handler" || way == "restore") {
        catch_signal(own_handler);
    } else if (way == "survive") {
        catch_signal([](int, siginfo_t *, void *) { siglongjmp(escape, 1); });
    }
    ph_config config = {};
    config.app = "crash";
    config.no_crash_hook = way == "no-hook";
    ph_start(config);
    printf("%s\n%s\n", ph_url(), ph_session_path());
    fflush(stdout);
    getchar();
    for (int i = 0; i < 500; i++) {
        PH_LOG(PH_CHANNEL_GAME, PH_INFO, "line %d", i);
    }
    ways.at(way)();
    bool was_own = is_caught_by(own_handler);
    ph_stop();
    printf("own handler before stop %d, after %d\n", was_own, is_caught_by(own_handler));
    return 0;
}

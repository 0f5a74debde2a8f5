/* A game for Windows that logs, and then obeys each line on stdin. With an argument, it has crash handlers of its own.
 */
#include <porthole.h>

#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

enum { OWN_EXIT_CODE = 42 };

static char *forbidden;
static bool mends_faults;
static volatile int sink;

static void say(const char *line)
{
    puts(line);
    fflush(stdout);
}

static LONG WINAPI own_filter(EXCEPTION_POINTERS *caught)
{
    (void)caught;
    if (mends_faults && VirtualProtect(forbidden, 1, PAGE_READWRITE, &(DWORD){0})) {
        return EXCEPTION_CONTINUE_EXECUTION;
    }
    ExitProcess(OWN_EXIT_CODE);
}

static void own_abort_handler(int number)
{
    (void)number;
    _Exit(OWN_EXIT_CODE);
}

__declspec(noinline) static void touch_forbidden(void)
{
    *(volatile char *)forbidden = 1; /* the line of the crash */
}

static void exit_while_sampled(void)
{
    for (DWORD start = GetTickCount(); GetTickCount() - start < 50;) {
        ph_tick(PH_DEFAULT_WORLD);
    }
    ExitProcess(OWN_EXIT_CODE);
}

/* NOLINTNEXTLINE(misc-no-recursion): the overflow is the point */
__declspec(noinline) static void recurse(void)
{
    if (sink >= 0) {
        recurse();
    }
    sink = 0;
}

/* Windows moves a guard page down a stack as it grows, and stops where the room kept for a handler begins. Wine does
 * so too, but only once there is such a page above that room. */
static void overflow(void)
{
    MEMORY_BASIC_INFORMATION stack = {0};
    VirtualQuery(&stack, &stack, sizeof stack);
    VirtualAlloc((char *)stack.AllocationBase + (256 << 10), 1, MEM_COMMIT, PAGE_READWRITE | PAGE_GUARD);
    recurse();
}

static DWORD WINAPI work(void *overflows)
{
    PH_LOG(PH_CHANNEL_GAME, PH_INFO, "worker");
    if (overflows != NULL) {
        overflow();
    }
    return 0;
}

static void run_worker(void *overflows)
{
    HANDLE thread = CreateThread(NULL, 0, work, overflows, 0, NULL);
    WaitForSingleObject(thread, INFINITE);
    CloseHandle(thread);
}

static void overflow_on_thread(void)
{
    run_worker(&forbidden);
}

/* More than the journal has chunks, so each has to give its own back. */
static void run_many_workers(void)
{
    for (int i = 0; i < 300; i++) {
        run_worker(NULL);
    }
}

static void survive(void)
{
    mends_faults = true;
    touch_forbidden();
}

static void crash_on_abort(void)
{
    abort();
}

static void log_in_german(void)
{
    char own[16];
    setlocale(LC_ALL, "German");
    PH_LOG(PH_CHANNEL_GAME, PH_INFO, "%g m", 2.5);
    ph_flush();
    snprintf(own, sizeof own, "%s", localeconv()->decimal_point);
    say(own);
}

static void log_error(void)
{
    PH_LOG(PH_CHANNEL_GAME, PH_ERROR, "No route"); /* the line of the error */
    ph_flush();
}

/* It ends when the test says so. */
__declspec(noinline) static void find_route(void)
{
    ph_tick(PH_DEFAULT_WORLD);
    while (GetFileAttributesA("route-found") == INVALID_FILE_ATTRIBUTES) {
        for (int i = 0; i < 10000000; i++) {
            sink = i;
        }
    }
}

static void stop(void)
{
    ph_stop();
    say(SetUnhandledExceptionFilter(NULL) == own_filter && signal(SIGABRT, SIG_DFL) == own_abort_handler ? "restored"
                                                                                                         : "stopped");
}

static const struct {
    const char *order;
    void (*run)(void);
} orders[] = {
    {"fault\n", touch_forbidden},
    {"overflow\n", overflow},
    {"thread-overflow\n", overflow_on_thread},
    {"abort\n", crash_on_abort},
    {"survive\n", survive},
    {"workers\n", run_many_workers},
    {"german\n", log_in_german},
    {"stop\n", stop},
    {"error\n", log_error},
    {"loop\n", find_route},
    {"exit\n", exit_while_sampled},
};

int main(int argc, char **argv)
{
    (void)argv;
    forbidden = VirtualAlloc(NULL, 1, MEM_COMMIT | MEM_RESERVE, PAGE_NOACCESS);
    if (argc > 1) {
        SetUnhandledExceptionFilter(own_filter);
        signal(SIGABRT, own_abort_handler);
    }
    if (ph_start(&(ph_config){.app = "windows", .journal_bytes = 1 << 20}) != PH_OK) {
        say(ph_last_error());
        return 1;
    }
    PH_EVENT(ph_in(PH_DEFAULT_WORLD), "Game", "Life", PH_INFO, "begun");
    say(ph_url());
    say(ph_session_path());
    for (char line[64]; fgets(line, sizeof line, stdin) != NULL;) {
        for (int i = 0; i < 500; i++) {
            PH_LOG(PH_CHANNEL_GAME, PH_INFO, "line %d", i);
        }
        if (strcmp(line, "kill\n") == 0) {
            TerminateProcess(GetCurrentProcess(), OWN_EXIT_CODE);
        }
        for (size_t i = 0; i < sizeof orders / sizeof *orders; i++) {
            if (strcmp(line, orders[i].order) == 0) {
                orders[i].run();
            }
        }
        ph_tick(PH_DEFAULT_WORLD);
        ph_flush();
        say("done");
    }
    ph_stop();
    return 0;
}

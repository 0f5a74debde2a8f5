/* A game for Windows with tracked objects, zones and a button. It ticks by itself, and answers each line on stdin once
 * its effect is in the session file. With arguments it prints them, and then hurts a bot in every frame for good. */
#include <porthole.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

#include <shellapi.h>

#define WORLD PH_DEFAULT_WORLD

enum { BOTS = 2, FRAME_MS = 5, STORM_WRITES = 1000000, COLLECTED_CATCHES = 25, OWN_ERROR = 1234 };

typedef struct bot {
    volatile int32_t health;
    volatile int32_t armor;
    volatile float place[3];
} bot;

static const ph_field fields[] = {
    {PH_FIELD(bot, health), .editable = true}, {PH_FIELD(bot, armor)}, {PH_FIELD(bot, place)}};

static bot *bots[BOTS];
static volatile uint64_t seed;
static volatile BOOL is_collecting;
static ph_stage jobs;
static HANDLE job_is_posted;
static HANDLE old_thread;
static HANDLE order_is_read;
static HANDLE order_is_done;
static char order[64];
static const char *answer;

__declspec(noinline) static void hurt(bot *it)
{
    it->health -= 10; /* the hurt */
}

static void fight(void)
{
    ph_stage stage = ph_stage_begin(WORLD, "fight");
    SetLastError(OWN_ERROR);
    bots[0]->armor += 1;
    hurt(bots[1]);
    hurt(bots[0]);
    answer = GetLastError() == OWN_ERROR ? "ok" : "the last error has changed";
    ph_stage_end(stage);
}

static DWORD WINAPI poison(void *event)
{
    if (event != NULL) {
        WaitForSingleObject(event, INFINITE);
    }
    ph_stage_enter(jobs);
    bots[0]->health -= 1; /* the poison */
    ph_stage_leave(jobs);
    return 0;
}

static void poison_on_old_thread(void)
{
    jobs = ph_stage_begin(WORLD, "old jobs");
    SetEvent(job_is_posted);
    WaitForSingleObject(old_thread, INFINITE);
    ph_stage_end(jobs);
}

static void poison_on_new_thread(void)
{
    jobs = ph_stage_begin(WORLD, "new jobs");
    HANDLE thread = CreateThread(NULL, 0, poison, NULL, 0, NULL);
    WaitForSingleObject(thread, INFINITE);
    CloseHandle(thread);
    ph_stage_end(jobs);
}

static void kill_bot(void)
{
    ph_untrack_object(WORLD, bots[0]);
    hurt(bots[0]);
}

static void jump(void)
{
    bots[0]->place[2] = 1.5f;
}

static void storm(void)
{
    for (int i = 0; i < STORM_WRITES; i++) {
        seed = seed + 1;
    }
}

static void catch_from_c(void)
{
    ph_catch(ph_obj(WORLD, 1), "health");
    hurt(bots[0]);
    ph_uncatch(ph_obj(WORLD, 1), "health");
    hurt(bots[0]);
}

/* A garbage collector stops the world like this. */
static DWORD WINAPI collect_garbage(void *thread)
{
    while (is_collecting) {
        CONTEXT context = {.ContextFlags = CONTEXT_CONTROL};
        SuspendThread(thread);
        GetThreadContext(thread, &context);
        ResumeThread(thread);
        SwitchToThread();
    }
    return 0;
}

static void catch_beside_collector(void)
{
    is_collecting = TRUE;
    HANDLE self = OpenThread(THREAD_SUSPEND_RESUME | THREAD_GET_CONTEXT, FALSE, GetCurrentThreadId());
    HANDLE collector = CreateThread(NULL, 0, collect_garbage, self, 0, NULL);
    for (int i = 0; i < COLLECTED_CATCHES; i++) {
        if (ph_catch(ph_obj(WORLD, 1), "health") != PH_OK) {
            answer = ph_last_error();
        }
        ph_uncatch(ph_obj(WORLD, 1), "health");
    }
    is_collecting = FALSE;
    WaitForSingleObject(collector, INFINITE);
    CloseHandle(collector);
    CloseHandle(self);
}

/* A library that hooks functions may do it with a breakpoint of the processor's. */
static LONG WINAPI run_hook(EXCEPTION_POINTERS *caught)
{
    answer = "ok";
    caught->ContextRecord->ContextFlags |= CONTEXT_DEBUG_REGISTERS;
    caught->ContextRecord->Dr7 = 0;
    return EXCEPTION_CONTINUE_EXECUTION;
}

static void call_hooked_function(void)
{
    answer = "the hook did not run";
    void *handler = AddVectoredExceptionHandler(FALSE, run_hook);
    CONTEXT context = {.ContextFlags = CONTEXT_DEBUG_REGISTERS, .Dr0 = (uintptr_t)hurt, .Dr7 = 1};
    SetThreadContext(GetCurrentThread(), &context);
    void (*volatile hooked)(bot *) = hurt;
    hooked(bots[1]);
    RemoveVectoredExceptionHandler(handler);
}

static void restart(void)
{
    ph_stop();
    hurt(bots[0]);
    ph_start(&(ph_config){.app = "objects"});
    ph_track_object(ph_in(WORLD), PH_LAYOUT("Bot", fields), bots[0]);
    catch_from_c();
    answer = ph_session_path();
}

static DWORD WINAPI record_zones(void *thread_name)
{
    ph_thread_name(thread_name);
    PH_ZONE_BEGIN("update");
    for (int i = 0; i < 1000; i++) {
        PH_ZONE_BEGIN("think");
        PH_ZONE_END();
    }
    PH_ZONE_END();
    return 0;
}

static void record_zones_on_two_threads(void)
{
    HANDLE thread = CreateThread(NULL, 0, record_zones, "Worker", 0, NULL);
    record_zones("Main");
    WaitForSingleObject(thread, INFINITE);
    CloseHandle(thread);
}

static const struct {
    const char *name;
    void (*run)(void);
} orders[] = {
    {"fight\n", fight},
    {"old\n", poison_on_old_thread},
    {"new\n", poison_on_new_thread},
    {"kill\n", kill_bot},
    {"jump\n", jump},
    {"storm\n", storm},
    {"c\n", catch_from_c},
    {"collector\n", catch_beside_collector},
    {"hook\n", call_hooked_function},
    {"restart\n", restart},
    {"zones\n", record_zones_on_two_threads},
};

static void describe(ph_snapshot *snapshot, void *unused)
{
    (void)unused;
    if (ph_snap_button(snapshot, "Heal")) {
        bots[0]->health = 100;
    }
}

static void set_up(void)
{
    for (int i = 0; i < BOTS; i++) {
        bots[i] = calloc(1, sizeof(bot));
        bots[i]->health = 100;
        ph_track_object(ph_in(WORLD), PH_LAYOUT("Bot", fields), bots[i]);
    }
    ph_track_global(WORLD, &(ph_field){.name = "seed", .type = PH_U64}, (const void *)&seed);
    ph_provider_add(&(ph_provider_desc){.owner = ph_obj(WORLD, 1), .gather = describe});
    job_is_posted = CreateEventW(NULL, FALSE, FALSE, NULL);
    old_thread = CreateThread(NULL, 0, poison, job_is_posted, 0, NULL);
}

static void say(const char *line)
{
    puts(line);
    fflush(stdout);
}

/* main gets its arguments in the code page, which loses most characters. */
static void say_arguments(void)
{
    int count = 0;
    wchar_t **arguments = CommandLineToArgvW(GetCommandLineW(), &count);
    for (int i = 1; i < count; i++) {
        char text[256];
        WideCharToMultiByte(CP_UTF8, 0, arguments[i], -1, text, sizeof text, NULL, NULL);
        printf("argument <%s>\n", text);
    }
    fflush(stdout);
}

static DWORD WINAPI read_orders(void *unused)
{
    (void)unused;
    while (fgets(order, sizeof order, stdin) != NULL) {
        SignalObjectAndWait(order_is_read, order_is_done, INFINITE, FALSE);
    }
    order[0] = '\0';
    SetEvent(order_is_read);
    return 0;
}

static void obey_orders(void)
{
    order_is_read = CreateEventW(NULL, FALSE, FALSE, NULL);
    order_is_done = CreateEventW(NULL, FALSE, FALSE, NULL);
    CloseHandle(CreateThread(NULL, 0, read_orders, NULL, 0, NULL));
    for (;; ph_tick(WORLD)) {
        if (WaitForSingleObject(order_is_read, FRAME_MS) == WAIT_TIMEOUT) {
            continue;
        }
        if (order[0] == '\0') {
            return;
        }
        answer = "ok";
        for (size_t i = 0; i < sizeof orders / sizeof *orders; i++) {
            if (strcmp(order, orders[i].name) == 0) {
                orders[i].run();
            }
        }
        ph_tick(WORLD);
        ph_flush();
        say(answer);
        SetEvent(order_is_done);
    }
}

int main(int argc, char **argv)
{
    (void)argv;
    if (ph_start(&(ph_config){.app = "objects"}) != PH_OK) {
        say(ph_last_error());
        return 1;
    }
    set_up();
    ph_tick(WORLD);
    ph_flush();
    say(ph_url());
    say(ph_session_path());
    if (argc > 1) {
        say_arguments();
        for (;; Sleep(FRAME_MS)) {
            fight();
            ph_tick(WORLD);
        }
    }
    obey_orders();
    ph_stop();
    return 0;
}

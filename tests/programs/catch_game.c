/* A game whose fields are there to be caught. It takes orders from stdin, one a line, and answers each with a line once
 * its effect is in the session file. The worlds "server" and "client" each have three bots, with the ids 1 to 3. With
 * the argument `hurt` it takes no orders, hurts a bot in every frame, and never ends, unless a number of frames
 * follows. */
#include <porthole.h>

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/wait.h>
#include <unistd.h>

#define NOT_INLINED __attribute__((noinline))

enum { BOTS = 3, FRAME_MS = 5, STORM_WRITES = 2000000, UNTRACED_WRITES = 20 };

typedef struct bot {
    struct bot *target;
    volatile int32_t health;
    volatile int32_t armor; /* It shares eight aligned bytes with `health`. */
    volatile uint8_t mood;
    volatile uint8_t ammo;
    volatile float place[3];
} bot;

static const ph_field fields[] = {
    {PH_FIELD_LINK(bot, target)}, {PH_FIELD(bot, health)},
    {PH_FIELD(bot, armor)},       {PH_FIELD(bot, mood), .value_names = "calm,angry"},
    {PH_FIELD(bot, ammo)},        {PH_FIELD(bot, place)},
};

static ph_world worlds[2];
static bot *all_bots[2][BOTS];
static bot **const bots = all_bots[0];
static volatile uint64_t seed;
static atomic_int cut_short, traps, child_signals;
static char answer[1024];

NOT_INLINED static void hurt(bot *it)
{
    it->health -= 10; /* the hurt */
}

NOT_INLINED static void *poison(void *stage)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    ph_stage_enter(*(ph_stage *)stage);
    bots[0]->health -= 1; /* the poison */
    ph_stage_leave(*(ph_stage *)stage);
    return NULL;
}

static void fight(void)
{
    PH_STAGE_SCOPE(worlds[0], "fight");
    bots[0]->armor += 1;
    hurt(bots[1]);
    hurt(all_bots[1][0]);
    hurt(bots[0]);
}

static void start_thread(void)
{
    ph_stage stage = ph_stage_begin(worlds[0], "jobs");
    pthread_t thread;
    pthread_create(&thread, NULL, poison, &stage);
    pthread_join(thread, NULL);
    ph_stage_end(stage);
}

static void change_the_rest(void)
{
    bots[0]->mood = 1;
    bots[0]->ammo = 9;
    bots[0]->place[2] = 1.5f;
    bots[0]->target = bots[1];
    seed = UINT64_MAX;
}

static void move(void)
{
    bot *old = bots[0];
    bots[0] = memcpy(malloc(sizeof *old), old, sizeof *old);
    ph_move_object(worlds[0], old, bots[0]);
    hurt(old);
    free(old);
}

static void kill_bot(void)
{
    ph_untrack_object(worlds[0], bots[0]);
    hurt(bots[0]);
}

static void storm(void)
{
    for (int i = 0; i < STORM_WRITES; i++) {
        seed = seed + 1;
    }
}

static void crash(void)
{
    hurt(bots[0]);
    kill(getpid(), SIGKILL);
}

/* The writes come before another tracer can take over. */
static void kill_tracer(void)
{
    char line[256];
    int tracer = 0;
    FILE *status = fopen("/proc/self/status", "r");
    while (fgets(line, sizeof line, status) != NULL) {
        if (strncmp(line, "TracerPid:", strlen("TracerPid:")) == 0) {
            tracer = (int)strtol(line + strlen("TracerPid:"), NULL, 10);
        }
    }
    fclose(status);
    if (tracer <= 0 || kill(tracer, SIGKILL) != 0) {
        strcpy(answer, "no tracer");
    }
    for (int i = 0; i < UNTRACED_WRITES; i++) {
        bots[0]->armor += 1;
    }
}

static void fork_child(void)
{
    pid_t child = fork();
    if (child == 0) {
        hurt(bots[0]);
        _exit(7);
    }
    int status = 0;
    waitpid(child, &status, 0);
    snprintf(answer, sizeof answer, "%d", WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status));
}

static void close_world(void)
{
    ph_world_close(worlds[0]);
    worlds[0] = ph_world_open("next", PH_ROLE_SERVER);
    hurt(bots[0]);
}

static void catch_from_c(void)
{
    ph_catch(ph_obj(worlds[0], 1), "health");
    hurt(bots[0]);
    ph_uncatch(ph_obj(worlds[0], 1), "health");
    hurt(bots[0]);
    ph_catch(ph_obj(worlds[0], 9), "health");
    snprintf(answer, sizeof answer, "%s", ph_last_error());
}

/* What the game would notice if a catch got in its way. */
static void check(void)
{
    raise(SIGTRAP);
    bool has_child = waitpid(-1, NULL, WNOHANG) >= 0;
    snprintf(answer, sizeof answer, "cut short %d, traps %d, children %d, SIGCHLD %d", atomic_load(&cut_short),
             atomic_exchange(&traps, 0), has_child, atomic_load(&child_signals));
}

static const struct {
    const char *name;
    void (*run)(void);
} orders[] = {
    {"fight\n", fight},   {"thread\n", start_thread}, {"rest\n", change_the_rest}, {"move\n", move},
    {"kill\n", kill_bot}, {"storm\n", storm},         {"crash\n", crash},          {"fork\n", fork_child},
    {"check\n", check},   {"close\n", close_world},   {"c\n", catch_from_c},       {"orphan\n", kill_tracer},
};

/* The kernel restarts neither of these by itself after a stop. */
static void *sleep_for_good(void *uses_epoll)
{
    int waiting = epoll_create1(0);
    sigset_t never;
    sigemptyset(&never);
    sigaddset(&never, SIGUSR2);
    for (;;) {
        struct epoll_event event;
        int result = uses_epoll != NULL ? epoll_wait(waiting, &event, 1, -1) : sigwaitinfo(&never, NULL);
        atomic_fetch_add(&cut_short, result < 0);
    }
    return NULL;
}

static void count_signal(int number)
{
    atomic_fetch_add(number == SIGTRAP ? &traps : &child_signals, 1);
}

static void set_up(void)
{
    ph_layout layout = PH_LAYOUT("Bot", fields);
    for (int w = 0; w < 2; w++) {
        worlds[w] = ph_world_open(w == 0 ? "server" : "client", w == 0 ? PH_ROLE_SERVER : PH_ROLE_CLIENT);
        for (int i = 0; i < BOTS; i++) {
            all_bots[w][i] = calloc(1, sizeof(bot));
            all_bots[w][i]->health = 100;
            ph_track_object(ph_in(worlds[w]), layout, all_bots[w][i]);
        }
    }
    ph_name(ph_obj(worlds[0], 1), "Bot", "Ada");
    ph_track_global(worlds[0], &(ph_field){.name = "seed", .type = PH_U64}, (const void *)&seed);
    for (int i = 0; i < 2; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, sleep_for_good, i == 0 ? &thread : NULL);
        pthread_detach(thread);
    }
}

static void tick(void)
{
    ph_tick(worlds[0]);
    ph_tick(worlds[1]);
}

int main(int argc, char **argv)
{
    sigaction(SIGTRAP, &(struct sigaction){.sa_handler = count_signal}, NULL);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = count_signal, .sa_flags = SA_RESTART}, NULL);
    if (ph_start(&(ph_config){.app = "catch"}) != PH_OK) {
        fprintf(stderr, "%s\n", ph_last_error());
        return 1;
    }
    set_up();
    tick();
    ph_flush();
    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("%s\n%s\n", ph_url(), ph_session_path());
    if (argc > 1 && strcmp(argv[1], "hurt") == 0) {
        for (long left = argc > 2 ? strtol(argv[2], NULL, 10) : -1; left != 0; left--) {
            fight();
            tick();
            poll(NULL, 0, FRAME_MS);
        }
        ph_stop();
        return 0;
    }
    for (char order[32];; tick()) {
        if (poll(&(struct pollfd){.fd = 0, .events = POLLIN}, 1, FRAME_MS) <= 0) {
            continue;
        }
        if (fgets(order, sizeof order, stdin) == NULL) {
            break;
        }
        strcpy(answer, "ok");
        for (size_t i = 0; i < sizeof orders / sizeof *orders; i++) {
            if (strcmp(order, orders[i].name) == 0) {
                orders[i].run();
            }
        }
        tick();
        ph_flush();
        puts(answer);
    }
    ph_stop();
    return 0;
}

/* A game that ticks, and does what each line of stdin says, answering with a line.
 * Usage: scripted_game [wait] [small] [hostile]
 *   wait: PH_WAIT   small: a 1 MiB journal   hostile: the environment's locale, rounding up, and floating-point traps
 */
#include <porthole.h>

#include <dlfcn.h>
#include <fenv.h>
#include <locale.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static ph_world world;
static bool is_hung;
static long recorded;
static void *plugin;
static _Atomic long wall_clock_shift_s;

/* Stands in for the C library's, so that the wall clock can jump for this process alone. */
int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    int result = (int)syscall(SYS_clock_gettime, clock_id, tp);
    tp->tv_sec += clock_id == CLOCK_REALTIME ? wall_clock_shift_s : 0;
    return result;
}

static void gather(ph_snapshot *snapshot, void *user)
{
    (void)user;
    ph_snap_number(snapshot, "Half", 0.5);
    ph_snap_text(snapshot, "Recorded", "%ld and %.2f", recorded, 0.125);
    PH_EVENT(ph_in(world), "Provider", "Inside", PH_INFO, "a provider may record");
    ph_poll(world);
}

static void record_text(const char *text)
{
    ph_forget(ph_obj(world, 7));
    ph_name(ph_obj(world, 7), text, text);
    ph_event(ph_obj(world, 7), text, text, PH_WARNING, "%s", text);
    ph_report_finish(ph_report_begin(ph_in(world), text, text, text), PH_RESULT_FAILURE);
}

static void record_burst(const char *count)
{
    for (long left = strtol(count, NULL, 10); left > 0; left--) {
        PH_EVENT(ph_in(world), "Burst", "Burst", PH_INFO, "%ld at %.2f, %g", recorded++, 0.125, 1.5);
    }
}

static void name_objects(const char *count)
{
    char name[32];
    for (long id = strtol(count, NULL, 10); id > 0; id--) {
        snprintf(name, sizeof name, "Object %ld", id);
        ph_name(ph_obj(world, (uint64_t)id), "Thing", name);
    }
}

static void flush(const char *unused)
{
    (void)unused;
    ph_flush();
}

static void hang(const char *whether)
{
    is_hung = strcmp(whether, "no") != 0;
}

static void shift_clock(const char *seconds)
{
    wall_clock_shift_s = strtol(seconds, NULL, 10);
}

static void record_in_child(const char *unused)
{
    (void)unused;
    pid_t child = fork();
    if (child == 0) {
        record_burst("1000");
        ph_tick(world);
        ph_flush();
        ph_stop();
        _exit(0);
    }
    waitpid(child, NULL, 0);
}

static void call_plugin(const char *name)
{
    void (*function)(ph_world);
    void *address = dlsym(plugin, name);
    memcpy((void *)&function, (const void *)&address, sizeof function);
    function(world);
}

static void load_plugin(const char *path)
{
    plugin = dlopen(path, RTLD_NOW);
    call_plugin("plugin_load");
}

static void unload_plugin(const char *unused)
{
    (void)unused;
    call_plugin("plugin_unload");
    dlclose(plugin);
}

static const struct {
    const char *word;
    void (*run)(const char *rest);
} orders[] = {
    {"text", record_text},     {"burst", record_burst}, {"names", name_objects},
    {"flush", flush},          {"hang", hang},          {"clock", shift_clock},
    {"fork", record_in_child}, {"load", load_plugin},   {"unload", unload_plugin},
};

/* The answer is how many records have been dropped, the decimal point, and whether rounding is still upward. */
static void obey(char *line)
{
    line[strcspn(line, "\n")] = '\0';
    size_t size = strcspn(line, " ");
    for (size_t i = 0; i < sizeof orders / sizeof orders[0]; i++) {
        if (strlen(orders[i].word) == size && strncmp(line, orders[i].word, size) == 0) {
            orders[i].run(line + size + (line[size] == ' '));
        }
    }
    printf("%llu %s %d\n", (unsigned long long)ph_dropped(), localeconv()->decimal_point, fegetround() == FE_UPWARD);
    fflush(stdout);
}

int main(int argc, char **argv)
{
    ph_config config = {.app = "scripted", .build = "1.2"};
    for (int i = 1; i < argc; i++) {
        config.when_full = strcmp(argv[i], "wait") == 0 ? PH_WAIT : config.when_full;
        config.journal_bytes = strcmp(argv[i], "small") == 0 ? 1 << 20 : config.journal_bytes;
        if (strcmp(argv[i], "hostile") == 0) {
            setlocale(LC_ALL, "");
            fesetround(FE_UPWARD);
            feenableexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW);
        }
    }
    if (ph_start(&config) != PH_OK) {
        fprintf(stderr, "%s\n", ph_last_error());
        return 1;
    }
    world = ph_world_open("server", PH_ROLE_SERVER);
    ph_provider_add(&(ph_provider_desc){.owner = ph_in(world), .name = "State", .gather = gather});
    ph_tick(world);
    printf("%s\n%s\n", ph_url(), ph_session_path());
    fflush(stdout);
    setvbuf(stdin, NULL, _IONBF, 0);
    for (char line[4096];; ph_tick(is_hung ? PH_NO_WORLD : world)) {
        if (poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 10) > 0) {
            if (fgets(line, sizeof line, stdin) == NULL) {
                break;
            }
            obey(line);
        }
    }
    ph_stop();
    return 0;
}

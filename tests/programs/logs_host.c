/* A game that logs what its stdin says, and answers each command with one line. */
#include <porthole.h>

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { THREADS = 4 };

static ph_log_output output;
static sem_t gate;
static sem_t entered;
static atomic_bool is_gated;

static void note_call(const ph_log_entry *entry, void *user)
{
    if (atomic_exchange(&is_gated, false)) {
        sem_post(&entered);
        sem_wait(&gate);
    }
    fprintf(user, "%s|%d|%s|%llu|%s\n", entry->channel_name, (int)entry->severity, entry->object_name,
            (unsigned long long)entry->dropped, entry->text);
    if (strcmp(entry->text, "call back") == 0) {
        PH_LOG(PH_CHANNEL_GAME, PH_INFO, "from the output");
        ph_flush();
        ph_log_flush(10000);
    } else if (strcmp(entry->text, "remove yourself") == 0) {
        ph_log_output_remove(output);
    }
}

static void note_push(void *user)
{
    fputs("push\n", user);
}

static void note_pop(void *user)
{
    fputs("pop\n", user);
}

/* Its calls go to stderr, which the file size limit does not touch. */
static void add_output(const char *channel)
{
    output = ph_log_output_add(
        &(ph_log_output_desc){(ph_log_channel)strtol(channel, NULL, 10), note_call, note_push, note_pop, stderr});
}

static void remove_output(const char *unused)
{
    (void)unused;
    ph_log_output_remove(output);
}

static void block_output(const char *unused)
{
    (void)unused;
    is_gated = true;
    PH_LOG(PH_CHANNEL_GAME, PH_INFO, "blocked here");
    ph_flush();
    sem_wait(&entered);
}

static void release_output(const char *unused)
{
    (void)unused;
    sem_post(&gate);
}

static void *release_later(void *unused)
{
    usleep(1200 * 1000); /* longer than removal waits for lines that are only queued */
    sem_post(&gate);
    return unused;
}

static void remove_while_blocked(const char *unused)
{
    pthread_t thread;
    pthread_create(&thread, NULL, release_later, NULL);
    remove_output(unused);
    fputs("removed\n", stderr);
    pthread_join(thread, NULL);
}

static void info(const char *text)
{
    PH_LOG(PH_CHANNEL_GAME, PH_INFO, "%s", text);
}

static ph_severity many_severity = PH_INFO;

static void many(const char *count)
{
    static long number;
    for (long end = number + strtol(count, NULL, 10); number < end; number++) {
        PH_LOG(PH_CHANNEL_GAME, many_severity, "line %ld", number);
    }
}

static void many_warnings(const char *count)
{
    many_severity = PH_WARNING;
    many(count);
    many_severity = PH_INFO;
}

static void fill_journal(const char *unused)
{
    (void)unused;
    for (uint64_t dropped = ph_dropped(); ph_dropped() == dropped;) {
        PH_EVENT(ph_in(PH_DEFAULT_WORLD), "Test", "Filler", PH_INFO, "filler");
    }
}

static void *load_asset(void *argument)
{
    int id = *(const int *)argument;
    for (int i = 0; i < 50; i++) {
        PH_LOG(PH_CHANNEL_CORE, PH_INFO, "%d %d 0", id, i);
        PH_LOG_SCOPE();
        PH_LOG(PH_CHANNEL_CORE, PH_INFO, "%d %d 1", id, i);
    }
    return NULL;
}

static void threads(const char *unused)
{
    (void)unused;
    pthread_t started[THREADS];
    int ids[THREADS];
    for (int i = 0; i < THREADS; i++) {
        ids[i] = i;
        pthread_create(&started[i], NULL, load_asset, &ids[i]);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(started[i], NULL);
    }
}

static void scene(const char *unused)
{
    (void)unused;
    ph_log_channel net = ph_log_channel_add(&(ph_log_channel_desc){"Network", "NET", "globe"});
    ph_ref bot = ph_obj(PH_DEFAULT_WORLD, 3);
    ph_name(bot, "Bot", "Blue 3");
    PH_LOG(PH_CHANNEL_CORE, PH_INFO, "Engine started");
    PH_LOG(PH_CHANNEL_GAME, PH_INFO, "Loading %s", "level 1");
    ph_log_push();
    PH_LOG(PH_CHANNEL_GAME, PH_INFO, "Loading textures");
    ph_log_push();
    PH_LOG(PH_CHANNEL_GAME, PH_WARNING, "Texture %d is missing", 7);
    ph_log_pop();
    PH_LOG_OBJECT(bot, PH_CHANNEL_GAME, PH_INFO, "Spawned");
    ph_log_pop();
    PH_LOG(net, PH_ERROR, "Lost <b>peer</b>\nafter %d tries", 3);
    PH_LOG(PH_CHANNEL_EDITOR, PH_INFO, "Saved");
}

static void odd_calls(const char *unused)
{
    (void)unused;
    ph_log_pop();
    PH_LOG(200, PH_INFO, "no such channel");
    PH_LOG_OBJECT(ph_obj(PH_NO_WORLD, 1), PH_CHANNEL_GAME, PH_INFO, "no such world");
    PH_LOG_OBJECT(ph_obj(PH_DEFAULT_WORLD, UINT64_MAX), PH_CHANNEL_GAME, PH_INFO, "no name");
    ph_log(PH_CHANNEL_GAME, PH_INFO, "%s", "a\r\nGAME fake \033[2J\xff\n");
    ph_log_text(NULL, ph_in(PH_DEFAULT_WORLD), PH_CHANNEL_GAME, PH_INFO, "100% cut here", 4);
    for (int i = 0; i < 1000; i++) {
        ph_log_push();
    }
    info("deep");
    for (int i = 0; i < 1000; i++) {
        ph_log_pop();
    }
    info("back");
}

static void ensure(const char *unused)
{
    (void)unused;
    int evaluated = 0;
    int held = 0;
    for (int i = 0; i < 6; i++) {
        held += PH_ENSURE(ph_obj(PH_DEFAULT_WORLD, 3), ++evaluated % 2 == 0, "at %d%%", i);
    }
    printf("%d %d ", evaluated, held);
}

static void channel(const char *name)
{
    const char *short_id = strchr(name, ',');
    ph_log_channel added = ph_log_channel_add(&(ph_log_channel_desc){name, short_id ? short_id + 1 : NULL, NULL});
    printf("%u %s", added, added == 0 ? ph_last_error() : "");
}

static void limit_files(const char *size)
{
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    limit.rlim_cur = *size != '\0' ? (rlim_t)strtol(size, NULL, 10) : limit.rlim_max;
    setrlimit(RLIMIT_FSIZE, &limit);
}

static void flush(const char *timeout_ms)
{
    printf("%s", ph_log_flush(*timeout_ms != '\0' ? (int)strtol(timeout_ms, NULL, 10) : 30000) ? "done" : "late");
}

static void open_world(const char *name)
{
    ph_world_open(name, PH_ROLE_SERVER);
}

static void indent(const char *count)
{
    PH_LOG_SCOPE();
    many(count);
}

static void count_dropped(const char *unused)
{
    (void)unused;
    printf("%llu", (unsigned long long)ph_dropped());
}

static const struct {
    const char *name;
    void (*run)(const char *argument);
} commands[] = {
    {"output", add_output},
    {"remove", remove_output},
    {"block", block_output},
    {"release", release_output},
    {"info", info},
    {"many", many},
    {"warnings", many_warnings},
    {"fill", fill_journal},
    {"threads", threads},
    {"scene", scene},
    {"odd", odd_calls},
    {"ensure", ensure},
    {"channel", channel},
    {"limit", limit_files},
    {"flush", flush},
    {"dropped", count_dropped},
    {"world", open_world},
    {"indent", indent},
    {"remove-while-blocked", remove_while_blocked},
};

static bool has_option(int argc, char **argv, const char *option)
{
    return argc > 1 && strstr(argv[1], option) != NULL;
}

int main(int argc, char **argv)
{
    sem_init(&gate, 0, 0);
    sem_init(&entered, 0, 0);
    if (ph_start(&(ph_config){.app = "logs",
                              .journal_bytes = has_option(argc, argv, "small") ? 1 << 20 : 0,
                              .when_full = has_option(argc, argv, "wait") ? PH_WAIT : PH_DROP,
                              .no_log_file = has_option(argc, argv, "no-file"),
                              .log_to_console = has_option(argc, argv, "console")}) != PH_OK) {
        return 1;
    }
    printf("%s\n%s\n", ph_url(), ph_session_path());
    for (char line[512]; fflush(stdout) == 0 && fgets(line, sizeof line, stdin) != NULL; puts("")) {
        line[strcspn(line, "\n")] = '\0';
        size_t size = strcspn(line, " ");
        for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
            if (strlen(commands[i].name) == size && strncmp(line, commands[i].name, size) == 0) {
                commands[i].run(line + size + (line[size] != '\0'));
            }
        }
    }
    ph_stop();
    return 0;
}

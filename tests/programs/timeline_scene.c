/* A known story for the Timeline page's tests, in a server and a client world, and then what its input asks for:
 *   say TEXT      an event on the server            crowd N   a world of N events
 *   finish TEXT   ends the running span             names     a world of awkward names
 *   hurt TEXT     a warning about the bot           extras    a world of plots, a message and attachments
 *   end           ends the server and the client    empty     a world with no rows
 * It answers each line with "ok" once the rows are in the file. */
#include <porthole.h>

#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BOT = 7, BEAT_MS = 20, TICK_MS = 10, MAX_LINE = 256, PLOT_VALUES = 20000, SPIKE_AT = 12345 };

typedef struct scene {
    ph_world server;
    ph_world client;
    ph_span match;
    int health;
} scene;

static void tick(const scene *self)
{
    ph_tick(self->server);
    ph_tick(self->client);
}

/* Leaves enough time between two rows for a pointer to tell them apart. */
static void beat(const scene *self)
{
    poll(NULL, 0, BEAT_MS);
    tick(self);
}

static void gather_bot(ph_snapshot *snapshot, void *user)
{
    ph_snap_number(snapshot, "Health", ((const scene *)user)->health);
}

static void first_round(scene *self)
{
    ph_marker("Round 1");
    beat(self);
    ph_span level = PH_SPAN_BEGIN(ph_in(self->server), "Assets", "Load", "Load level");
    beat(self);
    ph_span sounds = PH_SPAN_BEGIN(ph_in(self->server), "Assets", "Load", "Load sounds");
    PH_EVENT(ph_obj(self->server, BOT), "Combat", "Spawn", PH_INFO, "Spawned at the gate");
    beat(self);
    PH_SPAN_END(level, PH_INFO, "12 rooms");
    PH_EVENT(ph_in(self->client), "Net", "Join", PH_INFO, "Joined the match");
    beat(self);
    PH_SPAN_END(sounds, PH_WARNING, "2 missing");
    PH_EVENT(ph_obj(self->server, BOT), "Combat", "Hit", PH_WARNING, "Took 30 damage\nfrom a rocket");
    beat(self);
}

static void later_rounds(scene *self)
{
    ph_marker("Round 2");
    beat(self);
    PH_EVENT(ph_in(self->server), "Net", "Timeout", PH_ERROR, "Lost a player");
    beat(self);
    ph_marker("Round 3");
    beat(self);
    self->match = PH_SPAN_BEGIN(ph_in(self->server), "Combat", "Match", "Overtime");
    beat(self);
    PH_EVENT(ph_in(self->server), "Combat", "Hit", PH_INFO, "Last shot");
    beat(self);
}

static void say(scene *self, const char *text)
{
    PH_EVENT(ph_in(self->server), "Chat", "Say", PH_INFO, "%s", text);
}

static void finish(scene *self, const char *text)
{
    PH_SPAN_END(self->match, PH_INFO, "%s", text);
}

/* The bot's health is 40 at the warning, as state history has it, and 100 again afterwards. */
static void hurt(scene *self, const char *text)
{
    self->health = 40;
    ph_set_history(1000, NULL);
    beat(self);
    beat(self);
    PH_EVENT(ph_obj(self->server, BOT), "Combat", "Hit", PH_WARNING, "%s", text);
    beat(self);
    self->health = 100;
    beat(self);
    ph_set_history(0, NULL);
}

/* Numbered rows, of which the one in the middle is the only error. */
static void crowd(scene *self, const char *text)
{
    (void)self;
    long count = strtol(text, NULL, 10);
    ph_world world = ph_world_open("crowd", PH_ROLE_STANDALONE);
    for (long i = 0; i < count; i++) {
        PH_EVENT(ph_in(world), "Crowd", "Step", i == count / 2 ? PH_ERROR : PH_INFO, "Step %ld.", i);
    }
    ph_world_close(world);
}

static void names(scene *self, const char *text)
{
    static const char *const awkward[] = {
        "<img src=x onerror=alert(1)>", "a\"b\\c", "'; DROP TABLE events;--", "100%", "日本語", "",
    };
    (void)text;
    ph_world world = ph_world_open("names", PH_ROLE_STANDALONE);
    for (size_t i = 0; i < sizeof awkward / sizeof *awkward; i++) {
        ph_name(ph_obj(world, i), awkward[i], awkward[i]);
        ph_event(ph_obj(world, i), awkward[i], awkward[i], PH_INFO, "%s", awkward[i]);
        beat(self);
    }
    PH_EVENT(ph_in(world), "Math", "Divide", PH_INFO, "%f and %f at 1000", (double)NAN, (double)INFINITY);
    ph_world_close(world);
}

/* A plot with one spike among many values, at the event "Spike", and one with values that are not finite. */
static void record_plots(const scene *self, ph_world world)
{
    for (int i = 0; i < PLOT_VALUES; i++) {
        if (i == SPIKE_AT) {
            PH_EVENT(ph_in(world), "Physics", "Count", PH_INFO, "Spike");
        }
        PH_PLOT(world, "Bodies", i == SPIKE_AT ? 900 : 10);
        if (i % (PLOT_VALUES / 4) == 0) {
            PH_PLOT(world, "<b>100%", i == 0 ? 1 : i < PLOT_VALUES / 2 ? (double)INFINITY : (double)NAN);
            beat(self);
            ph_tick(world);
        }
    }
}

static void extras(scene *self, const char *text)
{
    static const unsigned char two_pixel_png[] = {
        0x89, 0x50, 0x4e, 0x47, 0x0d, 0x0a, 0x1a, 0x0a, 0x00, 0x00, 0x00, 0x0d, 0x49, 0x48, 0x44, 0x52, 0x00,
        0x00, 0x00, 0x02, 0x00, 0x00, 0x00, 0x01, 0x08, 0x00, 0x00, 0x00, 0x00, 0xd1, 0x49, 0x20, 0x56, 0x00,
        0x00, 0x00, 0x0b, 0x49, 0x44, 0x41, 0x54, 0x78, 0x9c, 0x63, 0x68, 0xf8, 0x0f, 0x00, 0x02, 0x02, 0x01,
        0x80, 0x6e, 0x56, 0x8b, 0x13, 0x00, 0x00, 0x00, 0x00, 0x49, 0x45, 0x4e, 0x44, 0xae, 0x42, 0x60, 0x82};
    (void)text;
    ph_world world = ph_world_open("extras", PH_ROLE_STANDALONE);
    record_plots(self, world);
    ph_message(&(ph_message_desc){.channel = "Combat.Damage",
                                  .sender = ph_obj(world, 1),
                                  .target = ph_obj(world, 2),
                                  .tags = "fire",
                                  .amount = 12.5,
                                  .payload = "{\"weapon\": \"torch\"}"});
    ph_attach(&(ph_attachment_desc){
        .where = ph_in(world), .name = "shot.png", .data = two_pixel_png, .size = sizeof two_pixel_png});
    ph_attach(&(ph_attachment_desc){.where = ph_in(world), .name = "save.html", .data = "<p>", .size = 3});
    ph_world_close(world);
}

static void empty(scene *self, const char *text)
{
    (void)self;
    (void)text;
    ph_world_open("empty", PH_ROLE_STANDALONE);
}

static void end(scene *self, const char *text)
{
    (void)text;
    ph_world_close(self->server);
    ph_world_close(self->client);
    self->server = self->client = PH_NO_WORLD;
}

static void obey(scene *self, char *line)
{
    static const struct {
        const char *word;
        void (*run)(scene *self, const char *text);
    } orders[] = {{"say", say},     {"finish", finish}, {"hurt", hurt},     {"crowd", crowd},
                  {"names", names}, {"empty", empty},   {"extras", extras}, {"end", end}};
    line[strcspn(line, "\n")] = '\0';
    for (size_t i = 0; i < sizeof orders / sizeof *orders; i++) {
        size_t length = strlen(orders[i].word);
        if (strncmp(line, orders[i].word, length) == 0) {
            orders[i].run(self, line + length + (line[length] == ' '));
        }
    }
    ph_flush();
    puts("ok");
}

int main(void)
{
    setvbuf(stdin, NULL, _IONBF, 0);
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (ph_start(&(ph_config){.app = "timeline", .when_full = PH_WAIT}) != PH_OK) {
        fprintf(stderr, "%s\n", ph_last_error());
        return 1;
    }
    scene self = {.server = ph_world_open("server", PH_ROLE_SERVER), .health = 100};
    self.client = ph_world_open("client", PH_ROLE_CLIENT);
    ph_name(ph_obj(self.server, BOT), "Bot", "Red 1");
    ph_provider_add(&(ph_provider_desc){.owner = ph_obj(self.server, BOT), .gather = gather_bot, .user = &self});
    beat(&self);
    first_round(&self);
    later_rounds(&self);
    ph_flush();
    printf("%s\n%s\n", ph_url(), ph_session_path());

    char line[MAX_LINE];
    for (struct pollfd input = {.fd = 0, .events = POLLIN};; tick(&self)) {
        if (poll(&input, 1, TICK_MS) <= 0) {
            continue;
        }
        if (fgets(line, sizeof line, stdin) == NULL) {
            break;
        }
        obey(&self, line);
    }
    ph_stop();
    return 0;
}

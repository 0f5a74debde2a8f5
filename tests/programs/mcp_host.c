/* A game with a little of all that MCP's tools show, and more events than one reply holds. It ticks until stdin
 * closes, or until it reads a line there. Usage: mcp_host [commands] [read_only] [token] */
#include <porthole.h>

#include <poll.h>
#include <stdio.h>
#include <string.h>

enum { EVENT_COUNT = 300, LONG_TEXT_CHARACTERS = 20000, FRAME_MS = 4 };

static ph_variable gravity = PH_FLOAT_VARIABLE("gravity", 9.5, 0, 50, "Pull downwards");
static int health = 10;

static void heal(ph_call *call, void *user)
{
    (void)user;
    health += (int)ph_arg_int(call, "amount");
    ph_call_print(call, "health %d", health);
}

static void describe_bot(ph_snapshot *out, void *user)
{
    (void)user;
    ph_snap_number(out, "Health", health);
    ph_snap_text(out, "Path", "blocked");
    ph_snap_severity(out, PH_WARNING);
}

static void record_story(ph_world world, ph_ref bot)
{
    static char euros[3 * LONG_TEXT_CHARACTERS + 1];
    for (size_t i = 0; i < LONG_TEXT_CHARACTERS; i++) {
        memcpy(euros + 3 * i, "\xE2\x82\xAC", 4);
    }
    for (int i = 0; i < EVENT_COUNT; i++) {
        PH_EVENT(ph_in(world), "Crowd", "Step", PH_INFO, "step %d %0200d", i, 0);
    }
    PH_EVENT(ph_in(world), "Long", "Text", PH_INFO, "%s", euros);
    PH_EVENT(bot, "Combat", "Hit", PH_ERROR, "fell through\nthe floor");
    PH_LOG(PH_CHANNEL_GAME, PH_WARNING, "low on memory");
    ph_report report = ph_report_begin(ph_in(world), "Save", "Load", "Slot 1");
    ph_report_meta(report, "Version", "%d", 3);
    ph_report_section_begin(report, "Read");
    ph_report_entry_with(report, &(ph_report_entry_desc){.severity = PH_ERROR}, "no such file");
    ph_report_finish(report, PH_RESULT_FAILURE);
}

int main(int argc, char **argv)
{
    ph_config config = {.app = "mcp_host"};
    for (int i = 1; i < argc; i++) {
        config.mcp_commands |= strcmp(argv[i], "commands") == 0;
        config.read_only |= strcmp(argv[i], "read_only") == 0;
        config.token = strcmp(argv[i], "token") == 0 ? "sesame" : config.token;
    }
    if (ph_start(&config) != PH_OK) {
        fprintf(stderr, "%s\n", ph_last_error());
        return 1;
    }
    ph_world world = ph_world_open("server", PH_ROLE_SERVER);
    ph_ref bot = ph_obj(world, 7);
    ph_name(bot, "Bot", "Blue 1");
    ph_provider_add(&(ph_provider_desc){bot, "Bots", "Brain", .gather = describe_bot});
    ph_command_add(&(ph_command_desc){"heal", "amount:int", "Adds health", .run = heal});
    ph_variable_add(&gravity);
    record_story(world, bot);
    ph_tick(world);
    ph_flush();
    printf("%s\n%s\n", ph_url(), ph_session_path());
    fflush(stdout);
    while (poll(&(struct pollfd){.events = POLLIN}, 1, FRAME_MS) == 0) {
        ph_tick(world);
    }
    while (getchar() != EOF) {
    }
    ph_stop();
    return 0;
}

/* A game with a server and two clients that uses every kind of control. It ticks until stdin closes, and takes
 * these lines there, each answered with "done": hang, wake, error, unload. "point" gives its decimal point. */
#include <porthole.h>

#include <locale.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static ph_variable gravity = PH_FLOAT_VARIABLE("gravity", 9.8, 0, 50, "Pull downwards");
static ph_variable bot_count = PH_INT_VARIABLE("bots", 4, 0, 8, "How many bots");
static ph_variable god = PH_BOOL_VARIABLE("god", false, "Take no damage");
static ph_variable greeting = PH_STRING_VARIABLE("greeting", "hello", "Shown on joining");

static struct {
    ph_world server, client, remote;
    double health;
    bool is_paused, is_stepping, is_hanging;
    ph_command echo;
    ph_page page;
} game = {.health = 10};

static void heal(ph_call *call, void *user)
{
    (void)user;
    if (ph_arg_object(call, "bot") != 7) {
        ph_call_fail(call, "there is no bot %s", ph_arg_string(call, "bot"));
        return;
    }
    game.health += ph_arg_float(call, "amount");
    ph_call_print(call, "health %g", game.health);
}

static void echo(ph_call *call, void *user)
{
    (void)user;
    ph_call_print(call, "[%s] %d %d %lld [%s]", ph_arg_string(call, "word"), (int)ph_arg_int(call, "team"),
                  ph_arg_bool(call, "loud"), (long long)ph_arg_int(call, "count"), ph_arg_string(call, "rest"));
}

static void print_variables(ph_call *call, void *user)
{
    (void)user;
    ph_call_print(call, "%g %d %d %s", ph_variable_double(&gravity), ph_variable_int(&bot_count),
                  ph_variable_bool(&god), ph_variable_string(&greeting));
}

static void quit(ph_call *call, void *user)
{
    (void)user;
    ph_stop();
    ph_call_print(call, "stopped");
    puts("stopped");
    fflush(stdout);
}

static void send_to(uint64_t peer, const void *packet, size_t size, void *receiver)
{
    (void)peer;
    ph_command_receive(*(ph_world *)receiver, 2, packet, size);
}

static void select_object(ph_ref object, void *user)
{
    (void)user;
    PH_EVENT(object, "Host", "Action", PH_INFO, "select");
}

static void open_asset(ph_ref object, const char *asset, void *user)
{
    (void)user;
    PH_EVENT(object, "Host", "Action", PH_INFO, "open %s", asset != NULL ? asset : "its own");
}

static void set_paused(bool paused, void *user)
{
    (void)user;
    game.is_paused = paused;
}

static void step(void *user)
{
    (void)user;
    game.is_stepping = true;
}

static void set_scale(double scale, void *user)
{
    (void)user;
    PH_EVENT(ph_in(game.server), "Host", "Scale", PH_INFO, "%g", scale);
}

static void describe_bot(ph_snapshot *snapshot, void *user)
{
    (void)user;
    ph_snap_section(snapshot, "Body");
    ph_snap_number(snapshot, "Health", game.health);
    ph_snap_push(snapshot);
    ph_snap_status(snapshot, "Arm", PH_STATE_WARNING, "hurt\x1b[2J");
}

static void add_controls(const char *page_path)
{
    ph_command_add(&(ph_command_desc){"heal", "bot:object amount:float=100", "Heals a bot", .run = heal,
                                      .world = game.server, .server_only = true});
    game.echo = ph_command_add(
        &(ph_command_desc){"echo", "word:string team:red|blue=red loud:bool? count:int=-1 rest:text?", .run = echo});
    ph_command_add(&(ph_command_desc){"variables", .run = print_variables, .world = game.server});
    ph_command_add(&(ph_command_desc){"quit", .run = quit});
    ph_set_forwarding(game.remote, &(ph_forwarding){.send = send_to, .user = &game.server});
    ph_set_forwarding(game.server, &(ph_forwarding){.send = send_to, .user = &game.remote});
    ph_variable_add(&gravity);
    ph_variable_add(&bot_count);
    ph_variable_add(&god);
    ph_variable_add(&greeting);
    ph_set_actions(game.server, &(ph_actions){.select = select_object, .open = open_asset});
    ph_set_time_control(game.server, &(ph_time_control){set_paused, .step = step, .set_scale = set_scale});
    game.page =
        ph_page_add(&(ph_page_desc){"lobby", "The lobby", "user", 2, .source = "export default () => 'c0ffee';"});
    if (page_path != NULL) {
        ph_page_add(&(ph_page_desc){"edited", .order = 1, .path = page_path});
    }
}

static void obey(const char *line)
{
    game.is_hanging = strcmp(line, "hang\n") == 0;
    if (strcmp(line, "error\n") == 0) {
        PH_EVENT(ph_in(game.server), "Host", "Fault", PH_ERROR, "it broke");
    } else if (strcmp(line, "unload\n") == 0) {
        ph_command_remove(game.echo);
        ph_variable_remove(&gravity);
        ph_page_remove(game.page);
        ph_set_actions(game.server, NULL);
        ph_set_time_control(game.server, NULL);
    }
    puts(strcmp(line, "point\n") == 0 ? localeconv()->decimal_point : "done");
    fflush(stdout);
}

static void run_frame(void)
{
    bool runs = !game.is_paused || game.is_stepping;
    game.is_stepping = false;
    (runs ? ph_tick : ph_poll)(game.server);
    ph_tick(game.client);
    ph_tick(game.remote);
}

int main(int argc, char **argv)
{
    setlocale(LC_ALL, "");
    setvbuf(stdin, NULL, _IONBF, 0);
    if (ph_start(&(ph_config){.app = "control", .token = getenv("HOST_TOKEN")}) != PH_OK) {
        fprintf(stderr, "%s\n", ph_last_error());
        return 1;
    }
    game.server = ph_world_open("server", PH_ROLE_SERVER);
    game.client = ph_world_open("client", PH_ROLE_CLIENT);
    game.remote = ph_world_open("remote", PH_ROLE_CLIENT);
    ph_name(ph_obj(game.server, 7), "Bot", "Blue 1");
    ph_provider_add(&(ph_provider_desc){ph_obj(game.server, 7), "Bots", .gather = describe_bot});
    add_controls(argc > 1 ? argv[1] : NULL);
    run_frame();
    printf("%s\n%s\n", ph_url(), ph_session_path());
    fflush(stdout);
    for (char line[64];;) {
        if (poll(&(struct pollfd){.events = POLLIN}, 1, 4) > 0) {
            if (fgets(line, sizeof line, stdin) == NULL) {
                break;
            }
            obey(line);
        }
        if (!game.is_hanging) {
            run_frame();
        }
    }
    ph_stop();
    return 0;
}

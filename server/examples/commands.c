/* A cheat, a variable, object actions, time control and a console of the game's own.
 * It runs the lines that it is given as arguments. With none it runs until Ctrl-C, for the dashboard's console. */
#include "frame.h"

#include <porthole.h>

#include <signal.h>
#include <stdio.h>

typedef struct game {
    double health[4];
    uint64_t selected;
    bool is_paused;
    bool is_stepping;
    double time_scale;
} game;

static ph_variable regeneration = PH_FLOAT_VARIABLE("regeneration", 0.5, 0, 10, "Health gained each frame");

static void heal(ph_call *call, void *user)
{
    game *state = user;
    uint64_t bot = ph_arg_object(call, "bot");
    if (bot >= 4) {
        ph_call_fail(call, "there is no bot %s", ph_arg_string(call, "bot"));
        return;
    }
    state->health[bot] += ph_arg_float(call, "amount");
    ph_call_print(call, "Health is %.1f", state->health[bot]);
}

static void select_bot(ph_ref object, void *user)
{
    ((game *)user)->selected = object.object;
}

static void set_paused(bool paused, void *user)
{
    ((game *)user)->is_paused = paused;
}

static void step(void *user)
{
    ((game *)user)->is_stepping = true;
}

static void set_scale(double scale, void *user)
{
    ((game *)user)->time_scale = scale;
}

static void add_controls(ph_world world, game *state)
{
    ph_command_add(&(ph_command_desc){.name = "heal",
                                      .params = "bot:object amount:float=100",
                                      .help = "Gives a bot health",
                                      .run = heal,
                                      .user = state,
                                      .world = world});
    ph_variable_add(&regeneration);
    ph_set_actions(world, &(ph_actions){.select = select_bot, .user = state});
    ph_time_control time = {.set_paused = set_paused, .step = step, .set_scale = set_scale, .user = state};
    ph_set_time_control(world, &time);
}

static void run_frame(ph_world world, game *state)
{
    if (state->is_paused && !state->is_stepping) {
        ph_poll(world);
        return;
    }
    state->is_stepping = false;
    state->health[0] += ph_variable_float(&regeneration) * state->time_scale;
    ph_tick(world);
}

static void show_answer(const ph_answer *answer, void *user)
{
    (void)user;
    printf("> %s\n%s%s\n", answer->line, answer->ok ? "" : "Failed: ", answer->output);
}

static volatile sig_atomic_t is_interrupted;

static void interrupt(int number)
{
    is_interrupted = number;
}

int main(int argc, char **argv)
{
    if (ph_start(&(ph_config){.app = "commands"}) != PH_OK) {
        fprintf(stderr, "%s\n", ph_last_error());
        return 1;
    }
    signal(SIGINT, interrupt);
    puts(ph_url());
    fflush(stdout);
    game state = {.time_scale = 1};
    ph_world world = ph_world_open("game", PH_ROLE_STANDALONE);
    ph_name(ph_obj(world, 1), "Bot", "Blue 1");
    add_controls(world, &state);
    for (int next = 1; !is_interrupted && (argc == 1 || next < argc);) {
        if (next < argc) {
            const char *line = argv[next++];
            ph_console_run(world, line);
        }
        run_frame(world, &state);
        ph_console_read(world, show_answer, NULL);
        wait_for_frame();
    }
    ph_stop();
    return 0;
}

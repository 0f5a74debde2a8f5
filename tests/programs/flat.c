/* Uses Porthole as a binding does, through exported functions with fixed parameters, and ends in a script's crash. */
#include <porthole.h>

#include <stdio.h>
#include <stdlib.h>

/* Only the first five bytes are the text, and they are no format. */
#define TEXT "100%s and more", 5

static void gather(ph_snapshot *snapshot, void *user)
{
    (void)user;
    ph_snap_plain_text(snapshot, "Text", TEXT);
    ph_snap_status_text(snapshot, "Light", PH_STATE_OK, TEXT);
}

static void say(ph_call *call, void *user)
{
    (void)user;
    ph_call_print_text(call, TEXT);
}

static void refuse(ph_call *call, void *user)
{
    (void)user;
    ph_call_fail_text(call, TEXT);
}

static void print_row(const ph_row_info *row, void *user)
{
    (void)user;
    printf("%s=%s\n", row->name, row->text);
}

static void print_answer(const ph_answer *answer, void *user)
{
    (void)user;
    printf("%s %d %s\n", answer->line, answer->ok, answer->output);
}

int main(void)
{
    ph_config config = {.port = -2};
    if (ph_is_running() || ph_start_sized(&config, sizeof config) != PH_OK || !ph_is_running()) {
        return 1;
    }
    printf("%s\n%s\n", ph_version(), ph_session_path());

    ph_provider_desc provider = {.name = "Rows", .gather = gather};
    ph_read_snapshot(ph_provider_add_sized(&provider, sizeof provider), print_row, NULL);

    ph_command_add_sized(&(ph_command_desc){.name = "say", .run = say}, sizeof(ph_command_desc));
    ph_command_add_sized(&(ph_command_desc){.name = "refuse", .run = refuse}, sizeof(ph_command_desc));
    ph_console_run(0, "say");
    ph_console_run(0, "refuse");
    ph_tick(0);
    ph_console_read(0, print_answer, NULL);

    static ph_variable speed = {.name = "speed", .type = PH_VARIABLE_FLOAT, .default_string = "", .string = ""};
    ph_variable_set(&speed, 2.5);
    printf("%g%s\n", ph_variable_get(&speed), ph_variable_get_string(&speed));

    const ph_ref world = {0, 0, 0};
    ph_report report = ph_report_begin(world, "Saves", "Load", "Slot");
    ph_report_entry_text(report, NULL, 0, TEXT);
    ph_report_entry_text(report, &(ph_report_entry_desc){.severity = PH_WARNING}, sizeof(ph_report_entry_desc), TEXT);
    ph_report_finish(report, PH_RESULT_SUCCESS);

    const ph_stack_frame frames[] = {{"inner", "a.lua", 3}, {"outer", "b.lua", 9}};
    ph_site site = {.file = "a.lua", .line = 3};
    ph_stack_begin(frames + 1, ph_stack_is_due(&site) ? 1 : 0);
    ph_log_text(&site, world, 3, PH_ERROR, TEXT);
    ph_stack_end();
    ph_stack_begin(NULL, 0);
    ph_ensure_failed_text(&site, world, "hp > 0", NULL, 0);
    ph_stack_end();

    fflush(stdout);
    ph_crash("Out of goblins", frames, 2);
    abort();
}

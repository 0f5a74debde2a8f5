/* A report of a load, a batch of small entries, and each source's policy. It prints the session's path. */
#include <porthole.h>

#include <stdio.h>

static void load_slot(ph_world world)
{
    ph_report report = ph_report_begin(ph_in(world), "Save", "Load", "Load slot 1");
    ph_report_meta(report, "Version", "%d", 14);

    ph_report_section_begin(report, "Quests");
    ph_report_entry(report, PH_WARNING, "Objective '%s' is gone", "FindKey");
    ph_report_entry_desc detail = {.category = "Quest", .object = ph_obj(world, 40), .payload = "{\"stage\": 3}"};
    ph_report_entry_with(report, &detail, "Restored %d objectives", 5);
    ph_report_section_end(report);

    ph_report_finish(report, PH_RESULT_SUCCESS); /* stored as a warning */
}

int main(void)
{
    if (ph_start(&(ph_config){.app = "reports"}) != PH_OK) {
        fprintf(stderr, "%s\n", ph_last_error());
        return 1;
    }
    ph_world world = ph_world_open("game", PH_ROLE_STANDALONE);

    ph_report_set_policy("Save", PH_REPORTS_ALWAYS);
    ph_report_set_policy("Audio", PH_REPORTS_DISABLED);

    load_slot(world);
    for (int item = 0; item < 3; item++) {
        ph_report_batch(ph_obj(world, 1), "Inventory", "Pickup", PH_INFO, "Took item %d", item);
    }
    ph_stop();
    puts(ph_session_path());
    return 0;
}

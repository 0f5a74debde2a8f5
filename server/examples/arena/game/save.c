/* Saves and loads the game, and tells the story of each in a report. */
#include "game/save.h"

#include <stdio.h>

static ph_report begin_report(const game *sim, const char *type, int slot)
{
    char title[32];
    snprintf(title, sizeof title, "%s slot %d", type, slot);
    ph_report report = ph_report_begin(ph_in(sim->world), "Save", type, title);
    ph_report_meta(report, "round", "%d", sim->state.round);
    return report;
}

static const char *finish_report(ph_report report, const char *problem)
{
    if (problem) {
        ph_report_entry(report, PH_ERROR, "%s", problem);
        PH_LOG(PH_CHANNEL_CORE, PH_ERROR, "%s", problem);
    }
    ph_report_finish(report, problem ? PH_RESULT_FAILURE : PH_RESULT_SUCCESS);
    return problem;
}

static void report_bots(ph_report report, const game *sim, const game_state *state)
{
    for (int i = 0; i < BOT_COUNT; i++) {
        const bot *it = &state->bots[i];
        char payload[128];
        snprintf(payload, sizeof payload, "{\"x\":%.2f,\"y\":%.2f,\"health\":%d}", it->x, it->y, it->health);
        ph_report_entry_desc entry = {.category = "Bot", .object = bot_ref(sim, i), .payload = payload};
        bool in_danger = it->visible && it->health < FULL_HEALTH / 4;
        entry.severity = in_danger ? PH_WARNING : PH_INFO;
        ph_report_entry_with(report, &entry, "%s%s", bot_name(sim, i), in_danger ? " is under fire, nearly dead" : "");
    }
}

void save_write(saves *all, int slot, const game *sim)
{
    ph_report report = begin_report(sim, "Save", slot);
    ph_report_section_begin(report, "Collect");
    report_bots(report, sim, &sim->state);
    ph_report_section_end(report);

    ph_report_section_begin(report, "Store");
    all->slots[slot] = sim->state;
    all->is_used[slot] = true;
    ph_report_meta(report, "bytes", "%zu", sizeof sim->state);
    ph_attach(&(ph_attachment_desc){.where = ph_in(sim->world),
                                    .name = "arena.save",
                                    .data = &sim->state,
                                    .size = sizeof sim->state,
                                    .source = "Save",
                                    .text = slot == AUTOSAVE_SLOT ? "Autosaved" : "Saved"});
    finish_report(report, NULL);
}

static const char *check_slot(const saves *all, int slot, ph_report report)
{
    const game_state *state = &all->slots[slot];
    ph_report_section_begin(report, "Check");
    if (!all->is_used[slot] || !game_state_is_valid(state)) {
        return all->is_used[slot] ? "The save is damaged" : "Nothing has been saved in that slot";
    }
    ph_report_entry(report, PH_INFO, "Round %d, Blue %d, Red %d", state->round, state->scores[0], state->scores[1]);
    ph_report_section_end(report);
    return NULL;
}

const char *save_verify(const saves *all, int slot, const game *sim)
{
    ph_report report = begin_report(sim, "Verify", slot);
    return finish_report(report, check_slot(all, slot, report));
}

const char *save_load(const saves *all, int slot, game *sim)
{
    ph_report report = begin_report(sim, "Load", slot);
    const char *problem = check_slot(all, slot, report);
    if (!problem) {
        ph_report_section_begin(report, "Apply");
        game_state state = all->slots[slot];
        for (int i = 0; i < BOT_COUNT; i++) {
            state.bots[i].has_player = sim->state.bots[i].has_player;
            rules_spawn(sim, i); /* ends the spans of the life that is being left */
        }
        game_set_state(sim, &state);
        report_bots(report, sim, &state);
    }
    return finish_report(report, problem);
}

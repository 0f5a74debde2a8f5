/* Saves and loads the game, and tells the story of each in a report. */
#include "game/save.h"

#include "game/wire.h"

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

const char *save_write(saves *slots, int slot, const game *sim)
{
    ph_report report = begin_report(sim, "Save", slot);
    ph_report_section_begin(report, "Serialise");
    game_state state = sim->state;
    wire out = {0};
    wire_state(&out, &state);
    report_bots(report, sim, &state);
    ph_report_meta(report, "bytes", "%zu", out.size);
    ph_report_section_end(report);

    ph_report_section_begin(report, "Write file");
    FILE *file = tmpfile();
    if (!file) {
        return finish_report(report, "Cannot create a temporary file");
    }
    if (fwrite(out.bytes, 1, out.size, file) != out.size || fflush(file) != 0) {
        fclose(file);
        return finish_report(report, "Cannot write to a temporary file");
    }
    if (slots->files[slot]) {
        fclose(slots->files[slot]);
    }
    slots->files[slot] = file;
    slots->sizes[slot] = out.size;
    ph_attach(&(ph_attachment_desc){.where = ph_in(sim->world),
                                    .name = "arena.save",
                                    .data = out.bytes,
                                    .size = out.size,
                                    .source = "Save",
                                    .text = slot == AUTOSAVE_SLOT ? "Autosaved" : "Saved"});
    return finish_report(report, NULL);
}

static const char *read_slot(saves *slots, int slot, game_state *state, ph_report report)
{
    ph_report_section_begin(report, "Read file");
    if (!slots->files[slot]) {
        return "Nothing has been saved in that slot";
    }
    wire in = {.reading = true};
    rewind(slots->files[slot]);
    in.size = fread(in.bytes, 1, sizeof in.bytes, slots->files[slot]);
    ph_report_meta(report, "bytes", "%zu", in.size);
    ph_report_section_end(report);

    ph_report_section_begin(report, "Parse");
    wire_state(&in, state);
    if (in.failed || in.size != slots->sizes[slot]) {
        return "The save is damaged";
    }
    ph_report_entry(report, PH_INFO, "Round %d, Blue %d, Red %d", state->round, state->scores[0], state->scores[1]);
    ph_report_section_end(report);
    return NULL;
}

const char *save_verify(saves *slots, int slot, const game *sim)
{
    game_state state = {0};
    ph_report report = begin_report(sim, "Verify", slot);
    return finish_report(report, read_slot(slots, slot, &state, report));
}

const char *save_load(saves *slots, int slot, game *sim)
{
    game_state state = {0};
    ph_report report = begin_report(sim, "Load", slot);
    const char *problem = read_slot(slots, slot, &state, report);
    if (!problem) {
        ph_report_section_begin(report, "Apply");
        for (int i = 0; i < BOT_COUNT; i++) {
            state.bots[i].has_player = sim->state.bots[i].has_player;
            rules_spawn(sim, i); /* ends the spans of the life that is being left */
        }
        game_set_state(sim, &state);
        report_bots(report, sim, &state);
    }
    return finish_report(report, problem);
}

void saves_close(saves *slots)
{
    for (int i = 0; i < SAVE_SLOT_COUNT; i++) {
        if (slots->files[i]) {
            fclose(slots->files[i]);
        }
    }
}

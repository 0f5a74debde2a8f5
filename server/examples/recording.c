/* Events, spans, markers, plots, messages and attachments. It prints the session's path. */
#include <porthole.h>

#include <stdio.h>

enum { HERO = 1, GOBLIN = 2 };

/* An engine's own logger, or a script, knows its names only at run time. */
static void forward(ph_world world, const char *subsystem, const char *file, int line, const char *text, size_t length)
{
    ph_site site = {.source = subsystem, .category = "Log", .file = file, .line = line};
    ph_event_text(&site, ph_in(world), PH_INFO, text, length);
}

static void fight(ph_world world, int frame)
{
    ph_ref hero = ph_obj(world, HERO);
    PH_EVENT(hero, "Combat", "Damage", PH_WARNING, "%s hit for %d at %.1f m", "Goblin", 7, 2.5);
    PH_PLOT(world, "Hero health", 100 - 7 * frame);
    ph_message(&(ph_message_desc){
        .channel = "Combat.Damage.Fire", .sender = ph_obj(world, GOBLIN), .target = hero, .tags = "burn", .amount = 7});
}

int main(void)
{
    if (ph_start(&(ph_config){.app = "recording", .build = "1.4.2"}) != PH_OK) {
        fprintf(stderr, "%s\n", ph_last_error());
        return 1;
    }
    ph_world world = ph_world_open("server", PH_ROLE_SERVER);
    ph_name(ph_obj(world, HERO), "Player", "Hero");
    ph_name(ph_obj(world, GOBLIN), "Enemy", "Goblin");
    ph_marker("The fight begins");

    ph_span loading = PH_SPAN_BEGIN(ph_in(world), "Assets", "Stream", "Cell %d", 12);
    for (int frame = 0; frame < 3; frame++) {
        fight(world, frame);
        ph_tick(world);
    }
    PH_SPAN_END(loading, PH_INFO, "%d meshes", 40);

    forward(world, "Quests", "quests.lua", 12, "The gate opens", 14);
    const char save[] = "level=3";
    ph_attach(&(ph_attachment_desc){.where = ph_in(world), .name = "slot1.sav", .data = save, .size = sizeof save - 1});
    ph_forget(ph_obj(world, GOBLIN));

    bool has_fought = ph_was_seen(PH_SEEN_CHANNEL, "Combat.Damage");
    ph_stop();
    puts(ph_session_path());
    return has_fought ? 0 : 1;
}

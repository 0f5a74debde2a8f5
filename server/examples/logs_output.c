/* A custom log output, which prints the Game channel as a nested list. */
#include <porthole.h>

#include <stdio.h>

static void write_item(const ph_log_entry *entry, void *user)
{
    fprintf(user, "%*s- %s\n", entry->indent * 2, "", entry->text);
}

int main(void)
{
    ph_start(&(ph_config){.app = "logs"});
    ph_log_output list = ph_log_output_add(&(ph_log_output_desc){
        .channel = PH_CHANNEL_GAME,
        .write = write_item,
        .user = stdout,
    });

    PH_LOG(PH_CHANNEL_GAME, PH_INFO, "Loading level 1");
    ph_log_push();
    PH_LOG(PH_CHANNEL_GAME, PH_INFO, "Spawned %d bots", 8);
    PH_LOG(PH_CHANNEL_CORE, PH_INFO, "Another channel, so not in the list");
    ph_log_pop();

    ph_log_output_remove(list);
    ph_stop();
    return 0;
}

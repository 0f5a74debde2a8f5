/* Logging: channels, indentation, an object's name, the helpers and a soft assertion. */
#include <porthole.h>

#include <errno.h>
#include <stdio.h>

static void load_save(const char *path)
{
    PH_LOG_FUNCTION(PH_CHANNEL_CORE);
    FILE *file = fopen(path, "rb");
    if (file == NULL) {
        PH_LOG_ERRNO(PH_CHANNEL_CORE, errno, "Cannot open %s", path);
        PH_LOG_STACK(PH_CHANNEL_CORE, PH_INFO, "Called from");
        return;
    }
    fclose(file);
}

static void heal(ph_ref bot, int *health, int amount)
{
    if (!PH_ENSURE(bot, amount >= 0, "healed by %d", amount)) {
        return;
    }
    *health += amount;
}

int main(void)
{
    ph_start(&(ph_config){.app = "logs", .log_to_console = true});

    PH_LOG(PH_CHANNEL_GAME, PH_INFO, "Loading %s", "level 1");
    ph_log_push();
    PH_LOG(PH_CHANNEL_GAME, PH_WARNING, "Texture %d is missing", 7);
    ph_log_pop();

    ph_log_channel net = ph_log_channel_add(&(ph_log_channel_desc){.name = "Network", .short_id = "NET"});
    PH_LOG(net, PH_INFO, "Listening on port %d", 7777);

    ph_ref bot = ph_obj(PH_DEFAULT_WORLD, 3);
    ph_name(bot, "Bot", "Blue 3");
    PH_LOG_OBJECT(bot, PH_CHANNEL_GAME, PH_INFO, "Lost sight of its target");

    int health = 40;
    heal(bot, &health, -5);
    PH_LOG(PH_CHANNEL_GAME, PH_INFO, "Health is the %s %d", PH_TYPE_NAME(health), health);
    load_save("slot1.save");

    ph_stop();
    return 0;
}

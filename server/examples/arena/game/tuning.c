/* Each variable's name, default, range and help. */
#include "game/tuning.h"

#include "game/game.h"

tuning_variables tuning = {
    .bot_speed = PH_FLOAT_VARIABLE("bot.speed", 6, 0, 15, "How fast bots run, in m/s"),
    .bot_sight = PH_FLOAT_VARIABLE("bot.sight", 18, 0, 80, "How far bots see, in metres"),
    .bot_think = PH_BOOL_VARIABLE("bot.think", true, "Off, bots stand still and hold their fire"),
    .shot_damage = PH_INT_VARIABLE("shot.damage", 17, 0, FULL_HEALTH, "How much health one hit takes"),
    .round_score = PH_INT_VARIABLE("round.score", 10, 1, 100, "How many kills win a round"),
    .link_delay = PH_INT_VARIABLE("link.delay", 0, 0, MAX_DELAY_MS, "Delays each packet sent, in ms"),
    .link_loss = PH_INT_VARIABLE("link.loss", 0, 0, 100, "Loses this percentage of the unreliable packets sent"),
    .lobby_name = PH_STRING_VARIABLE("lobby.name", "Team deathmatch", "What the server calls its lobby"),
    .ping_auto = PH_BOOL_VARIABLE("ping.auto", true, "Clients that play by themselves ping what they go for"),
};

void tuning_open(int delay_ms, int loss_percent)
{
    /* As defaults, and not with ph_variable_set, so that they count with Porthole compiled out too. */
    tuning.link_delay.number = tuning.link_delay.default_number = delay_ms;
    tuning.link_loss.number = tuning.link_loss.default_number = loss_percent;
    ph_variable *const all[] = {&tuning.bot_speed,   &tuning.bot_sight,   &tuning.bot_think,
                                &tuning.shot_damage, &tuning.round_score, &tuning.link_delay,
                                &tuning.link_loss,   &tuning.lobby_name,  &tuning.ping_auto};
    for (int i = 0; i < COUNT_OF(all); i++) {
        ph_variable_add(all[i]);
    }
}

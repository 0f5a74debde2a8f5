/* Adds the game's commands to a world. They end with it. */
#ifndef ARENA_CHEATS_H
#define ARENA_CHEATS_H

#include "net/client.h"

void cheats_open_server(server *host);
void cheats_open_client(client *player, bool server_is_remote);

#endif

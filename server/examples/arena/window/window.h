/* The game in an SDL2 window, played by a person. */
#ifndef ARENA_WINDOW_H
#define ARENA_WINDOW_H

#include "net/client.h"

typedef struct window window;

/* Says why it failed, and returns NULL. */
window *window_open(void);
void window_close(window *screen);
/* Turns keyboard, mouse and gamepad into the player's input and pings. False once the window has been closed. */
bool window_read_input(window *screen, client *player);
/* `authority` is the server's game, where that is in this process; its debug shapes are shown too. */
void window_draw(window *screen, const client *player, const game *authority);

#endif

/* Opens the window and reads its input. Each event goes to the ping module first, which may keep it. */
#include "window/window.h"

#include "window/canvas.h"

#include <stdio.h>

#define STICK_DEAD_ZONE 0.25
#define STICK_REACH_M 9.0

struct window {
    SDL_Window *frame;
    SDL_Renderer *canvas;
    SDL_GameController *pad;
    input controls;
    cpVect mouse_px;
    cpVect stick_aim; /* zero while the mouse aims */
    bool mouse_fires;
    bool shows_shapes, shows_overlay;
};

static const struct {
    Uint32 press; /* the type of the event; that of the release is the next one */
    int code;
    ph_ping_button button;
} ping_buttons[] = {
    {SDL_MOUSEBUTTONDOWN, SDL_BUTTON_LEFT, PH_PING_MOUSE_LEFT},
    {SDL_MOUSEBUTTONDOWN, SDL_BUTTON_MIDDLE, PH_PING_MOUSE_MIDDLE},
    {SDL_MOUSEBUTTONDOWN, SDL_BUTTON_RIGHT, PH_PING_MOUSE_RIGHT},
    {SDL_KEYDOWN, SDL_SCANCODE_ESCAPE, PH_PING_KEY_ESCAPE},
    {SDL_KEYDOWN, SDL_SCANCODE_Q, PH_PING_GAME_KEY},
    {SDL_CONTROLLERBUTTONDOWN, SDL_CONTROLLER_BUTTON_DPAD_UP, PH_PING_PAD_UP},
    {SDL_CONTROLLERBUTTONDOWN, SDL_CONTROLLER_BUTTON_A, PH_PING_PAD_CONFIRM},
    {SDL_CONTROLLERBUTTONDOWN, SDL_CONTROLLER_BUTTON_B, PH_PING_PAD_CANCEL},
};

window *window_open(void)
{
    SDL_SetMainReady();
    SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    window *screen = SDL_calloc(1, sizeof *screen);
    if (!screen || SDL_Init(SDL_INIT_VIDEO | SDL_INIT_GAMECONTROLLER) != 0 ||
        SDL_CreateWindowAndRenderer(CANVAS_WIDTH, CANVAS_HEIGHT, SDL_WINDOW_RESIZABLE, &screen->frame,
                                    &screen->canvas) != 0) {
        fprintf(stderr, "arena: cannot open a window: %s\n", SDL_GetError());
        SDL_free(screen);
        SDL_Quit();
        return NULL;
    }
    SDL_SetWindowTitle(screen->frame, "arena");
    SDL_RenderSetLogicalSize(screen->canvas, CANVAS_WIDTH, CANVAS_HEIGHT);
    SDL_SetRenderDrawBlendMode(screen->canvas, SDL_BLENDMODE_BLEND);
    SDL_ShowCursor(SDL_DISABLE);
    screen->mouse_px = cpv(CANVAS_WIDTH * 0.6, CANVAS_HEIGHT * 0.5);
    return screen;
}

void window_close(window *screen)
{
    SDL_DestroyRenderer(screen->canvas);
    SDL_DestroyWindow(screen->frame);
    SDL_free(screen);
    SDL_Quit();
}

static lens camera_lens(const camera *view)
{
    return (lens){view->centre, cpv(CANVAS_WIDTH / 2.0, CANVAS_HEIGHT / 2.0), CANVAS_HEIGHT / view->height_m};
}

static bool offer_to_pings(ph_ping_client *pings, const SDL_Event *event)
{
    if (event->type == SDL_MOUSEMOTION) {
        return ph_ping_client_mouse_moved(pings, (float)event->motion.xrel, (float)event->motion.yrel);
    }
    for (int i = 0; i < COUNT_OF(ping_buttons); i++) {
        Uint32 press = ping_buttons[i].press;
        int code = press == SDL_KEYDOWN           ? (int)event->key.keysym.scancode
                   : press == SDL_MOUSEBUTTONDOWN ? event->button.button
                                                  : event->cbutton.button;
        if ((event->type == press || event->type == press + 1) && code == ping_buttons[i].code) {
            return ph_ping_client_button(pings, ping_buttons[i].button, event->type == press);
        }
    }
    return false;
}

static void handle_event(window *screen, const SDL_Event *event)
{
    if (event->type == SDL_MOUSEMOTION) {
        screen->mouse_px = cpv(event->motion.x, event->motion.y);
        screen->stick_aim = cpvzero;
    } else if (event->type == SDL_MOUSEBUTTONDOWN && event->button.button == SDL_BUTTON_LEFT) {
        screen->mouse_fires = true;
    } else if (event->type == SDL_MOUSEBUTTONUP && event->button.button == SDL_BUTTON_LEFT) {
        screen->mouse_fires = false;
    } else if (event->type == SDL_KEYDOWN && !event->key.repeat) {
        screen->shows_shapes ^= event->key.keysym.scancode == SDL_SCANCODE_F1;
        screen->shows_overlay ^= event->key.keysym.scancode == SDL_SCANCODE_F2;
    } else if (event->type == SDL_CONTROLLERDEVICEADDED) {
        SDL_GameControllerClose(screen->pad);
        screen->pad = SDL_GameControllerOpen(event->cdevice.which);
    }
}

static double read_axis(const window *screen, SDL_GameControllerAxis axis)
{
    return screen->pad ? SDL_GameControllerGetAxis(screen->pad, axis) / (double)SDL_JOYSTICK_AXIS_MAX : 0;
}

/* With y up, and zero near the middle. */
static cpVect read_stick(const window *screen, SDL_GameControllerAxis x, SDL_GameControllerAxis y)
{
    cpVect tilt = cpv(read_axis(screen, x), -read_axis(screen, y));
    return cpvlength(tilt) > STICK_DEAD_ZONE ? tilt : cpvzero;
}

static void read_controls(window *screen, client *player)
{
    cpVect look = read_stick(screen, SDL_CONTROLLER_AXIS_RIGHTX, SDL_CONTROLLER_AXIS_RIGHTY);
    if (cpvlength(look) > 0 && !ph_ping_client_stick_moved(player->pings, (float)look.x, (float)-look.y)) {
        screen->stick_aim = cpvmult(cpvnormalize(look), STICK_REACH_M);
    }
    if (ph_ping_client_menu(player->pings).open) {
        screen->controls = (input){.aim = screen->controls.aim};
        return;
    }
    const Uint8 *keys = SDL_GetKeyboardState(NULL);
    cpVect move = cpvadd(cpv(keys[SDL_SCANCODE_D] - keys[SDL_SCANCODE_A], keys[SDL_SCANCODE_W] - keys[SDL_SCANCODE_S]),
                         read_stick(screen, SDL_CONTROLLER_AXIS_LEFTX, SDL_CONTROLLER_AXIS_LEFTY));
    move = cpvclamp(move, 1);
    cpVect at = bot_position(&player->sim.state.bots[player->sim.local_bot]);
    player->crosshair = cpvlength(screen->stick_aim) > 0 ? cpvadd(at, screen->stick_aim)
                                                         : to_metres(camera_lens(&player->camera), screen->mouse_px);
    bool fire =
        screen->mouse_fires || keys[SDL_SCANCODE_SPACE] || read_axis(screen, SDL_CONTROLLER_AXIS_TRIGGERRIGHT) > 0.5;
    screen->controls = (input){(float)move.x, (float)move.y, (float)cpvtoangle(cpvsub(player->crosshair, at)), fire};
}

bool window_read_input(window *screen, client *player)
{
    player->controls = &screen->controls;
    for (SDL_Event event; SDL_PollEvent(&event);) {
        if (event.type == SDL_QUIT) {
            return false;
        }
        if (!offer_to_pings(player->pings, &event)) {
            handle_event(screen, &event);
        }
        read_controls(screen, player); /* so that a click pings where the motion just before it ended */
    }
    read_controls(screen, player);
    return true;
}

void window_draw(window *screen, const client *player, const game *authority)
{
    lens view = camera_lens(&player->camera);
    SDL_SetRenderDrawColor(screen->canvas, 0x0B, 0x0E, 0x14, 0xFF);
    SDL_RenderClear(screen->canvas);
    draw_scene(screen->canvas, view, &player->sim);
    if (authority) {
        draw_debug_shapes(screen->canvas, view, authority->world, !screen->shows_shapes);
    }
    draw_debug_shapes(screen->canvas, view, player->sim.world, !screen->shows_shapes);
    draw_hud(screen->canvas, view, player);
    if (screen->shows_overlay) {
        draw_debug_overlay(screen->canvas, view, &player->sim);
    }
    SDL_RenderPresent(screen->canvas);
}
